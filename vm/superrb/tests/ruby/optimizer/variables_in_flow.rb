# A variable is known only where every path gives it one value.
def reassigned
  x = 2
  y = x * 3
  x = 10
  [y, x * 3]
end

def merged(flag)
  same = differs = 1
  if flag then same = 1; differs = 2 end
  [same + 1, differs + 1]
end

def looped
  step = 1
  total = 0
  while total < 20
    total += step * 2 + 1
    step = 3
  end
  total
end

def rescued
  stage = 1
  begin
    stage = 2
    Integer("x")
    stage = 3
  rescue ArgumentError
    return stage * 10
  ensure
    p stage + 100
  end
end

def retried
  tries = 0
  begin
    tries = tries + 1
    raise "again" if tries < 3
  rescue RuntimeError
    retry
  end
  tries * 2
end

def captured
  count = 1
  later = -> { 2.times { count = 5 } }
  count = 2
  first = count * 2
  later.call
  [first, count * 2]
end

def optional(a = 1, b = a + 1) = [a * 2, b * 2]

def dispatched
  key = 2
  result = 0
  case key
  when 1 then result = 10
  when 2 then result = 20
  end
  result + 1
end

def overwritten
  x = 1
  reader = -> { x }
  x = 2
  x = 3
  seen = reader.call
  x = 4
  [seen, x]
end

p reassigned, merged(true), merged(false), looped, rescued, retried, captured
p optional, optional(5), optional(5, 7), dispatched, overwritten
