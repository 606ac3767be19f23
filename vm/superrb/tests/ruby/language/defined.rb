# defined? describes an expression, evaluates each receiver once, and swallows errors.
def link = (puts "link"; self)
def broken = raise
public :link
local = @set = $set = 1
p [defined?(local), defined?(@set), defined?(@unset), defined?($set), defined?($unset), defined?(@@none)]
p [defined?(String), defined?(Missing), defined?(Float::NAN), defined?(Float::Missing), defined?(Missing::Deeper)]
p [defined?(link.link.link), defined?(self.broken), defined?(broken), defined?(broken.size), defined?(link(missing))]
p [defined?(nil), defined?(self), defined?(1 + 1), defined?(local = 2), defined?([missing]), defined?(a && b), local, $!]

class Parent
  def shared = nil
end

class Child < Parent
  def shared = [defined?(super), defined?(yield)]
  def own = [defined?(super), [1].map { defined?(yield) }]
end
p Child.new.shared, Child.new.own {}
