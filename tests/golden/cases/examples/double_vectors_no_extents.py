# source: examples/double_vectors.py
# clythc: --no-extents
