# source: examples/reduce.py
# clythc: -a 'output=float32[:]' -a 'input=float32[:]' -a 'shared=shared(float32)'
# clythc: -a oper=add -a group_size=128
