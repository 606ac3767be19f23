# Aims a projectile through air, and prices a loan: integration and root finding with floats in locals.

TARGETS = 60
GRAVITY = 9.81
DRAG = 0.0021

def range_of(speed, angle, wind)
  vx = speed * Math.cos(angle)
  vy = speed * Math.sin(angle)
  x = 0.0
  y = 1.5
  dt = 0.01
  while y > 0.0
    relative = vx - wind
    resistance = DRAG * Math.sqrt(relative * relative + vy * vy) * (1.0 - y / 8000.0)
    ax = -resistance * relative
    ay = -GRAVITY - resistance * vy
    x += vx * dt + 0.5 * ax * dt * dt
    y = y + (vy + ay * dt / 2) * dt
    vx += ax * dt
    vy = vy + dt * ay
  end
  x - y * vx / vy
end

def bisect(low, high)
  while high - low > 1e-7
    middle = (low + high) / 2.0
    if yield(middle) < 0
      low = middle
    else
      high = middle
    end
  end
  low
end

def simpson(from, to, slices)
  width = (to - from) / slices
  total = 0.0
  slices.times do |i|
    left = from + i * width
    total += (yield(left) + 4 * yield(left + width * 0.5) + yield(left + width)) * width / 6.0
  end
  total
end

def thrust(t)
  ((-0.4 * t + 1.1) * t + 2.5) * t / (1.0 + t**2)
end

def remaining_debt(principal, rate, payment, months)
  1.upto(months) do |month|
    interest = principal * rate / 12.0
    principal = principal + interest - payment * (1.0 + month.to_f * 0.0005)
  end
  principal
end

angles = impulse = payments = 0.0
TARGETS.times do |n|
  distance = 150.0 + 3.1 * n
  angles += bisect(0.05, 0.7) { |angle| range_of(80.0, angle, n % 5 - 2.0) - distance }
  impulse += simpson(0.0, 2.0 + n / 10.0, 5000) { |t| thrust(t) }
  payments += bisect(0.0, 5000.0) { |payment| -remaining_debt(200_000.0, 0.03 + n * 0.001, payment, 360) }
end

result = [angles.round(4), impulse.round(4), payments.round(2)]

raise "wrong result: #{result}" unless result == [17.827, 179.5744, 67_777.33]
p result
