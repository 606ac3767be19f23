# Renders notes through an envelope, a filter and an echo: float state in instance variables.

SAMPLES = 450_000
RATE = 22_050.0

class Oscillator
  attr_writer :frequency

  def initialize(frequency)
    @frequency = frequency
    @phase = 0.0
  end

  def sample
    @phase += @frequency / RATE
    @phase -= 1.0 if @phase >= 1.0
    @phase < 0.5 ? 4.0 * @phase - 1.0 : 3.0 - 4.0 * @phase
  end
end

class Envelope
  def initialize(decay)
    @decay = decay
    @level = @target = 0.0
  end

  def strike(velocity)
    @target = velocity
  end

  def process(input)
    @level += (@target - @level) * 0.01
    @target *= @decay
    input * @level
  end
end

class LowPass
  def initialize(cutoff, resonance)
    k = cutoff / RATE * Math::PI
    norm = 1.0 / (1.0 + k / resonance + k * k)
    @gain = k * k * norm
    @a1 = 2.0 * (k * k - 1.0) * norm
    @a2 = (1.0 - k / resonance + k * k) * norm
    @x1 = @x2 = @y1 = @y2 = 0.0
  end

  def process(input)
    output = @gain * (input + 2.0 * @x1 + @x2) - @a1 * @y1 - @a2 * @y2
    @x2 = @x1
    @x1 = input
    @y2 = @y1
    @y1 = output
  end
end

class Echo
  def initialize(length, feedback)
    @line = Array.new(length, 0.0)
    @cursor = 0
    @feedback = feedback
  end

  def process(input)
    mixed = input + @line[@cursor] * @feedback
    @line[@cursor] = mixed
    @cursor = (@cursor + 1) % @line.size
    mixed
  end
end

class Meter
  attr_reader :peak

  def initialize
    @peak = @energy = 0.0
    @count = 0
  end

  def <<(sample)
    @energy += sample * sample
    @count += 1
    @peak = sample.abs if sample.abs > @peak
    self
  end

  def loudness = Math.sqrt(@energy / @count)
end

lead = Oscillator.new(220.0)
drone = Oscillator.new(55.0)
envelope = Envelope.new(0.9995)
effects = [envelope, LowPass.new(1200.0, 0.9), Echo.new(3001, 0.4)]
meter = Meter.new

SAMPLES.times do |n|
  if n % 4000 == 0
    lead.frequency = 110.0 * (2 + n / 4000 % 7)
    envelope.strike(0.5 + n % 3 * 0.25)
  end
  signal = lead.sample * 0.7 + drone.sample * 0.3
  effects.each { |effect| signal = effect.process(signal) }
  meter << signal
end

result = [meter.peak.round(6), meter.loudness.round(6)]

raise "wrong result: #{result}" unless result == [0.880788, 0.188146]
p result
