# source: bench/kernels.py
# clythc: -k life
# clythc: -a 'out=uint8[:, :]' -a 'board=uint8[:, :]'
