# Where this Ruby is, and what it runs on.
require "etc/native"

module RbConfig
  def self.ruby = Etc.__send__(:executable)

  major, minor, teeny = RUBY_VERSION.split(".")
  processor, system = RUBY_PLATFORM.split("-", 2)
  directory, name = File.split(ruby)
  TOPDIR = File.dirname(directory)
  CONFIG = {
    "MAJOR" => major, "MINOR" => minor, "TEENY" => teeny, "PATCHLEVEL" => RUBY_PATCHLEVEL.to_s,
    "ruby_version" => "#{major}.#{minor}.0", "RUBY_PROGRAM_VERSION" => RUBY_VERSION,
    "ruby_install_name" => name, "RUBY_INSTALL_NAME" => name, "RUBY_BASE_NAME" => name,
    "prefix" => TOPDIR, "bindir" => directory, "sysconfdir" => "/etc",
    "arch" => RUBY_PLATFORM, "host" => RUBY_PLATFORM, "host_cpu" => processor, "host_os" => system,
    "target_cpu" => processor, "target_os" => system,
    "EXEEXT" => "", "DLEXT" => "so", "ENABLE_SHARED" => "no", "PATH_SEPARATOR" => File::PATH_SEPARATOR
  }
end

CROSS_COMPILING = nil
