# source: bench/kernels.py
# clythc: -k histogram
# clythc: -a 'counts=int32[:]' -a 'data=uint8[:]'
