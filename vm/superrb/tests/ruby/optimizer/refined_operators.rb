# Code under a refinement is not folded with the built-in operators.
def before = 2 + 3

using(Module.new { refine(Integer) { def +(other) = "refined" } })

def after
  two = 2
  [2 + 3, two + 3]
end

p before, after
