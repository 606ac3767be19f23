# Pretty printing, for when the load path has no pp.rb. A group goes on one line if it fits there
# with the text that must follow it; otherwise each of its own breakables starts a line.
class PP
  Group = Struct.new(:items, :width)
  Breakable = Struct.new(:text, :indent)
  private_constant :Group, :Breakable

  def self.pp(object, output = $stdout, width = 79) = output << new.layout(object, width) << "\n"
  def self.singleline_pp(object, output = $stdout) = output << new.layout(object, Float::INFINITY)

  def initialize
    @group = Group.new([], 0)
    @indent = 0
    @open = {}.compare_by_identity
  end

  def layout(object, width)
    pp(object)
    @output, @column, @width = +"", 0, width
    write(@group, 0)
    @output
  end

  def text(text, width = text.length) = add(text, width)
  def breakable(separator = " ", width = separator.length) = add(Breakable.new(separator, @indent), width)

  def comma_breakable
    text ","
    breakable
  end

  def nest(indent)
    @indent += indent
    yield
  ensure
    @indent -= indent
  end

  def group(indent = 0, opening = "", closing = "", &body)
    text opening
    outer, @group = @group, Group.new([], 0)
    nest(indent, &body)
    inner, @group = @group, outer
    add(inner, inner.width)
    text closing
  end

  def object_group(object, &body) = group(1, "#<#{object.class.name}", ">", &body)

  def seplist(list, separator = nil, iterator = :each)
    count = 0
    list.__send__(iterator) do |*values|
      separator ? separator.call : comma_breakable if (count += 1) > 1
      yield(*values)
    end
  end

  def pp(object)
    return group { object.pretty_print_cycle(self) } if @open[object]

    @open[object] = true
    group { object.pretty_print(self) }
    @open.delete(object)
  end

  def pp_hash(hash)
    group(1, "{", "}") do
      seplist(hash, nil, :each_pair) do |key, value|
        group do
          pp key unless Symbol === key
          labelled(Symbol === key ? {key => 0}.inspect[1..-4] : " =>", " ", value)
        end
      end
    end
  end

  def pp_object(object)
    names = object.instance_variables.sort
    pp_fields(Kernel.instance_method(:to_s).bind_call(object).chop, names.to_h { [it, object.instance_variable_get(it)] })
  end

  def pp_fields(opening, fields)
    group(1, opening, ">") do
      seplist(fields, -> { text "," }) do |name, value|
        breakable
        labelled("#{name}=", "", value)
      end
    end
  end

  private

  def labelled(label, gap, value)
    text label
    group(1) do
      breakable gap
      pp value
    end
  end

  def add(item, width)
    @group.items << item
    @group.width += width
  end

  # The width of `items` from `start` up to the first breakable; without one, `beyond` more.
  def unbreakable_width(items, start, beyond)
    case (item = items[start])
    when nil then beyond
    when Breakable then 0
    when Group then unbreakable_width(item.items, 0, unbreakable_width(items, start + 1, beyond))
    else item.length + unbreakable_width(items, start + 1, beyond)
    end
  end

  def write(group, following)
    fits = @column + group.width + following <= @width
    group.items.each_with_index do |item, index|
      if Group === item
        write(item, fits ? 0 : unbreakable_width(group.items, index + 1, following))
      elsif Breakable === item && !fits
        @output << "\n" << " " * (@column = item.indent)
      else
        text = Breakable === item ? item.text : item
        @output << text
        @column += text.length
      end
    end
  end
end

module Kernel
  def pretty_inspect = PP.pp(self, +"")
  def pretty_print_cycle(printer) = printer.text("#{Kernel.instance_method(:to_s).bind_call(self).chop} ...>")

  def pretty_print(printer)
    has_plain_inspect = Kernel.instance_method(:method).bind_call(self, :inspect).owner == Kernel
    has_plain_inspect ? printer.pp_object(self) : printer.text(inspect)
  end
end

class Array
  def pretty_print(printer) = printer.group(1, "[", "]") { printer.seplist(self) { |item| printer.pp(item) } }
  def pretty_print_cycle(printer) = printer.text("[...]")
end

class Hash
  def pretty_print(printer) = printer.pp_hash(self)
  def pretty_print_cycle(printer) = printer.text("{...}")
end

class Set
  def pretty_print(printer) = printer.group(1, "#{self.class.name}[", "]") { printer.seplist(self) { |item| printer.pp(item) } }
  def pretty_print_cycle(printer) = printer.text("#{self.class.name}[...]")
end

class Struct
  def pretty_print(printer) = printer.pp_fields("#<struct #{self.class.name}", to_h)
  def pretty_print_cycle(printer) = printer.text("#<struct #{self.class.name}:...>")
end

class Data
  def pretty_print(printer) = printer.pp_fields(["#<data", *self.class.name].join(" "), to_h)
  def pretty_print_cycle(printer) = printer.text("#<data #{self.class.name}:...>")
end

class String
  def pretty_print(printer)
    return printer.text(inspect) if lines.size < 2

    printer.group { printer.seplist(lines, -> { printer.text " +"; printer.breakable }) { |line| printer.pp(line) } }
  end
end
