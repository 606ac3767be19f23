# Every kind of place can be assigned and updated, and an assignment's value is the assigned one.
class Box
  attr_accessor :item
  def initialize = @cells = {}
  def [](*key) = @cells[key]

  def []=(*key, value)
    @cells[key] = value
    :ignored
  end

  def through_private = (self.secret = 1; self.secret += 1; self.secret ||= 9)

  private attr_accessor :secret
end

box = Box.new
p((box.item = 1), (box.item += 2), (box.item &&= 7), (box.item ||= 8), box.through_private)
key = [1, 2]
p((box[*key] = 3), (box[*key] += 4), (box[1, 2] ||= 0), (box[] ||= 5), (box[9] &&= 1), key)
nothing = nil
p((nothing&.item = raise), (nothing&.item += raise), (box&.item -= 1))

module Store
  @@count ||= 0
  @@count += 1
  LIMIT ||= 10
  Store::OTHER ||= LIMIT + 1
  ::TOP = @@count
  p [@@count, LIMIT, OTHER, TOP]
end
$total ||= 1
$total <<= 3
@label &&= raise
p $total, @label
