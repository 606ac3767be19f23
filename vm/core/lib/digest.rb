# Message digests: MD5, SHA-1 and SHA-2.
require "digest/native"

module Digest
  def self.hexencode(bytes) = IO.__send__(:__string, bytes).unpack1("H*")

  # What a digest offers, given `update`, `finish` and `reset`.
  module Instance
    def update(_) = raise("#{self.class} does not implement update()")
    def <<(text) = update(text)
    def new = dup.reset
    def digest(text = (current = true)) = current ? dup.digest! : reset.update(text).digest!
    def digest! = finish.tap { reset }
    def hexdigest(...) = Digest.hexencode(digest(...))
    def hexdigest! = Digest.hexencode(digest!)
    def base64digest(text = nil) = [text ? digest(text) : digest].pack("m0")
    def base64digest! = [digest!].pack("m0")
    def digest_length = digest.bytesize
    def to_s = hexdigest
    def inspect = "#<#{self.class}: #{hexdigest}>"
    def ==(other) = Instance === other ? digest == other.digest : hexdigest == String.try_convert(other)

    def size = digest_length
    alias length size

    def file(path)
      File.open(path, "rb") do |file|
        buffer = "".b
        update(buffer) while file.read(1 << 16, buffer)
      end
      self
    end
  end

  class Class
    include Instance

    def self.digest(text, *arguments) = new(*arguments).digest(text)
    def self.hexdigest(...) = Digest.hexencode(digest(...))
    def self.base64digest(...) = [digest(...)].pack("m0")
    def self.file(path, *arguments) = new(*arguments).file(path)
  end

  class Base
    def block_length = digest_length > 32 ? 128 : 64
  end

  # SHA-256, SHA-384 or SHA-512, chosen by its length in bits.
  class SHA2 < Class
    def initialize(bits = 256)
      @inner = { 256 => SHA256, 384 => SHA384, 512 => SHA512 }.fetch(bits) { raise ArgumentError, "unsupported bit length: #{bits.inspect}" }.new
    end

    def initialize_copy(_) = @inner = @inner.dup
    def update(text) = tap { @inner.update(text) }
    def reset = tap { @inner.reset }
    def block_length = @inner.block_length
    def inspect = "#<#{self.class}:#{size * 8} #{hexdigest}>"

    private

    def finish = @inner.digest!
  end
end

module Kernel
  private def Digest(name) = Digest.const_get(name)
end
