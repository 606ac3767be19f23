%w[date digest monitor pathname stringio].each { |name| require name }

io = StringIO.new(+"one\ntwo")
p io.gets, io.getc, io.write("WO!"), io.string

puts Digest::MD5.hexdigest("a"), Digest::SHA1.base64digest("a"), (Digest::SHA256.new << "a" << "b")

date = Date.parse("31st Jan 2024")
p date >> 1, date.cweek, Date.new(1582, 10, 4) + 1, Date.strptime("24-060", "%y-%j").to_s, Date.valid_date?(2023, 2, 29)
puts DateTime.iso8601("2024-05-06T07:08:09+02:00").new_offset(0), date.strftime("%a %e %B")

path = Pathname("/usr/lib") + "../bin/ruby"
p path, path.relative_path_from("/usr/share"), Pathname("a/./b/..").cleanpath

monitor = Monitor.new
p monitor.synchronize { monitor.synchronize { monitor.mon_owned? } }
