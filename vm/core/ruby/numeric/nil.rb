class NilClass
  def to_r = 0.to_r
  def rationalize(_tolerance = nil) = 0.to_r
  def to_c = 0.to_c
end
