class Account
  def open = 1
  protected def compare = 2
  private
  attr_reader :secret
  define_method(:hidden) { 3 }
  [1].each { def from_block = 4 }
  class_eval { def reopened = 5 }
end
p Account.public_instance_methods(false).sort, Account.protected_instance_methods(false), Account.private_instance_methods(false).sort

class Exposed < Account
  public :hidden
end
class Account
  define_method(:hidden) { :replaced }
end
p Exposed.new.hidden

module Tools
  module_function
  def double(x) = 2 * x
end
p Tools.double(4), Tools.private_instance_methods(false)

%i[secret compare absent].each do |name|
  Account.new.public_send(name)
rescue NoMethodError => error
  p [error.message, error.name]
end
