# Renders nested data as wrapped, escaped markup: string building, type dispatch, nested blocks and splats.

ISSUES = 300

class Markup
  ESCAPES = { "<" => "&lt;", ">" => "&gt;", "&" => "&amp;" }.freeze

  def initialize(width: 40)
    @width = width
    @output = +""
    @depth = 0
  end

  def to_s = @output

  def tag(name, **attributes)
    opening = attributes.map { |key, value| " #{key}=\"#{value}\"" }.join
    line("<", name, opening, ">")
    indented { yield self } if block_given?
    line("</#{name}>")
  end

  def render(value)
    case value
    when String then wrap(escape(value)) { |row| line(row) }
    when Integer, Symbol then line(value.to_s)
    when Array then tag("ul", size: value.size) { value.each { |item| tag("li") { render(item) } } }
    when Hash then value.each { |key, item| tag("section", title: heading(key)) { render(item) } }
    when nil then nil
    else line(value.respond_to?(:summary) ? value.summary : value.inspect)
    end
  end

  private

  def heading(key)
    key.to_s.split("_").map(&:capitalize).join(" ")
  end

  def indented
    @depth += 1
    yield
  ensure
    @depth -= 1
  end

  def line(*parts)
    @output << "  " * @depth
    parts.each { |part| @output << part }
    @output << "\n"
  end

  def escape(text)
    return text unless text.include?("&") || text.include?("<")

    escaped = String.new
    text.each_char { |character| escaped << (ESCAPES[character] || character) }
    escaped
  end

  def wrap(text)
    row = nil
    text.split(" ").each do |word|
      if row.nil?
        row = word.dup
      elsif row.size + word.size < @width
        row << " " << word
      else
        yield row
        row = word.dup
      end
    end
    yield row if row
  end
end

WORDS = %w[the garden club meets on tuesday to trade seeds & cuttings <free> for every new member].freeze
stories = Array.new(30) do |n|
  body = Array.new(12 + n) { |i| WORDS[(i * (n + 1) + n) % WORDS.length] }.join(" ")
  { story_number: n, main_text: body, filed_under: [:plants, n.even? ? :events : nil, true] }
end

result = 0
ISSUES.times do |issue|
  markup = Markup.new(width: 30 + issue % 40)
  markup.tag("article", issue: issue, language: "en") { |page| page.render(stories) }
  result += markup.to_s.length + markup.to_s.count("\n")
end

raise "wrong result: #{result}" unless result == 5_434_891
p result
