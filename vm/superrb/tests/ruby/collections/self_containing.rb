def looped_array = [1].tap { _1 << _1 }
def looped_hash = {}.tap { _1[:self] = _1 }

p looped_array, looped_hash, Set.new.tap { _1 << [_1] }
p looped_array == looped_array, looped_array <=> looped_array, looped_hash.eql?(looped_hash)
p looped_array.hash == [1, looped_array].hash

Link = Struct.new(:to)
p Link.new.tap { _1.to = _1 }

%i[flatten join].each do |name|
  looped_array.send(name)
rescue ArgumentError => error
  puts error.message
end
