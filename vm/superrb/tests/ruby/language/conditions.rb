# Conditions, case and flip-flops choose the branch that Ruby chooses.
[nil, false, 0].product([nil, 1]) do |a, b|
  p [a && b, a || b, (:both if a && b), (:neither unless a || b), (!a && (b or a) ? 1 : 2)]
end

def kind(value)
  case value
  when 1, 2 then :small
  when "text", :name then :word
  when nil then :nothing
  end
end
p [1, 2.0, "text", :name, nil, 3].map { kind(it) }

def shape(value, extra = [7, 8])
  case value
  when Float, 1..3 then :number
  when *extra then :extra
  else case when value == 4 then :four when *[nil, value == 5] then :five else :other end
  end
end
p [1.5, 2, 7, 4, 5, 6].map { shape(it) }

def windows = (1..9).select { true if (it % 4 == 1)..(it.odd?) }
def wider = (1..9).select { true if (it % 4 == 1)...(it.odd?) }
p windows, wider

class Contrary
  def ! = false.equal?(false)
end
p((:taken if !Contrary.new))
