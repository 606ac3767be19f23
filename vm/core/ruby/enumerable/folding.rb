module Enumerable
  def inject(total = (no_total = true; nil), name = (no_name = true; nil), &block)
    __inject(total, no_total, name, no_name, &block)
  end
  alias reduce inject

  def sum(total = 0, &block) = __sum(total, &block)

  def tally(counts = (fresh = true; {}))
    unless fresh
      counts = __to_hash(counts)
      counts.__check_frozen
    end
    __each_packed do |element|
      if fresh
        counts[element] = (counts[element] || 0) + 1
      else
        count = counts.fetch(element, 0)
        raise TypeError, "wrong argument type #{__class_name(count)} (expected Integer)" unless Integer === count

        counts.__store(element, count + 1)
      end
    end
    counts
  end

  def __inject(total, no_total, name, no_name, &block)
    if no_name && block_given?
      __fold(total, no_total, &block)
    elsif no_name
      raise ArgumentError, "wrong number of arguments (given 0, expected 1..2)" if no_total

      __fold_by_name(nil, true, total)
    else
      __note_unused_block if block_given?
      __fold_by_name(total, false, name)
    end
  end

  def __fold(total, no_total)
    __each_packed do |element|
      if no_total
        no_total = false
        total = element
      else
        total = yield total, element
      end
    end
    total
  end

  def __fold_by_name(total, no_total, name)
    name = __symbol(name)
    if name == :+ && __unchanged?(0, :+)
      __fold(total, no_total) { |a, b| a + b }
    elsif name == :* && __unchanged?(0, :*)
      __fold(total, no_total) { |a, b| a * b }
    else
      __fold(total, no_total) { |a, b| __call_public(a, name, b) }
    end
  end

  # While the terms are real, `lost` gathers what rounding takes from a float total (Kahan and Babuška).
  def __sum(total)
    lost = 0.0 if __real?(total)
    __each_packed do |term|
      term = yield term if block_given?
      if Integer === term && Integer === total
        total += term
      else
        total, lost = __add(total, lost, term)
      end
    end
    __settle(total, lost)
  end

  def __add(total, lost, term)
    return [__settle(total, lost) + term, nil] unless lost && (Float === term || __real?(term))
    return [total + term, lost] unless Float === term || Float === total

    total = total.to_f unless Float === total
    term = term.to_f unless Float === term
    sum = total + term
    [sum, lost + (total.abs >= term.abs ? total - sum + term : term - sum + total)]
  end

  def __settle(total, lost) = lost && Float === total && total.finite? ? total + lost : total
  def __real?(value) = Integer === value || Float === value || Rational === value
end
