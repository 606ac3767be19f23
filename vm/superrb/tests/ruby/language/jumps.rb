# A jump runs each ensure clause that it passes once, and leaves $! as it found it.
def through_ensures
  log = []
  n = 0
  result = while true
    begin
      begin
        n += 1
        log << [n, n == 1 ? next : n, n == 3 ? (break :done) : :on]
      ensure
        log << :inner
      end
    ensure
      log << :outer
    end
  end
  [result, log]
end
p through_ensures

def returns_from_rescue
  raise "first"
rescue
  begin
    raise "second"
  rescue
    p $!.message
  end
  return $!.message
ensure
  p $!
end
p returns_from_rescue, $!

def retries
  tries = 0
  begin
    tries += 1
    raise IndexError if tries < 3
  rescue TypeError, *[KeyError, IndexError] => error
    retry
  else
    [tries, error.class, $!]
  ensure
    puts "ensured"
  end
end
p retries

def overridden
  [1].each { return :block }
ensure
  return :ensure
end
p overridden, [1, 2].each { break it * 2 }, [1, 2].map { next it, 0 }, -> { [1].each { return 3 }; 4 }.call

again = true
[1].each { |n| p n; (again = false; n += 1; redo) if again }
n = 0
begin n += 1 end until true
p n, (raise "x" rescue $!.message), $!
