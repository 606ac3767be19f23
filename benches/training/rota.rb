# Counts the ways to staff a week of shifts by backtracking: recursion, boolean tables, undo and early returns.

SHIFTS = 10

class Rota
  STAFF = 5
  MOST_SHIFTS = 2

  attr_reader :solutions, :cheapest

  def initialize
    @away = Array.new(STAFF) { |person| Array.new(SHIFTS) { |shift| (person * 3 + shift * 5) % 11 == 0 } }
    @wage = Array.new(STAFF * SHIFTS) { |cell| 10 + cell * cell % 13 }
    @load = [0] * STAFF
    @on_nights = [false] * STAFF
    @plan = [-1] * SHIFTS
    @solutions = 0
    @cheapest = nil
  end

  def night?(shift)
    shift % 3 == 2
  end

  def rested?(person, shift)
    shift == 0 || @plan[shift - 1] != person
  end

  def allowed?(person, shift)
    return false if @away[person][shift]
    return false if night?(shift) && @on_nights[person]

    @load[person] < MOST_SHIFTS && rested?(person, shift)
  end

  def assign(person, shift, working)
    @load[person] += working ? 1 : -1
    @on_nights[person] = working if night?(shift)
    @plan[shift] = working ? person : -1
  end

  def search(shift = 0, cost = 0)
    if shift == SHIFTS
      @solutions += 1
      @cheapest = cost if !@cheapest || cost < @cheapest
      return
    end

    for person in 0...STAFF
      next unless allowed?(person, shift)

      assign(person, shift, true)
      search(shift + 1, cost + @wage[person * SHIFTS + shift])
      assign(person, shift, false)
    end
  end
end

# The ways to split `hours` into shifts of the given lengths, longest first.
def splits(hours, lengths, index)
  return 1 if hours == 0
  return 0 if hours < 0 || index < 0

  splits(hours - lengths[index], lengths, index) + splits(hours, lengths, index - 1)
end

rotas = Array.new(8) { Rota.new }
rotas.each(&:search)

result = [rotas.sum(&:solutions), rotas.last.cheapest, splits(200, [3, 4, 6, 8, 10, 12], 5)]

raise "wrong result: #{result}" unless result == [61_344, 117, 66_025]
p result
