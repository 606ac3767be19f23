# Evaluated code can assign a variable, even long after it was compiled.
def victim
  x = 2
  p eval("x + 1"), x * 3
  setter = eval("proc { [1].each { x = 10 } }")
  x = 4
  before = x * 3
  setter.call
  [before, x * 3]
end

p victim
