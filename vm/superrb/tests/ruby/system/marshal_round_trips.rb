Point = Struct.new(:x, :y)
Pair = Data.define(:left, :right)
class Node
  attr_accessor :next
end

shared = +"shared"
values = [nil, -129, 2**31, -2**70, 1.5, 100.0, :é, "é", "\xff".b, [shared, shared], Hash.new(0).merge(a: 1), 1...3, /a/i,
          Point.new(1, 2), Pair.new(3, 4), 1/3r, Set[1], Comparable]
values.each { |value| p [Marshal.dump(value), Marshal.load(Marshal.dump(value)) == value] }

ring = Node.new.tap { |node| node.next = node }
p Marshal.load(Marshal.dump(ring)).then { |copy| copy.next.equal?(copy) }
p Marshal.load(Marshal.dump(Time.at(1, 5, :nsec, in: "+02:00"))), Marshal.load(Marshal.dump(IOError.new("lost")))
p((Marshal.dump(proc {}) rescue $!), (Marshal.load("\x04\b[\a0") rescue $!))
