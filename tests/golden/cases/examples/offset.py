# source: examples/offset.py
