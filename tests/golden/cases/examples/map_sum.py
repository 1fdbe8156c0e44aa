# source: examples/map_sum/map_sum.py
# clythc: -a 'sums=float32[:]' -a 'x=float32[:]' -a 'y=float32[:]' -a f=squared_difference
