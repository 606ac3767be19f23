puts "loading lazy"
module Library
  Lazy = :ready
end
