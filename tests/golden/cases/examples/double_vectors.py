# source: examples/double_vectors.py
