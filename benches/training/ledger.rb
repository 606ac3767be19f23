# Double-entry bookkeeping: accessors, predicates, keyword arguments, guard clauses and an occasional exception.

TRANSFERS = 800_000

class Overdrawn < StandardError; end

class Account
  attr_reader :number, :limit
  attr_accessor :balance, :last_entry

  def initialize(number, balance: 0, limit: 500)
    @number = number
    @balance = balance
    @limit = limit
    @last_entry = nil
    @locked = false
  end

  def locked? = @locked
  def available = balance + limit
  def covers?(amount) = available >= amount
  def in_debt? = balance < 0

  def toggle_lock
    @locked = !@locked
    self
  end
end

class Entry
  attr_reader :source, :destination, :amount

  def initialize(source:, destination:, amount:)
    @source = source
    @destination = destination
    @amount = amount
  end

  def post
    source.balance -= amount
    destination.balance += amount
    source.last_entry = self
  end
end

class Bank
  FEE_THRESHOLD = 300

  attr_reader :accounts, :fees

  def initialize(size)
    @accounts = Array.new(size) { |number| Account.new(number, balance: 15_000 + number * 10) }
    @fees = 0
  end

  def find(number)
    @accounts[number % @accounts.length]
  end

  def transfer(amount, from:, to:, express: false)
    return if from.equal?(to)
    return if from.locked? || to.locked?
    raise Overdrawn, "account #{from.number} is short" unless from.covers?(amount)

    charge(from, express ? 2 : 1) if express || amount > FEE_THRESHOLD
    Entry.new(source: from, destination: to, amount: amount).post
  end

  private

  def charge(account, fee = 1)
    account.balance -= fee
    @fees += fee
  end
end

bank = Bank.new(101)
refused = 0
ticket = 17
TRANSFERS.times do |day|
  ticket = (ticket * 75 + 74) % 65_537
  bank.find(ticket).toggle_lock if day % 9000 == 0
  begin
    bank.transfer(ticket % 331, from: bank.find(ticket / 7), to: bank.find(ticket + day), express: day.odd?)
  rescue Overdrawn
    refused += 1
  end
end

result = [bank.fees, refused, bank.accounts.count(&:in_debt?), bank.accounts.sum(&:balance)]

raise "wrong result: #{result}" unless result == [431_267, 3316, 2, 1_134_233]
p result
