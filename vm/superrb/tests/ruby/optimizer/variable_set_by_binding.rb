# A callee that reaches the frame through its block's binding withdraws the facts about its variables.
def meddle(&block) = block.binding.local_variable_set(:x, 10)

def victim
  x = 2
  before = x * 3
  meddle {}
  [before, x * 3, x > 5 ? :changed : :same]
end

p victim, victim
