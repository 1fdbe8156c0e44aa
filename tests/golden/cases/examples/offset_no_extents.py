# source: examples/offset.py
# clythc: --no-extents
