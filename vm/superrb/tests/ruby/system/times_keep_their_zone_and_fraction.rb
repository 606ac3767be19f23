ENV["TZ"] = "EST5EDT,M3.2.0,M11.1.0"
before = Time.local(2024, 3, 10, 1, 59, 59.5r)
p before, before + 1, (before + 1).zone, (before + 1) - before
p Time.at(0, in: "+05:30"), Time.new("2024-02-29 12:00:00.25 Z"), Time.utc(123_456, 2, 30), Time.at(1.1).utc.subsec
puts before.strftime("%-d %^b %G-W%V-%u %3N %:z %10A|%-10A|%e %j %s %%"), before.round.iso8601
p((Time.utc(2024, 13) rescue $!))
