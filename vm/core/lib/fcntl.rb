# The commands and flags that IO#fcntl takes.
module Fcntl
  F_DUPFD = 0
  F_GETFD = 1
  F_SETFD = 2
  F_GETFL = 3
  F_SETFL = 4
  FD_CLOEXEC = 1
  O_ACCMODE = 3
  %i[RDONLY WRONLY RDWR APPEND CREAT EXCL NOCTTY NONBLOCK TRUNC].each { |name| const_set(:"O_#{name}", File.const_get(name)) }
end
