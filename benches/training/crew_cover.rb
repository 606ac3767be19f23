# Picks the cheapest crew that covers every skill, with tables indexed by bit masks.

SKILLS = 13
NONE = 1_000_000

def count_bits(mask)
  count = 0
  while mask != 0
    mask &= mask - 1
    count += 1
  end
  count
end

def cheapest(skills, wages)
  full = (1 << SKILLS) - 1
  cost = [NONE] * (full + 1)
  cost[0] = 0
  mask = 0
  while mask < full
    if cost[mask] != NONE
      k = 0
      while k < skills.size
        wider = mask | skills[k]
        price = cost[mask] + wages[k]
        cost[wider] = price if price < cost[wider]
        k += 1
      end
    end
    mask += 1
  end
  cost
end

def allow_spare_skills(cost)
  SKILLS.times do |bit|
    flag = 1 << bit
    (cost.size - 1).downto(0) do |mask|
      next if mask & flag == 0
      cost[mask ^ flag] = cost[mask] if cost[mask] < cost[mask ^ flag]
    end
  end
end

result = (1..3).map do |job|
  skills = Array.new(60) { |i| 1 << i % SKILLS | 1 << (i * i + job) % SKILLS | 1 << (i / 3) % SKILLS }
  wages = skills.each_with_index.map { |mask, i| count_bits(mask) * 10 + i * job % 17 }
  cost = cheapest(skills, wages)
  allow_spare_skills(cost)
  cost.sum
end

raise "wrong result: #{result}" unless result == [741846, 746852, 761120]
p result
