# Times core methods and language features one by one, on a small input and a large one.
# It prints a line for each: the name, the size and the nanoseconds per run, between tabs.
# An argument keeps only the features whose names contain it.
module Features
  SIZES = [8, 4000].freeze
  SECONDS = 0.004
  ALL = []

  # The inputs that a feature's block is given.
  class Input
    attr_reader :size, :integers, :floats, :words, :text, :unicode, :table, :set, :nested

    def initialize(size)
      @size = size
      @integers = Array.new(size) { |index| index * 7919 % 10_007 }.freeze
      @floats = @integers.map { |integer| integer / 7.0 }.freeze
      @words = @integers.map { |integer| "w#{integer.to_s(36)}".freeze }.freeze
      @text = @words.join(" ").freeze
      @unicode = @text.tr("w", "é").freeze
      @table = @words.zip(@integers).to_h.freeze
      @set = @integers.to_set.freeze
      @nested = @integers.each_slice(2).to_a.freeze
    end
  end

  def self.now = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)

  def self.seconds_for(runs, input, body)
    started = now
    runs.times { body.call(input) }
    now - started
  end

  def self.nanoseconds(input, body)
    runs = 1
    runs *= 3 while seconds_for(runs, input, body) < SECONDS
    Array.new(2) { seconds_for(runs, input, body) }.min * 1e9 / runs
  end

  def self.run(filter)
    inputs = SIZES.map { |size| Input.new(size) }
    ALL.each do |name, body|
      next unless name.include?(filter)

      inputs.each { |input| puts [name, input.size, nanoseconds(input, body).round(1)].join("\t") }
    end
  end
end

def feature(name, &body) = Features::ALL << [name, body]

%w[arrays hashes strings numbers language].each { |subject| require_relative subject }
Features.run(ARGV.fetch(0, ""))
