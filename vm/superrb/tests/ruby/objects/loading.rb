$LOAD_PATH.unshift(File.join(__dir__, "loading"))
$runs = 0
p [require("counted"), require("counted.rb"), require_relative("loading/../loading/counted"), $runs, from_file]
$LOADED_FEATURES.reject! { it.end_with?("counted.rb") }
p [require("counted"), load("counted.rb"), $runs]

module Library
  autoload :Lazy, "lazy"
end
p Library.autoload?(:Lazy), defined?(Library::Lazy), Library.constants
p Library::Lazy, Library.autoload?(:Lazy), Object.const_get("Library::Lazy")

begin
  require "absent/library"
rescue LoadError => error
  p error.message, error.path
end
