# RubyVM::InstructionSequence compiles, runs, lists and stores code.
Sequence = RubyVM::InstructionSequence
code = Sequence.compile(<<~RUBY, "made.rb", "made.rb", 7)
  def greet(name = "you", loud: false) = case name when "you" then :hello else [name, loud, 2**70, 1.5r, /a/i] end
  [greet, greet("me", loud: true), __FILE__, __LINE__, [1, 2].map { it * 2.5 }]
RUBY
p code.eval, code.path, code.label, code.to_a.class, code.disasm.include?("greet")

binary = code.to_binary
p binary.encoding, Sequence.load_from_binary(binary).eval
["", "nonsense", binary[0, 20]].each do |bytes|
  Sequence.load_from_binary(bytes)
rescue RuntimeError
  p :refused
end

p Sequence.of(method(:greet)).label, Sequence.of(proc {}).first_lineno, Sequence.of(method(:p)), Sequence.of(1)
p Sequence.compile_file(__FILE__).path == __FILE__

range = '("a".."z")'
Sequence.compile_option = { peephole_optimization: true }
p Sequence.compile(range).disasm.include?("newrange")
Sequence.compile_option = { peephole_optimization: false }
p Sequence.compile_option[:peephole_optimization], Sequence.compile("1 + 2").eval

begin
  Sequence.compile("1 +")
rescue SyntaxError
  p :syntax_error
end
