# source: examples/mandelbrot.py
