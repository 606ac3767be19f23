class Encoding
  class UndefinedConversionError
    def error_char = @__error_char
    def source_encoding = @__source_encoding
    def source_encoding_name = source_encoding&.name
    def destination_encoding = @__destination_encoding
    def destination_encoding_name = destination_encoding&.name
  end

  class InvalidByteSequenceError
    def error_bytes = @__error_bytes
    def readagain_bytes = @__readagain_bytes
    def incomplete_input? = @__incomplete_input
    def source_encoding = @__source_encoding
    def source_encoding_name = source_encoding&.name
    def destination_encoding = @__destination_encoding
    def destination_encoding_name = destination_encoding&.name
  end
end
