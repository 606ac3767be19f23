# The methods of ENV, over `[]`, `[]=` and `to_hash`.
module Process::Environment
  def to_s = "ENV"
  def inspect = "{#{map { |name, value| "#{name.inspect} => #{value.inspect}" }.join(", ")}}"
  def to_h(&) = to_hash.to_h(&)
  def to_a = to_hash.to_a
  def keys = to_hash.keys
  def values = to_hash.values
  def invert = to_hash.invert
  def empty? = to_hash.empty?
  def rehash = nil
  def values_at(*names) = names.map { |name| self[name] }
  def slice(*names) = names.to_h { |name| [name, self[name]] }.compact
  def except(*names) = to_hash.except(*names.map { |name| IO.__string(name) })
  def key(value) = to_hash.key(IO.__string(value))
  def rassoc(value) = (value = String.try_convert(value)) && to_hash.rassoc(value)
  def freeze = raise(TypeError, "ENV cannot be frozen")
  def dup = raise(TypeError, "Cannot dup ENV, use ENV.to_h to get a copy of ENV as a hash")

  def clone(freeze: nil)
    raise TypeError, "Cannot clone ENV, use ENV.to_h to get a copy of ENV as a hash"
  end

  def size = to_hash.size
  alias length size

  def include?(name) = !self[name].nil?
  alias key? include?
  alias has_key? include?
  alias member? include?

  def value?(value) = (value = String.try_convert(value)) && to_hash.value?(value)
  alias has_value? value?

  def assoc(name)
    value = self[name = IO.__string(name)]
    [name, value] if value
  end

  def fetch(name, default = (required = true))
    warn "block supersedes default value argument", uplevel: 0 if block_given? && !required
    value = self[name]
    return value if value
    return yield name if block_given?
    return default unless required

    raise KeyError.new("key not found: \"#{IO.__string(name)}\"", receiver: self, key: name)
  end

  def each_pair(&block) = __visit(:each_pair, block) { to_hash.each_pair(&block) }
  alias each each_pair

  def each_key(&block) = __visit(:each_key, block) { keys.each(&block) }
  def each_value(&block) = __visit(:each_value, block) { values.each(&block) }
  def delete_if(&block) = __visit(:delete_if, block) { reject!(&block) }
  def keep_if(&block) = __visit(:keep_if, block) { select!(&block) }
  def reject(&block) = block ? to_hash.reject(&block) : to_enum(:reject) { size }

  def select(&block) = block ? to_hash.select(&block) : to_enum(:select) { size }
  alias filter select

  def reject!(&block) = block ? __remove(select(&block)) : to_enum(:reject!) { size }

  def select!(&block) = block ? __remove(reject(&block)) : to_enum(:select!) { size }
  alias filter! select!

  def clear = __remove(to_hash) || self

  def delete(name)
    value = self[text = IO.__string(name)]
    self[text] = nil
    value.nil? && block_given? ? yield(name) : value
  end

  def shift = first&.tap { |name, _| delete(name) }

  def update(*hashes)
    hashes.each do |hash|
      IO.__convert(hash, Hash, :to_hash).each do |name, value|
        self[name] = block_given? && key?(name) ? yield(name, self[name], value) : value
      end
    end
    self
  end
  alias merge! update

  def replace(hash)
    hash = IO.__convert(hash, Hash, :to_hash).to_h { |name, value| [IO.__string(name), IO.__string(value)] }
    update(hash)
    __remove(except(*hash.keys)) || self
  end

  def __remove(entries)
    entries.each_key { |name| self[name] = nil }
    self unless entries.empty?
  end

  def __visit(name, block)
    return to_enum(name) { size } unless block

    yield
    self
  end
end
