require "stringio"

input = StringIO.new("a\nb\nc\n")
def skip(input) = [$_, input.gets, $_]

input.gets
p skip(input)
print
1.times { input.gets }
p $_, ~/c/
