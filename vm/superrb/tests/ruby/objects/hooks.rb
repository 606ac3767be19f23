module Watched
  def self.included(base) = puts("included in #{base}")
  def self.extended(base) = puts("extended #{base}")
  def self.prepended(base) = puts("prepended to #{base}")
end

class Parent
  def self.inherited(child) = puts("inherited by #{child.name.inspect}")
  def self.const_added(name) = puts("constant #{name}")
  %i[method_added method_removed method_undefined singleton_method_added].each do |hook|
    define_singleton_method(hook) { |name| puts "#{hook} #{name}" }
  end
end

class Child < Parent
  include Watched
  prepend Watched
  extend Watched
  LIMIT = 1
  attr_accessor :size
  alias length size
  def self.make = new
  remove_method :length
  undef size
end
Class.new(Parent) { def anonymous = 1 }
p Child.ancestors.take(4), Child.instance_methods(false), Child.undefined_instance_methods

Child.freeze
begin
  Child.define_method(:late) {}
rescue FrozenError => error
  puts error.message
end
