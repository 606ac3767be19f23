alias $matched $&
begin
  $matched = 1
rescue NameError => error
  p error.message, error.name
end
