# Fights duels between knights, rogues and clerics who override each other's moves.

class Dice
  def initialize(seed)
    @seed = seed
  end

  def roll(sides)
    @seed = (@seed * 1_103_515 + 12_345) & 0x7fffffff
    (@seed >> 8) % sides + 1
  end
end

class Fighter
  MAX_HEALTH = 60

  attr_reader :health, :dice

  def initialize(dice)
    @dice = dice
    @health = MAX_HEALTH
  end

  def alive? = @health > 0
  def wounded? = alive? && health < MAX_HEALTH / 3
  def armour = 1
  def damage = dice.roll(8)

  def act(enemy)
    enemy.suffer(damage) if dice.roll(20) > 5
  end

  def suffer(points)
    points -= armour
    return if points <= 0
    @health -= points
  end
end

class Knight < Fighter
  def armour
    wounded? ? super + 2 : super + 1
  end
end

class Rogue < Fighter
  def damage
    dice.roll(6) == 6 ? super * 2 : super
  end

  def suffer(points)
    super unless dice.roll(8) == 1
  end
end

class Cleric < Fighter
  def initialize(dice)
    super
    @prayers = 3
  end

  def act(enemy)
    return super unless wounded? && @prayers > 0
    @prayers -= 1
    @health += dice.roll(10) + 4
  end
end

KINDS = [Fighter, Knight, Rogue, Cleric].freeze
dice = Dice.new(7)
wins = Hash.new(0)
turns = 0
5600.times do |n|
  attacker = KINDS[n % 4].new(dice)
  defender = KINDS[n / 4 % 4].new(dice)
  while attacker.alive? && defender.alive?
    attacker.act(defender)
    attacker, defender = defender, attacker
    turns += 1
  end
  wins[defender.class] += 1
end
result = [turns, KINDS.map { |kind| wins[kind] }]

raise "wrong result: #{result}" unless result == [279_861, [614, 1814, 1694, 1478]]
p result
