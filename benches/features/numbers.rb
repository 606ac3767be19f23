# Numbers and time.
feature("Integer#times") { |input| input.size.times { |index| index } }
feature("Integer#step") { |input| 1.step(input.size, 2) { |index| index } }
feature("Integer#divmod") { |input| input.integers.each { |item| item.divmod(7) } }
feature("Integer#**") { |input| input.integers.each { |item| item**3 } }
feature("Integer#pow with a modulus") { |input| input.integers.each { |item| item.pow(65_537, 1_000_003) } }
feature("Integer#gcd") { |input| input.integers.each { |item| item.gcd(360) } }
feature("Integer#to_s") { |input| input.integers.each(&:to_s) }
feature("Integer#digits") { |input| input.integers.each(&:digits) }
feature("Integer#clamp") { |input| input.integers.each { |item| item.clamp(10, 500) } }
feature("Integer#<=>") { |input| input.integers.each { |item| item <=> 500 } }
feature("Integer, 64-bit hashing") { |input| input.integers.inject(1) { |state, item| (state * 6_364_136_223_846_793_005 + item) & (2**64 - 1) } }
feature("Integer, factorial") { |input| (1..input.size).inject(:*) }
feature("Integer#to_s, big") { |input| (7**input.size).to_s }
feature("[a, b].max") { |input| input.integers.each { |item| [item, 500].max } }
feature("Float#round") { |input| input.floats.each(&:round) }
feature("Float#round with digits") { |input| input.floats.each { |item| item.round(2) } }
feature("Float#to_s") { |input| input.floats.each(&:to_s) }
feature("Float()") { |input| input.size.times { Float("12.375") } }
feature("Math.log") { |input| input.floats.each { |item| Math.log(item + 1) } }
feature("Math.sin") { |input| input.floats.each { |item| Math.sin(item) } }
feature("Rational#+") { |input| input.integers.sum { |item| Rational(item, 12) } }
feature("Complex#*") { |input| input.floats.each { |item| Complex(item, 1.0) * Complex(0.5, item) } }
feature("rand") { |input| input.size.times { rand } }
feature("rand with a limit") { |input| input.size.times { rand(100) } }
feature("Time.now") { |input| input.size.times { Time.now } }
feature("Time#strftime") { |input| input.size.times { |seconds| Time.at(seconds).utc.strftime("%F %T") } }
