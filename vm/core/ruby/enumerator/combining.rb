# Enumerators over several sources.
class Enumerator
  class Chain < Enumerator
    def self.__of(sources)
      chain = new(*sources)
      sources.any?(Lazy) ? chain.lazy : chain
    end

    def initialize(*sources)
      @__sources = sources
      @__reached = 0
      self
    end

    def each(*arguments, &block)
      return __length(arguments) == 0 ? self : __enumerator(:each, nil, *arguments) unless block_given?

      __check_initialized
      @__sources.each_with_index do |source, index|
        @__reached = index + 1 unless frozen?
        source.each(*arguments, &block)
      end
      self
    end

    def size
      __check_initialized
      @__sources.sum do |source|
        size = source.respond_to?(:size) ? source.size : nil
        Integer === size ? size : (return size)
      end
    end

    def rewind
      __check_initialized
      @__sources.first(@__reached).reverse_each { |source| source.rewind if source.respond_to?(:rewind) }
      @__reached = 0
      __forget_position
    end

    def __initialized? = @__sources
    def __description = @__sources.inspect
  end

  def self.product(*sources, **keywords, &block)
    raise ArgumentError, "unknown keywords: #{keywords.keys.map(&:inspect).join(", ")}" unless keywords.empty?

    product = Product.new(*sources)
    return product unless block_given?

    product.each(&block)
    nil
  end

  class Product < Enumerator
    def initialize(*sources, **nil)
      @__sources = sources
      self
    end

    def initialize_copy(other)
      return self if equal?(other)

      super
      other.__check_initialized
      @__sources = other.__sources
      self
    end

    def each(&block)
      __check_initialized
      __each_extending([], &block) if block_given?
      self
    end

    def size
      __check_initialized
      sizes = @__sources.map do |source|
        size = source.respond_to?(:size) ? source.size : nil
        0 == size ? (return 0) : size
      end
      sizes.inject(1, :*) if sizes.all? { |size| Integer === size || Float::INFINITY == size }
    end

    def rewind
      __check_initialized
      @__sources.each { |source| source.rewind if source.respond_to?(:rewind) }
      __forget_position
    end

    def __sources = @__sources
    def __initialized? = @__sources
    def __check_initialized = (raise ArgumentError, "uninitialized product" unless @__sources)
    def __description = @__sources.inspect

    def __each_extending(row, &block)
      return yield row if __length(row) == __length(@__sources)

      @__sources[__length(row)].each_entry { |element| __each_extending([*row, element], &block) }
    end
  end
end
