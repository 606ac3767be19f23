begin
  Process.wait(fork { puts "child" })
ensure
  puts "only the parent"
end

Process.wait(fork { exit 4 })
p $?.exitstatus

p Thread.new { (child = fork) && Process.wait2(child)[1].exitstatus }.value
