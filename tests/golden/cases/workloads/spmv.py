# source: bench/kernels.py
# clythc: -k spmv
# clythc: -a 'y=float32[:]' -a 'starts=int32[:]' -a 'columns=int32[:]'
# clythc: -a 'values=float32[:]' -a 'x=float32[:]'
