# def, class, alias and undef act on the module that encloses them.
END { puts "end" }
BEGIN { puts "begin" }

class Outer
  def self.inherited(child) = puts("inherited by #{child}")
  def self.method_added(name) = puts("added #{name}")
  def first = def second = 2
  alias other first
  undef first

  class << self
    def built = :singleton
  end
end

class Outer::Inner < Outer; end
p Outer.new.other, Outer.new.second, Outer.new.respond_to?(:first), Outer::Inner.built, (class Outer; :value; end)

made = Class.new { def outer = def inner = :nested }
made.new.outer
p made.instance_method(:inner).owner == made

def failure
  yield
rescue TypeError => error
  puts error.message.lines.first
end
failure { class Outer < String; end }
failure { module Outer; end }
failure { class Fresh < 1; end }
failure { class nil::Fresh; end }

def returns_from_singleton_class = (class << Object.new; return :early; end; :late)
p returns_from_singleton_class, Outer.new.singleton_class.built
