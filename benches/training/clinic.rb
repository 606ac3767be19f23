# A discrete-event simulation of a walk-in clinic: a binary heap with swaps, queues, callbacks and states.

PATIENTS = 65_000

class Agenda
  Event = Struct.new(:time, :action)

  attr_reader :now

  def initialize
    @heap = []
    @now = 0
  end

  def after(delay, &action)
    @heap << Event.new(@now + delay, action)
    child = @heap.size - 1
    while child > 0
      parent = (child - 1) / 2
      break if @heap[parent].time <= @heap[child].time

      @heap[parent], @heap[child] = @heap[child], @heap[parent]
      child = parent
    end
  end

  def run
    until @heap.empty?
      event = take
      @now = event.time
      event.action.call
    end
  end

  private

  def swap(i, j)
    held = @heap[i]
    @heap[i] = @heap[j]
    @heap[j] = held
  end

  def take
    swap(0, @heap.length - 1)
    first = @heap.pop
    index = 0
    loop do
      child = 2 * index + 1
      break if child >= @heap.length

      child += 1 if child + 1 < @heap.length && @heap[child + 1].time < @heap[child].time
      break unless @heap[child].time < @heap[index].time

      swap(index, child)
      index = child
    end
    first
  end
end

class Desk
  attr_reader :served, :waited

  def initialize(agenda, staff, minutes, following = nil)
    @agenda, @idle, @minutes, @following = agenda, staff, minutes, following
    @queue = []
    @served = 0
    @waited = 0
  end

  def admit(patient)
    @queue.push([patient, @agenda.now])
    serve if @idle > 0
  end

  def serve
    patient, arrived = @queue.shift
    @idle -= 1
    @waited += @agenda.now - arrived
    @agenda.after(@minutes + patient * 7 % 11) do
      @idle += 1
      @served += 1
      @following.admit(patient) if @following && patient % 5 != 0
      serve unless @queue.empty?
    end
  end
end

agenda = Agenda.new
pharmacy = Desk.new(agenda, 3, 5)
doctors = Desk.new(agenda, 12, 31, pharmacy)
reception = Desk.new(agenda, 3, 2, doctors)
arrive = lambda do |patient|
  reception.admit(patient)
  agenda.after(patient * patient % 7 + 1) { arrive.call(patient + 1) } if patient < PATIENTS
end
arrive.call(1)
agenda.run

result = [agenda.now] + [reception, doctors, pharmacy].flat_map { |desk| [desk.served, desk.waited] }

raise "wrong result: #{result}" unless result == [195_052, 65_000, 16_881, 52_000, 0, 52_000, 42_515]
p result
