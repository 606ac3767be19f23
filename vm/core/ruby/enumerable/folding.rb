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
    if Array === self && __yields_singly?
      counts.__increment_each(self)
    else
      __each_packed { |element| counts.__increment(element) }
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

  # While the terms are real, `lost` gathers exactly what rounding takes from a float total.
  def __sum(total)
    lost = 0.0
    floating = false
    __each_packed do |term|
      term = yield term if block_given?
      unless floating && Float === term
        next total += term if Integer === term ? Integer === total : Rational === term && Rational === total

        total, term, lost = __align(total, term, lost)
        next total += term unless (floating = lost && Float === total)
      end
      sum = total + term
      lost += total - (sum - (sum - total)) + (term - (sum - total))
      total = sum
    end
    __settle(total, lost)
  end

  # Makes both floats if one is, or stops keeping what is lost if one is not real.
  def __align(total, term, lost)
    return [__settle(total, lost), term, nil] unless lost && __real?(total) && __real?(term)

    Float === term || Float === total ? [total.to_f, term.to_f, lost] : [total, term, lost]
  end

  def __settle(total, lost) = Float === total && lost && lost != 0 && total.finite? ? total + lost : total
  def __real?(value) = Integer === value || Float === value || Rational === value
end
