module Enumerable
  def partition
    return __enumerator(:partition) unless block_given?

    chosen = []
    others = []
    __each_packed { |element| (yield(element) ? chosen : others) << element }
    [chosen, others]
  end

  def group_by
    return __enumerator(:group_by) unless block_given?

    groups = {}
    __each_packed { |element| (groups[yield element] ||= []) << element }
    groups
  end

  def chunk(&classify)
    return __enumerator(:chunk) unless classify

    Enumerator.new do |output|
      run = run_key = nil
      __each_packed do |element|
        key = classify.call(element)
        dropped = key.nil? || :_separator == key
        if Symbol === key && !dropped && :_alone != key && key.start_with?("_")
          raise "symbols beginning with an underscore are reserved"
        end
        next run << element if run && !dropped && :_alone != key && __equal?(run_key, key)

        output.yield([run_key, run]) if run
        run = dropped ? nil : [element]
        run_key = key
      end
      output.yield([run_key, run]) if run
      nil
    end
  end

  def slice_when(&splits)
    raise ArgumentError, "tried to create Proc object without a block" unless splits

    __runs { |previous, element| splits.call(previous, element) }
  end

  def chunk_while(&continues)
    raise ArgumentError, "tried to create Proc object without a block" unless continues

    __runs { |previous, element| !continues.call(previous, element) }
  end

  def slice_before(*pattern, &test)
    if test && __length(pattern) > 0
      raise ArgumentError, "wrong number of arguments (given #{__length(pattern)}, expected 0)"
    end

    __slices(pattern, test) do |output, run, element, matches|
      next (run || []) << element unless matches

      output << run if run
      [element]
    end
  end

  def slice_after(*pattern, &test)
    raise ArgumentError, "both pattern and block are given" if test && __length(pattern) > 0

    __slices(pattern, test) do |output, run, element, matches|
      (run ||= []) << element
      next run unless matches

      output << run
      nil
    end
  end

  def __runs(&splits)
    __gathering do |output, run, element|
      next (run || []) << element unless run && splits.call(__at(run, __length(run) - 1), element)

      output << run
      [element]
    end
  end

  def __slices(pattern, test, &step)
    unless test || __length(pattern) == 1
      raise ArgumentError, "wrong number of arguments (given #{__length(pattern)}, expected 1)"
    end

    __gathering do |output, run, element|
      step.call(output, run, element, test ? test.call(element) : pattern[0] === element)
    end
  end

  # An enumerator of runs. The block takes in an element, and gives the run that is still open, or nil.
  def __gathering(&step)
    Enumerator.new do |output|
      run = nil
      __each_packed { |element| run = step.call(output, run, element) }
      output << run if run
      nil
    end
  end
end
