# source: bench/kernels.py
# clythc: -k life
# clythc: -a 'out=uint8[:, :]' -a 'board=uint8[:, :]'
#| warning at kernels.py:100:17: 'around' accumulates in uint8, which wraps past 255
#|   hint: convert each term with int(...) if the total can be larger
