# source: examples/reduce.py
# clythc: -a 'output=int32[:]' -a 'input=int32[:]' -a 'shared=shared(int32)'
# clythc: -a 'oper=lambda a, b: a if a > b else b' -a group_size=8
#| warning at reduce.py:36:62: '/' gives a float in Python 3, which cannot be an index
#|   hint: use // to divide integers
