# Parses spreadsheet formulas by recursive descent and evaluates the trees: characters, case/when, dispatch.

SHEETS = 260

class Literal
  def initialize(value) = @value = value
  def evaluate(_sheet) = @value
end

class Reference
  def initialize(name) = @name = name
  def evaluate(sheet) = sheet[@name]
end

class Operation
  def initialize(operator, left, right)
    @operator = operator
    @left = left
    @right = right
  end

  def evaluate(sheet)
    left = @left.evaluate(sheet)
    right = @right.evaluate(sheet)
    case @operator
    when "+" then left + right
    when "-" then left - right
    when "*" then left * right % 9973
    when "/" then right.zero? ? 0 : left / right
    end
  end
end

class FormulaParser
  def initialize(text)
    @text = text
    @position = -1
    advance
  end

  def sum
    node = product
    node = Operation.new(take, node, product) while @current == "+" || @current == "-"
    node
  end

  private

  def advance
    @position += 1
    @current = @position < @text.length ? @text[@position] : nil
    advance if @current == " "
  end

  def take
    taken = @current
    advance
    taken
  end

  def accept(character)
    return false unless @current == character

    advance
    true
  end

  def digit?
    !@current.nil? && @current >= "0" && @current <= "9"
  end

  def product
    node = atom
    node = Operation.new(take, node, atom) while "*" == @current || "/" == @current
    node
  end

  def atom
    if accept("(")
      inner = sum
      accept(")") or raise "unclosed bracket in #{@text}"
      inner
    elsif digit?
      number = 0
      number = number * 10 + (take.ord - 48) while digit?
      Literal.new(number)
    else
      start = @position
      advance
      advance while digit?
      Reference.new(@text[start...@position].strip.to_sym)
    end
  end
end

class Sheet
  def initialize(formulas)
    @trees = formulas.transform_values { |text| FormulaParser.new(text).sum }
    @values = {}
  end

  def [](name) = @values[name] ||= @trees[name].evaluate(self)

  def []=(name, value)
    @values.clear
    @values[name] = value
  end
end

formulas = { A0: "1", A1: "2" }
(2..60).each { |n| formulas[:"A#{n}"] = "(A#{n - 1} + #{n * 37}) * (A#{n - 2} - 15) + A#{n / 2} / (3 + #{n % 4})" }
result = (1..SHEETS).sum do |round|
  sheet = Sheet.new(formulas)
  (1..8).sum { |input| (sheet[:A0] = input + round) + sheet[:A60] }
end

raise "wrong result: #{result}" unless result == 14_698_813
p result
