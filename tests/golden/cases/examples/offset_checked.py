# source: examples/offset.py
# clythc: --checked
