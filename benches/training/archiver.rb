# Compresses a buffer with back references and move-to-front ranks: C-style loops and index arithmetic.

LENGTH = 320_000
WINDOW = 4096
SHORTEST = 3

def match_length(data, a, b, limit)
  n = 0
  n += 1 while n < limit && data[a + n] == data[b + n]
  n
end

def compress(data)
  head = Array.new(1024, -1)
  earlier = Array.new(data.size, -1)
  out = []
  pos = 0
  size = data.size
  while pos < size
    best = 0
    offset = 0
    if pos + SHORTEST <= size
      slot = (data[pos] * 33 * 33 + data[pos + 1] * 33 + data[pos + 2]) & 1023
      candidate = earlier[pos] = head[slot]
      head[slot] = pos
      while candidate >= 0 && pos - candidate < WINDOW
        length = match_length(data, candidate, pos, [size - pos, 40].min)
        best, offset = length, pos - candidate if length > best
        candidate = earlier[candidate]
      end
    end
    if best >= SHORTEST
      out << -best << offset
      pos += best
    else
      out << data[pos]
      pos += 1
    end
  end
  out
end

def expand(codes, size)
  data = Array.new(size)
  read = write = 0
  while read < codes.length
    code = codes[read]
    if code < 0
      from = write - codes[read += 1]
      stop = write - code
      begin
        data[write] = data[from]
        from += 1
      end while (write += 1) < stop
    else
      data[write] = code
      write += 1
    end
    read += 1
  end
  data
end

def rank_histogram(data, symbols)
  order = (0...symbols).to_a
  counts = [0] * symbols
  for i in 0..data.length - 1
    k = 0
    k += 1 until order[k] == data[i]
    counts[k] += 1
    while k > 0
      order[k], order[k - 1] = order[k - 1], order[k]
      k -= 1
    end
  end
  counts
end

def sort_in_place(items)
  1.step(items.size - 1) do |i|
    item = items[i]
    j = i - 1
    while j >= 0 && items[j] > item
      items[j + 1] = items[j]
      j -= 1
    end
    items[j + 1] = item
  end
  items
end

noise = 12_345
data = Array.new(LENGTH) do |i|
  noise = (noise * 1_103 + 4_721) & 0xfffff
  noise >> 17 == 0 ? (noise >> 8) % 16 : i * i / 7 % 11
end
codes = compress(data)
raise "the round trip changed the data" unless expand(codes, data.size) == data

result = [codes.size, rank_histogram(data, 16).max, sort_in_place(codes[0, 1500])[1200]]

raise "wrong result: #{result}" unless result == [107_912, 34_968, 385]
p result
