# Times `new`. Each argument is a case, such as `positional:3` or `keyword:10:varying`.
# Prints the nanoseconds per object for each, one to a line.
require_relative "timing"

ARGV.each do |name|
  kind, count, varying = name.split(":")
  names = Array.new(Integer(count)) { "a#{it}" }
  parameters = names.map { kind == "keyword" ? "#{it}:" : it }.join(", ")
  arguments = names.map { kind == "keyword" ? "#{it}: i" : "i" }.join(", ")
  classes = Array.new(2) { Class.new { class_eval "def initialize(#{parameters}); end" } }
  item = Object.const_set("Item#{classes.object_id}", classes.first)
  puts nanoseconds("#{varying ? "input[i & 1]" : item.name}.new(#{arguments})", classes)
end
