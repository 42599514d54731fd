x.x = x
