# source: bench/kernels.py
# clythc: -k mandelbrot
# clythc: -a 'image=int32[:, :]' -a iterations=int
