# Runs a bank of lifts, each a state machine on constants, under a dispatcher that picks the cheapest.

class Lift
  IDLE = 0
  MOVING = 1
  OPEN = 2

  attr_reader :floor, :travelled, :served

  def initialize(floor)
    @floor = floor
    @state = IDLE
    @stops = []
    @target = nil
    @timer = @travelled = @served = 0
  end

  def idle?
    @state == IDLE && @stops.empty?
  end

  def passes?(level)
    return false if @target.nil?
    (floor < level && level <= @target) || (floor > level && level >= @target)
  end

  def cost(level)
    distance = (floor - level).abs
    return distance if idle? || passes?(level)
    distance + 5 * (@stops.size + 1)
  end

  def request(level)
    @stops << level unless @stops.include?(level)
  end

  def tick
    case @state
    when IDLE
      @target = @stops.first
      @state = MOVING if @target
    when MOVING
      @floor == @target ? open_doors : move
    when OPEN
      @timer -= 1
      @state = IDLE if @timer == 0
    end
  end

  private

  def move
    @floor += @target > @floor ? 1 : -1
    @travelled += 1
  end

  def open_doors
    @stops.shift
    @target = nil
    @served += 1
    @timer = 3
    @state = OPEN
  end
end

lifts = Array.new(6) { |i| Lift.new(i * 5) }
110_000.times do |t|
  if t % 3 == 0
    level = t * t % 31
    lifts.min_by { |lift| lift.cost(level) }.request(level)
  end
  lifts.each { |lift| lift.tick }
end
result = [lifts.sum(&:travelled), lifts.map(&:served)]

raise "wrong result: #{result}" unless result == [49_676, [5915, 5913, 7096, 4731, 7096, 4732]]
p result
