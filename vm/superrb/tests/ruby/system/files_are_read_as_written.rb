directory = File.join(ENV["TMPDIR"] || "/tmp", "superrb-files-#{Process.pid}")
Dir.mkdir(directory)
Dir.chdir(directory) do
  File.write("notes.txt", "\uFEFFone\r\ntwo\n\n\nthrée")
  p File.readlines("notes.txt", chomp: true, encoding: "bom|utf-8")
  File.open("notes.txt", "r+") do |file|
    p file.read(3).bytes, file.gets(""), file.gets(4), file.lineno
    file.write("!")
    file.rewind
    p file.read[-5..], file.eof?
  end
  Dir.mkdir("sub")
  File.open("sub/a.rb", "a") { |file| file.puts [1, [2]], nil }
  p File.read("sub/a.rb"), Dir["**/*.{rb,txt}"], File.size("sub/a.rb")
  p((File.read("missing") rescue $!))
  File.delete("notes.txt", "sub/a.rb")
  Dir.rmdir("sub")
end
Dir.rmdir(directory)

p File.basename("/a/b.tar.gz", ".*"), File.extname(".profile"), File.dirname("/a//b/"), File.join("a/", "/b", ["c"])
p File.expand_path("../x/./y", "/a/b"), File.fnmatch?("**/[a-c]?.rb", "x/y/b1.rb", File::FNM_PATHNAME)
