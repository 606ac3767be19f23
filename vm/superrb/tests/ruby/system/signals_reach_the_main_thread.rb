trap("USR1") { |number| puts Signal.signame(number) }
Process.kill("USR1", Process.pid)

trap("INT", "DEFAULT")
begin
  Process.kill("INT", Process.pid)
  sleep
rescue Interrupt => interrupt
  p interrupt.signo
end

p `echo from a child`, system("exit 3"), $?.exitstatus
