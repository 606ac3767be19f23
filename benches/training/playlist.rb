# Edits and plays a playlist held as a doubly linked list with a Java-style iterator.

class Track
  attr_accessor :prev, :succ, :seconds, :plays

  def initialize(seconds)
    @seconds = seconds
    @plays = 0
    @prev = @succ = nil
  end
end

class TrackIterator
  def initialize(first)
    @current = first
  end

  def has_next?
    return @current != nil
  end

  def next_track
    track = @current
    @current = track.succ
    return track
  end
end

class Playlist
  def initialize
    @first = nil
    @last = nil
    @count = 0
  end

  def get_count
    return @count
  end

  def iterator
    return TrackIterator.new(@first)
  end

  def append(track)
    track.prev = @last
    track.succ = nil
    if @last == nil
      @first = track
    else
      @last.succ = track
    end
    @last = track
    @count = @count + 1
  end

  def remove(track)
    track.prev.succ = track.succ if track.prev != nil
    track.succ.prev = track.prev if track.succ != nil
    @first = track.succ if @first == track
    @last = track.prev if @last == track
    @count = @count - 1
    return track
  end

  def get(index)
    track = @first
    while index > 0 && track != nil
      track = track.succ
      index -= 1
    end
    return track
  end
end

list = Playlist.new
heard = 0
for round in 0...22_000
  list.append(Track.new(120 + round * 37 % 200)) while list.get_count < 30
  list.append(list.remove(list.get(round * 7 % 30)))
  cursor = list.iterator
  while cursor.has_next?
    track = cursor.next_track
    track.plays += 1
    heard += track.seconds
    list.remove(track) if track.plays * 10 > track.seconds
  end
end
result = [heard, list.get_count]

raise "wrong result: #{result}" unless result == [134_871_000, 0]
p result
