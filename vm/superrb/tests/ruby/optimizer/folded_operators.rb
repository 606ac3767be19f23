# A fold gives what the operators would, and is withdrawn as soon as one of them is redefined.
p [2 * 3 + 4, 7 / 2, -7 / 2, -7 % 3, 1 << 40, 1 << 70, 4611686018427387903 + 1, 6 & 3 | 8, 5[0]]
p [0.1 + 0.2, 1.0 / 0, 2 * 1.5, 5.5 % 2, 1e30 * 1e30, (0.0 / 0).nan?, 1 == 1.0, 2 <= 1, :a == :a, nil != false]
begin
  1 / 0
rescue ZeroDivisionError => error
  p [error.message, error.backtrace_locations.last.lineno]
end

def area = 6 * 7

def verdict
  limit = 3
  limit > 2 ? :big : :small
end

def redefine(operator, result)
  $VERBOSE = nil
  Integer.define_method(operator) { |_| result }
end

def midway
  width = 4
  before = width * 2 * 2
  redefine(:*, 1)
  [before, width * 2 * 2, 6 * 7]
end

p Array.new(3) { [area, verdict] }
p midway, area
redefine(:>, false)
p verdict
