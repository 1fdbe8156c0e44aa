# source: examples/reduce.py
# clythc: -a 'output=float32[:]' -a 'input=float32[:]' -a 'shared=shared(float32)'
# clythc: -a oper=add -a group_size=128
#| warning at reduce.py:36:62: '/' gives a float in Python 3, which cannot be an index
#|   hint: use // to divide integers
