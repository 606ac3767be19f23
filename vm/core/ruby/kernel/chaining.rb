module Kernel
  def tap
    yield self
    self
  end

  def then
    return to_enum(:then) { 1 } unless block_given?

    yield self
  end
  alias yield_self then

  module_function def pp(*objects)
    require "pp"
    objects.each { |object| PP.pp(object) }
    objects.size > 1 ? objects : objects[0]
  end
end
