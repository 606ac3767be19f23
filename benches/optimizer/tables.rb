# Prints the tables of docs/optimizer.md. Run it with CRuby 4.0, which is also the baseline:
#
#   ruby benches/optimizer/tables.rb target/release/superrb
require "open3"
require "rbconfig"
require "tmpdir"

SUPERRB = [File.expand_path(ARGV.fetch(0) { abort "usage: ruby #{$0} PATH_TO_SUPERRB" })]
CRUBY = [RbConfig.ruby, "--disable-gems"]
LIBRARIES = %w[rexml/document csv optparse]
LOADS = 11

def run(*command, stream: 0)
  *output, status = Open3.capture3(*command)
  status.success? ? output[stream] : abort("#{command.join(" ")} failed:\n#{output.last}")
end

def here(name) = File.join(__dir__, name)
def ratio(slow, fast) = format("%.2fx", slow / fast)

def table(headings, rows)
  [headings, headings.map { "---" }, *rows].each do |row|
    puts "| #{row.map { it.is_a?(Float) ? format("%.1f", it) : it }.join(" | ")} |"
  end
  puts
end

def instructions(*arguments)
  run(*SUPERRB, "--dump=passes", *arguments)[/(\d+) optimized\n\z/, 1].to_i
end

def passes
  rows = run(*SUPERRB, here("examples.rb")).lines(chomp: true).map do |line|
    name, pass, code = line.split("\t")
    program = run(*SUPERRB, here("examples.rb"), "show", name)
    off, on = [["--no-#{pass}"], []].map do |options|
      dispatches = run(*SUPERRB, *options, "--no-supers", "--stats", "-e", program, stream: 1)[/dispatches: (\d+)/, 1]
      [run(*SUPERRB, *options, here("examples.rb"), "time", name).to_f, dispatches.to_i / 1000]
    end
    ["`#{pass}`", "`#{code}`", off.last, on.last, off.first, on.first, ratio(off.first, on.first)]
  end
  table ["pass", "statement", "instructions off", "on", "ns off", "on", "speed-up"], rows
end

def sizes(files)
  total = ->(*options) { files.sum { instructions(*options, it) } }
  on = total.call
  rows = %w[opt-new dead-code peephole fold].map do |pass|
    off = total.call("--no-#{pass}")
    ["`#{pass}`", off, on, format("%+.2f%%", 100.0 * (on - off) / off)]
  end
  table ["pass", "instructions off", "on", "change"], rows
end

def instantiation
  cases = %w[positional keyword].flat_map { |kind| (0..10).map { "#{kind}:#{it}" } } - ["keyword:0"]
  columns = ["", ":varying"].flat_map do |classes|
    [CRUBY, SUPERRB + ["--no-opt-new"], SUPERRB].map do |command|
      run(*command, here("instantiation.rb"), *cases.map { it + classes }).lines.map(&:to_f)
    end
  end
  times = cases.zip(columns.transpose).to_h
  rows = times.map do |name, row|
    [name.split(":").reverse.join(" "), *row.each_slice(3).flat_map { |cruby, off, on| [cruby, off, on, ratio(cruby, on)] }]
  end
  table ["parameters", "CRuby ns", "off", "on", "over CRuby", "varying: CRuby ns", "off", "on", "over CRuby"], rows
  headline = times.values_at("positional:3", "keyword:3", "keyword:10").map { |cruby, _, on| cruby / on }
  puts "Geometric mean over CRuby for 3 positional, 3 keyword and 10 keyword: #{ratio(Math.cbrt(headline.inject(:*)), 1)}", ""
end

def loading(load_path)
  program = "require #{here("timing.rb").dump}; p seconds { #{LIBRARIES}.each { require it } }"
  Dir.mktmpdir do |cache|
    commands = [CRUBY, SUPERRB, SUPERRB + ["--cache", cache]]
    rounds = Array.new(LOADS) { commands.map { run(*it, "-I", load_path, "-e", program).to_f * 1000 } }
    cruby, plain, warm = rounds.transpose.map { it.sort[LOADS / 2] }
    table ["CRuby ms", "no cache", "warm cache", "saved", "share of CRuby's"],
          [[cruby, plain, warm, format("%.0f%%", 100 - 100 * warm / plain), format("%.0f%%", 100 * warm / cruby)]]
  end
end

loaded = $LOADED_FEATURES.dup
LIBRARIES.each { require it }
passes
sizes(($LOADED_FEATURES - loaded).grep(/\.rb\z/))
instantiation
loading($LOAD_PATH.join(File::PATH_SEPARATOR))
