# Plans builds from a configuration language: graphs in hashes, memoisation, procs and some metaprogramming.

PLANS = 190

class Task
  @@defined = 0

  def self.defined = @@defined

  def self.setting(name, default)
    define_method(name) { @settings.fetch(name, default) }
  end

  setting :minutes, 1
  setting :cached, false

  attr_reader :name, :needs

  def initialize(name, needs, settings)
    @name = name
    @needs = needs
    @settings = settings
    @@defined += 1
  end

  def cost = cached ? 0 : minutes
end

class Project
  def self.define(&block)
    new.tap { |project| project.instance_eval(&block) }
  end

  def initialize
    @tasks = {}
    @hooks = Hash.new { |hooks, event| hooks[event] = [] }
  end

  def task(name, *needs, **settings)
    @tasks[name] = Task.new(name, needs.compact.uniq, settings)
  end

  def on(event, &hook)
    @hooks[event] << hook
  end

  def order(name, seen = {}, sorted = [])
    return sorted if seen[name]

    seen[name] = true
    task = @tasks.fetch(name)
    task.needs.each { |need| order(need, seen, sorted) }
    sorted << task
  end

  def finish_time(name, known = {})
    return known[name] if known.key?(name)

    task = @tasks[name]
    known[name] = task.cost + (task.needs.map { |need| finish_time(need, known) }.max || 0)
  end

  def dependents
    @tasks.each_value.with_object({}) do |task, index|
      task.needs.each { |need| (index[need] ||= []) << task.name }
    end
  end

  def run(goal)
    order(goal).each { |task| notify(task.cached ? :skipped : :built, task) }
  end

  private

  def notify(event, *arguments)
    @hooks[event].each { |hook| hook.call(*arguments) }
  end
end

NAMES = Array.new(400) { |n| "library_#{n}".to_sym }.freeze
$minutes = 0
skipped = longest = fan_out = 0

PLANS.times do |plan|
  project = Project.define do
    NAMES.each_with_index do |name, n|
      needs = n.zero? ? [] : [NAMES[n / 2], NAMES[(n * 7 + plan) % n], n > 3 ? NAMES[n - 3] : nil]
      task name, *needs, minutes: n % 9 + 1, cached: (n + plan) % 4 == 0
    end
  end
  project.on(:built) { |task| $minutes += task.public_send(:minutes) }
  project.on(:skipped) { skipped += 1 }
  NAMES.last(6).each { |goal| project.run(goal) }
  longest += project.finish_time(NAMES.last)
  fan_out += project.dependents.count { |_name, users| users.length > 3 }
end

result = [Task.defined, $minutes, skipped, longest, fan_out]

raise "wrong result: #{result}" unless result == [76_000, 1_043_821, 69_887, 82_002, 8863]
p result
