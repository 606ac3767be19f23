class Proc
  def >>(following)
    __check_callable(following)
    leading = self
    body = proc { |*args, **keywords, &block| following.call(leading.call(*args, **keywords, &block)) }
    lambda? ? ->(*args, **keywords, &block) { body.call(*args, **keywords, &block) } : body
  end

  def <<(leading)
    __check_callable(leading)
    following = self
    body = proc { |*args, **keywords, &block| following.call(leading.call(*args, **keywords, &block)) }
    return body if Proc === leading && !leading.lambda?

    ->(*args, **keywords, &block) { body.call(*args, **keywords, &block) }
  end

  def curry(count = nil)
    least = arity < 0 ? -arity - 1 : arity
    return __curried(least, []) if count.nil?

    count = Integer.try_convert(count) or raise TypeError, "no implicit conversion into Integer"
    __check_count(count, least) if lambda?
    __curried(count, [])
  end

  def __check_callable(object)
    raise TypeError, "callable object is expected" unless Proc === object || Method === object || object.respond_to?(:call, true)
  end

  def __check_count(count, least)
    kinds = parameters.map(&:first)
    most = kinds.count(:req) + kinds.count(:opt) + (kinds.intersect?(%i[key keyreq keyrest]) ? 1 : 0) unless kinds.include?(:rest)
    return if count >= least && (most.nil? || count <= most)

    expected = most.nil? ? "#{least}+" : most == least ? least : "#{least}..#{most}"
    raise ArgumentError, "wrong number of arguments (given #{count}, expected #{expected})"
  end

  def __curried(count, earlier)
    target = self
    body = proc do |*args, &block|
      all = earlier + args
      all.size < count ? target.__curried(count, all) : target.call(*all, &block)
    end
    lambda? ? ->(*args, &block) { body.call(*args, &block) } : body
  end
end

class Method
  def to_proc
    target = self
    ->(*args, **keywords, &block) { target.call(*args, **keywords, &block) }.__standing_for(self)
  end

  def >>(following) = to_proc >> following

  def <<(leading) = to_proc << leading
  def curry(count = nil) = to_proc.curry(count)
end
