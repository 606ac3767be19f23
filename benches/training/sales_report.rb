# Summarises orders with Enumerable: chained iterators, symbol-keyed hashes and destructuring block parameters.

REPORTS = 100
REGIONS = %i[north south east west].freeze
PRODUCTS = %w[anvil bolt crate drill easel funnel gasket hinge].freeze

Line = Struct.new(:product, :quantity, :price) do
  def total = quantity * price
end

def build_orders(count)
  count.times.map do |id|
    lines = (0..id % 4).map { |n| Line.new(PRODUCTS[(id + n * 3) % PRODUCTS.size], 1 + id % 7, 120 + n * 35) }
    { id: id, customer: id * 13 % 97, region: REGIONS[id % 11 % 4], paid: id % 6 != 0, lines: lines }
  end
end

class Report
  include Enumerable

  def initialize(orders, options = {})
    @orders = orders
    @minimum = options.fetch(:minimum, 0)
  end

  def each
    @orders.each { |order| yield order if order[:paid] }
  end

  def value(order)
    order[:lines].inject(0) { |sum, line| sum + line.total }
  end

  def large_orders
    @large_orders ||= select { |order| value(order) >= @minimum }
  end

  def by_region
    large_orders.group_by { |order| order[:region] }.transform_values { |orders| orders.sum { |o| value(o) } }
  end

  def units
    flat_map { |order| order[:lines] }.each_with_object(Hash.new(0)) do |line, counts|
      counts[line.product] += line.quantity
    end
  end

  def best_customers(limit)
    spent = {}
    each { |order| spent[order[:customer]] = (spent[order[:customer]] || 0) + value(order) }
    spent.sort_by { |customer, amount| -amount * 100 + customer }.first(limit).map(&:first)
  end

  def rises
    map { |order| value(order) }.each_cons(2).count { |before, after| after > before }
  end

  def unusual
    @orders.reject { |order| order[:lines].all? { |line| line.quantity < 6 } }
           .select { |order| order[:lines].any? { |line| line.product == "drill" } }
           .map { |order| order[:id] }
  end
end

orders = build_orders(1500)
result = 0
REPORTS.times do |round|
  report = Report.new(orders, minimum: round * 20)
  report.by_region.each { |region, amount| result += amount * (REGIONS.index(region) + 1) }
  report.units.each_pair { |product, count| result += product.length * count }
  report.best_customers(5).each_with_index { |customer, place| result += customer * place }
  result += report.rises + report.unusual.last
end

raise "wrong result: #{result}" unless result == 413_581_830
p result
