[M2] (kvant)
#R B3/S23
#G 130
#N Diehard
#C Seven cells that are gone only at generation 130.
