# Reading and writing JSON.
require "json/native"

module JSON
  VERSION = "2.18.0"
  NaN = Float::NAN
  Infinity = Float::INFINITY
  MinusInfinity = -Infinity

  class JSONError < StandardError; end
  class GeneratorError < JSONError; end

  class ParserError < JSONError
    def line = message[/at line (\d+) column \d+\z/, 1]&.to_i
    def column = message[/at line \d+ column (\d+)\z/, 1]&.to_i
  end

  class NestingError < ParserError; end

  # Text that is JSON already.
  Fragment = Struct.new(:json) do
    def to_json(*) = json
  end

  # The style that JSON is written in. It is what `to_json` methods are given.
  class State
    DEFAULTS = {
      indent: "", space: "", space_before: "", object_nl: "", array_nl: "", max_nesting: 100, depth: 0,
      allow_nan: false, ascii_only: false, script_safe: false, strict: false, as_json: nil
    }.freeze
    private_constant :DEFAULTS

    def self.from_state(options) = State === options ? options : new((options if Hash === options))

    DEFAULTS.each do |name, default|
      variable = :"@#{name}"
      attr_writer name
      define_method(name) { instance_variable_get(variable) || default }
      alias_method :"#{name}?", name if default == false
    end

    def initialize(options = nil)
      @max_nesting = 100
      configure(options) if options
    end

    def configure(options)
      options.to_h.each { |name, value| self[name] = value }
      self
    end
    alias merge configure

    def [](name) = respond_to?(name) ? public_send(name) : instance_variable_get(:"@#{name}")

    def []=(name, value)
      name = :script_safe if name == :escape_slash
      instance_variable_set(:"@#{name}", name == :max_nesting ? value || 0 : value)
    end

    def to_h = DEFAULTS.to_h { |name, _| [name, public_send(name)] }
    alias to_hash to_h

    def check_circular? = max_nesting != 0

    def generate(object, io = nil)
      text = JSON.__send__(:generate_text, object, self, false)
      io ? io.tap { io.write(text) } : text
    end

    private

    def generate_other(object, depth)
      outer = @depth
      @depth = depth
      return object.respond_to?(:to_json) ? object.to_json(self) : generate(object.to_s) if !@strict || Fragment === object

      plain = @as_json ? @as_json.call(object, false) : object
      plain.equal?(object) ? raise(GeneratorError, "#{object} not allowed in JSON") : generate(plain)
    ensure
      @depth = outer
    end

    def as_unicode(text)
      relabelled = text.dup.force_encoding(Encoding::UTF_8)
      return relabelled if text.encoding == Encoding::BINARY && relabelled.valid_encoding?
      raise GeneratorError, "source sequence is illegal/malformed utf-8" unless text.valid_encoding?

      text.encode(Encoding::UTF_8)
    rescue EncodingError => error
      raise GeneratorError, error.message
    end
  end

  # A source and its options, kept to be parsed later.
  class Parser
    attr_reader :source

    def initialize(source, options = nil)
      @source = source
      @options = options
    end

    def parse = JSON.parse(@source, @options)
  end

  # The `to_json` of the classes that JSON has a form for.
  module CoreValue
    def to_json(state = nil, *) = JSON.__send__(:generate_text, self, State.from_state(state), true)
  end

  # The `to_json` of everything else.
  module OtherValue
    def to_json(state = nil, *) = to_s.to_json(state)
  end

  Object.include(OtherValue)
  [Hash, Array, String, Integer, Float, TrueClass, FalseClass, NilClass].each { |type| type.include(CoreValue) }

  class << self
    attr_writer :create_id

    def create_id = @create_id || "json_class"
    def [](object, options = nil) = object.respond_to?(:to_str) ? parse(object.to_str, options) : generate(object, options)

    private

    # Turns the options that name classes into the two callbacks that the parser knows.
    def parser_options(options)
      decimal, objects, arrays, additions, hook = options.values_at(:decimal_class, :object_class, :array_class, :create_additions, :on_load)
      options = options.merge(decimal_class: decimal_maker(decimal)) if decimal
      return options unless objects || arrays || additions

      options.merge(on_load: lambda do |value|
        if Hash === value
          type = Object.const_get(value[create_id]) if additions && value[create_id]
          value = value.each_with_object(objects.new) { |(name, item), object| object[name] = item } if objects
          value = type.json_create(value) if type.respond_to?(:json_create)
        elsif Array === value && arrays
          value = value.each_with_object(arrays.new) { |item, array| array << item }
        end
        hook ? hook.call(value) : value
      end)
    end

    def decimal_maker(type)
      name = %i[try_convert new].find { |method| type.respond_to?(method) }
      name ? type.method(name) : Kernel.method(type.name)
    end
  end

  module_function

  def parse(source, options = nil)
    source = IO.__send__(:__string, source) unless String === source
    source = source.encode(Encoding::UTF_8) unless source.encoding == Encoding::UTF_8 || source.encoding == Encoding::BINARY
    JSON.__send__(:parse_text, source, options && JSON.__send__(:parser_options, options))
  end

  def parse!(source, options = nil) = JSON.parse(source, { max_nesting: false, allow_nan: true, **options })
  def load_file(path, options = nil) = JSON.parse(File.read(path, encoding: "bom|utf-8"), options)
  def load_file!(path, options = nil) = JSON.parse!(File.read(path, encoding: "bom|utf-8"), options)

  def load(source, hook = nil, options = nil)
    hook, options = nil, hook if Hash === hook
    source = source.read if !source.respond_to?(:to_str) && source.respond_to?(:read)
    return if (source.nil? || source == "") && options&.[](:allow_blank) != false

    JSON.parse(source, { allow_nan: true, on_load: hook, **options })
  end

  def unsafe_load(source, hook = nil, options = nil)
    hook, options = nil, hook if Hash === hook
    JSON.load(source, hook, { max_nesting: false, create_additions: true, **options })
  end

  def generate(object, options = nil) = State.from_state(options).generate(object)
  def fast_generate(object, options = nil) = JSON.generate(object, { max_nesting: false, **options })

  def pretty_generate(object, options = nil)
    JSON.generate(object, State === options ? options : { indent: "  ", space: " ", object_nl: "\n", array_nl: "\n", **options })
  end

  def dump(object, *arguments)
    options = arguments.pop if Hash === arguments.last
    io = arguments.shift if arguments[0].respond_to?(:write)
    State.new({ max_nesting: arguments.last, allow_nan: true, **options }).generate(object, io)
  rescue NestingError
    raise ArgumentError, "exceed depth limit"
  end
end

module Kernel
  private

  def JSON(object, options = nil) = JSON[object, options]
  def j(*objects) = objects.each { |object| puts JSON.generate(object, allow_nan: true) } && nil
  def jj(*objects) = objects.each { |object| puts JSON.pretty_generate(object, allow_nan: true) } && nil
end
