# source: bench/kernels.py
# clythc: -k jacobi
# clythc: -a 'out=float32[:, :]' -a 'u=float32[:, :]'
