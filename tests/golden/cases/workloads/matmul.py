# source: bench/kernels.py
# clythc: -k matmul
# clythc: -a 'c=float32[:, :]' -a 'a=float32[:, :]' -a 'b=float32[:, :]'
