$runs += 1
def from_file = File.basename(__FILE__)
