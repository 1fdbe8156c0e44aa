# source: bench/kernels.py
# clythc: -k nbody
