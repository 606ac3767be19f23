# Breeds a flock over generations and answers questions on kinship by recursion over parents.

class Sheep
  attr_reader :id, :sire, :dam, :fleece

  def initialize(id, sire, dam)
    @id = id
    @sire = sire
    @dam = dam
    @fleece = founder? ? 3.0 + id % 7 * 0.25 : (sire.fleece + dam.fleece) / 2.0 + (id % 5 - 2) * 0.1
  end

  def founder?
    @sire.nil? && @dam.nil?
  end

  def sibling_of?(other)
    return false if founder? || other.founder?
    sire == other.sire || dam == other.dam
  end

  def descends_from?(other)
    return false if founder? || id <= other.id
    return true if sire.equal?(other) || dam.equal?(other)
    sire.descends_from?(other) || dam.descends_from?(other)
  end

  def kinship(other, depth)
    return 0.5 if equal?(other)
    return 0.0 if depth == 0
    return other.kinship(self, depth) if other.id > id
    return 0.0 unless sire
    0.5 * (sire.kinship(other, depth - 1) + dam.kinship(other, depth - 1))
  end

  def each_foremother
    ewe = dam
    until ewe.nil?
      yield ewe
      ewe = ewe.dam
    end
  end
end

related = 0.0
descendants = heavier = 0
330.times do |farm|
  serial = 0
  flock = Array.new(12) { Sheep.new(serial += 1, nil, nil) }
  champion = flock[farm % 12]
  6.times do |year|
    flock = flock.each_with_index.map do |ewe, i|
      ram = flock[(i + 1 + (farm + year * i) % 11) % 12]
      ram = flock[i - 1] if ram.sibling_of?(ewe)
      related += ram.kinship(ewe, 5)
      Sheep.new(serial += 1, ram, ewe)
    end
  end
  flock.each do |lamb|
    descendants += 1 if lamb.descends_from?(champion)
    lamb.each_foremother { |ewe| heavier += 1 if lamb.fleece > ewe.fleece }
  end
end
result = [related.round(3), descendants, heavier]

raise "wrong result: #{result}" unless result == [1109.063, 3913, 12_060]
p result
