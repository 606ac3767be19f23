require "strscan"

scanner = StringScanner.new(+"let café = 0x1f + 12;")
p scanner.scan(/\w+/), scanner.skip(/\s*/), scanner.scan(/(?<name>\S+)/), scanner[:name], scanner.pos, scanner.charpos
p scanner.check(/x/), scanner.matched?, scanner.scan_until("= "), scanner.pre_match, scanner
p scanner.scan_integer(base: 16), scanner.unscan.peek(2), scanner.skip_until(/\+ /), scanner.scan(/\A\d+/)
p scanner.getch, scanner.eos?, (scanner << "more").rest

# The string may shrink under the scanner.
scanner.string.clear
p scanner.matched, scanner.rest, scanner.scan(/./), scanner.eos?
