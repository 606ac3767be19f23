# Clusters samples and fits a linear model to them: float arrays walked by blocks, as data scripts write them.

EPOCHS = 120
FEATURES = 8

module Statistics
  def self.mean(values)
    values.inject(0.0) { |sum, value| sum + value } / values.size
  end

  def self.standardize(values)
    centre = mean(values)
    deviation = Math.sqrt(mean(values.map { |value| (value - centre)**2 }))
    values.map { |value| (value - centre) / deviation }
  end

  def self.squared_distance(a, b)
    total = 0.0
    a.each_index do |i|
      difference = a[i] - b[i]
      total += difference * difference
    end
    total
  end
end

class Model
  attr_reader :weights

  def initialize(size, rate: 0.05)
    @weights = Array.new(size) { 0.0 }
    @bias = 0.0
    @rate = rate
  end

  def predict(sample)
    score = @bias
    i = 0
    while i < sample.length
      score += @weights[i] * sample[i]
      i += 1
    end
    1.0 / (1.0 + Math.exp(-score))
  end

  def learn(sample, label)
    error = predict(sample) - label
    sample.each_with_index { |feature, i| @weights[i] -= @rate * error * feature }
    @bias -= @rate * error
    error * error
  end
end

def recentre(centres, samples)
  groups = samples.group_by do |sample|
    (0...centres.size).min_by { |k| Statistics.squared_distance(centres[k], sample) }
  end
  groups.keys.sort.map { |k| groups[k].transpose.map { |column| Statistics.mean(column) } }
end

columns = Array.new(FEATURES) do |feature|
  Statistics.standardize(Array.new(600) { |n| (n * (feature + 3) * 37 % 211).fdiv(7) + n % (feature + 2) })
end
samples = columns.transpose
labels = samples.map { |sample| sample[0] + 0.5 * sample[3] - sample[5] * sample[6] > 0.0 ? 1.0 : 0.0 }

model = Model.new(FEATURES, rate: 0.02)
centres = samples.first(4)
loss = 0.0
EPOCHS.times do
  loss = samples.zip(labels).sum { |sample, label| model.learn(sample, label) }
  centres = recentre(centres, samples)
end

result = [loss.round(5), model.weights.max.round(5), centres.flatten.sum(&:abs).round(5)]

raise "wrong result: #{result}" unless result == [61.48192, 2.5812, 16.84445]
p result
