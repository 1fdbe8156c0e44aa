# source: examples/reduce.py
# clythc: -a 'output=int32[:]' -a 'input=int32[:]' -a 'shared=shared(int32)'
# clythc: -a 'oper=lambda a, b: a if a > b else b' -a group_size=8
