# Users, processors and the system's name.
require "etc/native"

module Etc
  Passwd = Struct.new(:name, :passwd, :uid, :gid, :gecos, :dir, :shell)

  class << self
    def getlogin = ENV["USER"]
    def getpwnam(name) = account(IO.__send__(:__string, name))
    def getpwuid(uid = Process.uid) = account(IO.__send__(:__integer, uid))
    def uname = %i[sysname nodename release version machine].zip(system_names).to_h
    def sysconfdir = "/etc"
    def systmpdir = "/tmp"

    private

    def account(user) = Passwd.new(*Dir.__send__(:__account, user) || raise(ArgumentError, "can't find user for #{user}"))
  end
end
