class String
  def each_byte
    return to_enum(:each_byte) { bytesize } unless block_given?

    offset = 0
    while (byte = getbyte(offset))
      yield byte
      offset += 1
    end
    self
  end

  def each_char
    return to_enum(:each_char) { length } unless block_given?

    text = __snapshot
    offset = 0
    while (character = text.__character_at(offset))
      offset += character.bytesize
      yield character
    end
    self
  end

  def each_codepoint
    return to_enum(:each_codepoint) { length } unless block_given?

    __yield_each(codepoints) { |code| yield code }
  end

  def each_grapheme_cluster
    return to_enum(:each_grapheme_cluster) { grapheme_clusters.length } unless block_given?

    __yield_each(grapheme_clusters) { |cluster| yield cluster }
  end

  def each_line(*separator, chomp: false)
    return to_enum(:each_line, *separator, chomp:) unless block_given?

    separator = __line_separator(*separator)
    text = __snapshot
    cursor = [0]
    while (line = text.__next_line(cursor, separator, chomp))
      yield line
    end
    self
  end

  def __yield_each(parts)
    index = 0
    while index < __length(parts)
      yield __at(parts, index)
      index += 1
    end
    self
  end
end
