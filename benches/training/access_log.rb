# Writes a server log and reads it back: interpolation, regular expressions, splitting and string-keyed hashes.

LINES = 60_000
VERBS = %w[GET GET GET POST PUT DELETE].freeze
SECTIONS = %w[articles users search-results static/images api/v2/orders].freeze
LINE = /\A(\w+) \[(\d+):(\d+)\] "([A-Z]+) (\S+)" (\d{3}) (\d+)\z/

def log_line(n)
  path = "/#{SECTIONS[n % 5]}/#{n * 7 % 113}"
  path += "?page=#{n % 9}&sort_by=name" if n % 3 == 0
  status = n % 17 == 0 ? 404 : n % 41 == 0 ? 503 : 200 + n % 2 * 104
  format('%s [%02d:%02d] "%s %s" %d %d', "client#{n % 53}", n / 60 % 24, n % 60, VERBS[n % 6], path, status, n % 4096)
end

class Request
  attr_reader :client, :hour, :verb, :path, :status, :bytes

  def self.parse(line)
    match = LINE.match(line)
    new(*match.captures) if match
  end

  def initialize(client, hour, _minute, verb, target, status, bytes)
    @client = client
    @hour = hour.to_i
    @verb = verb.downcase.to_sym
    @path, @query = target.split("?", 2)
    @status = status.to_i
    @bytes = Integer(bytes)
  end

  def parameters
    return {} if @query.nil? || @query.empty?

    @query.split("&").to_h { |pair| pair.split("=") }
  end

  def route
    path.start_with?("/static") ? "static" : path.sub(/\d+\z/, ":id")
  end

  def outcome
    case status
    when 200..299 then :success
    when 300...400 then :redirect
    else :failure
    end
  end
end

routes = Hash.new(0)
clients = Hash.new { |hash, client| hash[client] = [] }
outcomes = { success: 0, redirect: 0, failure: 0 }
traffic = Array.new(24, 0)
pages = 0

log = Array.new(LINES) { |n| log_line(n) }.join("\n")
log.each_line do |line|
  request = Request.parse(line.chomp) or raise "unreadable line: #{line}"
  routes["#{request.verb} #{request.route}"] += 1
  outcomes[request.outcome] += 1
  traffic[request.hour] += request.bytes
  clients[request.client] << request.path unless request.verb == :get
  parameters = request.parameters
  pages += parameters["page"].to_i if parameters.key?("page")
end

result = [routes.size, outcomes.values, traffic.max, pages, clients.values.sum { |paths| paths.uniq.size }]

raise "wrong result: #{result}" unless result == [20, [27_547, 27_546, 4907], 5_216_580, 59_997, 19_982]
p result
