# Blends layers of immutable colours and maps each blend to the nearest swatch.

class Colour
  attr_reader :red, :green, :blue

  def initialize(red, green, blue)
    @red = red
    @green = green
    @blue = blue
  end

  def +(other)
    Colour.new(@red + other.red, @green + other.green, @blue + other.blue)
  end

  def scale(factor)
    Colour.new(@red * factor, @green * factor, @blue * factor)
  end

  def luminance
    0.2126 * red + 0.7152 * green + 0.0722 * blue
  end

  def dark?
    luminance < 0.45
  end

  def distance(other)
    dr = red - other.red
    dg = green - other.green
    db = blue - other.blue
    dr * dr + dg * dg + db * db
  end
end

class Layer
  def initialize(colour, opacity)
    @colour = colour
    @opacity = opacity
  end

  def apply(base)
    base.scale(1.0 - @opacity) + source(base).scale(@opacity)
  end

  def source(_base)
    @colour
  end
end

class Shadow < Layer
  def source(base)
    base.dark? ? base : super.scale(base.luminance)
  end
end

swatches = Array.new(8) { |i| Colour.new(0.3 + i[0] * 0.4, 0.3 + i[1] * 0.4, 0.3 + i[2] * 0.4) }
layers = [Layer.new(swatches[3], 0.2), Shadow.new(swatches[5], 0.3), Layer.new(swatches[6], 0.1)]
counts = Array.new(8, 0)
light = 0.0
32_000.times do |n|
  colour = Colour.new(n % 17 / 16.0, n % 29 / 28.0, n % 43 / 42.0)
  layers.each { |layer| colour = layer.apply(colour) }
  nearest = nil
  least = 0.0
  swatches.each_with_index do |swatch, i|
    distance = swatch.distance(colour)
    next unless nearest.nil? || distance < least
    nearest = i
    least = distance
  end
  counts[nearest] += 1
  light += colour.luminance
end
result = [counts, light.round(2)]

raise "wrong result: #{result}" unless result == [[4659, 5044, 3894, 3278, 4296, 4191, 3186, 3452], 15_257.41]
p result
