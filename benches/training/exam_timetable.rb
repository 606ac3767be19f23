# Counts clash-free exam timetables by backtracking under room limits.

class Timetable
  attr_reader :found, :tried

  def initialize(exams, slots)
    @exams = exams
    @slots = slots
    @clash = Array.new(exams) { Array.new(exams, false) }
    @slot = Array.new(exams, -1)
    @load = Array.new(slots, 0)
    @found = 0
    @tried = 0
  end

  def forbid(a, b)
    @clash[a][b] = @clash[b][a] = true
  end

  def fits?(exam, slot)
    return false if @load[slot] >= 3
    other = 0
    while other < exam
      return false if @slot[other] == slot && @clash[exam][other]
      other += 1
    end
    true
  end

  def place(exam)
    if exam == @exams
      @found += 1
      return
    end
    slot = 0
    while slot < @slots
      @tried += 1
      if fits?(exam, slot)
        @slot[exam] = slot
        @load[slot] += 1
        place(exam + 1)
        @load[slot] -= 1
        @slot[exam] = -1
      end
      slot += 1
    end
  end
end

table = Timetable.new(12, 4)
12.times { |a| a.times { |b| table.forbid(a, b) if (a * 5 + b * 3) % 7 < 2 } }
table.place(0)
result = [table.found, table.tried]

raise "wrong result: #{result}" unless result == [5712, 191236]
p result
