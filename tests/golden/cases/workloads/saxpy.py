# source: bench/kernels.py
# clythc: -k saxpy
# clythc: -a 'y=float32[:]' -a 'x=float32[:]' -a a=float32
