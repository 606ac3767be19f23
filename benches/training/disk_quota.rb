# Totals the sizes in a tree of folders, with cached sums that a write invalidates, and visits it for a report.

class Entry
  attr_accessor :parent

  def root?
    parent.nil?
  end

  def depth
    levels = 0
    entry = self
    levels += 1 while (entry = entry.parent)
    levels
  end

  def changed
    parent.changed unless root?
  end
end

class Document < Entry
  BLOCK = 512

  def initialize(bytes)
    @bytes = bytes
  end

  def size
    (@bytes + BLOCK - 1) / BLOCK * BLOCK
  end

  def write(bytes)
    @bytes = bytes
    changed
  end

  def accept(visitor)
    visitor.visit_document(self)
  end
end

class Folder < Entry
  def children
    @children ||= []
  end

  def add(entry)
    entry.parent = self
    children << entry
    changed
    entry
  end

  def size
    @size ||= children.inject(0) { |sum, child| sum + child.size }
  end

  def changed
    @size = nil
    super
  end

  def accept(visitor)
    visitor.visit_folder(self)
  end
end

class Audit
  attr_reader :score

  def initialize
    @score = 0
  end

  def visit_document(document)
    @score += document.depth if document.size > 4096
  end

  def visit_folder(folder)
    folder.children.each { |child| child.accept(self) }
  end
end

root = Folder.new
folders = [root]
60.times { |i| folders << folders[i * 2 / 5].add(Folder.new) }
documents = Array.new(300) { |i| folders[i * 7 % 61].add(Document.new(i * 31)) }
audit = Audit.new
used = 0
21_000.times do |i|
  documents[i * 13 % 300].write(i * 977 % 9001)
  used += root.size
  root.accept(audit) if i % 60 == 0
end
result = [used, audit.score]

raise "wrong result: #{result}" unless result == [29_987_656_192, 243_492]
p result
