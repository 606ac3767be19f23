# Ranks scores in a height-balanced search tree: recursion, rotations, comparison and traversal with a block.

SCORES = 43_000

class Score
  include Comparable

  attr_reader :points, :player

  def initialize(points, player)
    @points = points
    @player = player
  end

  def <=>(other)
    return @player <=> other.player if @points == other.points

    @points < other.points ? -1 : 1
  end
end

class Node
  attr_accessor :left, :right
  attr_reader :score, :height, :count

  def self.height(node) = node ? node.height : 0
  def self.count(node) = node.nil? ? 0 : node.count

  def initialize(score)
    @score = score
    @left = @right = nil
    @height = @count = 1
  end

  def insert(score)
    if (score <=> @score) < 0
      @left = @left ? @left.insert(score) : Node.new(score)
    else
      @right = @right ? @right.insert(score) : Node.new(score)
    end
    rebalance
  end

  def each(&block)
    left.each(&block) if left
    yield score
    right.each(&block) if right
  end

  def lean
    Node.height(left) - Node.height(right)
  end

  def refresh
    a = Node.height(@left)
    b = Node.height(@right)
    @height = (a > b ? a : b) + 1
    @count = Node.count(@left) + Node.count(@right) + 1
    self
  end

  def rotate_left
    top = right
    self.right = top.left
    top.left = refresh
    top.refresh
  end

  def rotate_right
    top = left
    self.left, top.right = top.right, self
    refresh
    top.refresh
  end

  def rebalance
    tilt = lean
    if tilt > 1
      @left = @left.rotate_left if @left.lean < 0
      rotate_right
    elsif tilt < -1
      @right = @right.rotate_right if @right.lean > 0
      rotate_left
    else
      refresh
    end
  end
end

def rank(node, score)
  return 0 unless node
  return rank(node.left, score) if score <= node.score

  1 + Node.count(node.left) + rank(node.right, score)
end

root = Node.new(Score.new(0, 0))
ranks = 0
1.upto(SCORES) do |player|
  score = Score.new(player * player % 10_007, player)
  root = root.insert(score)
  ranks += rank(root, score)
end
digest = 0
root.each { |score| digest = (digest * 31 + score.player) % 1_000_003 }

result = [root.height, root.count, ranks, digest]

raise "wrong result: #{result}" unless result == [18, 43_001, 462_095_808, 515_962]
p result
