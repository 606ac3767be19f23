[[Comparable, Enumerable], [Enumerable, Comparable]].each do |modules|
  version = Class.new do
    modules.each { include it }
    attr_reader :parts

    def initialize(*parts) = @parts = parts
    def each(&) = parts.each(&)
    def <=>(other) = (parts <=> other.parts).to_f
  end
  older, newer = version.new(1, 4), version.new(2, 0)
  p older < newer, older.between?(older, newer), newer.clamp(older, older).parts
  p older.max, older.max_by { -it }, older.min { |a, b| (b <=> a).to_f }
end
