# source: bench/kernels.py
# clythc: -k black_scholes
# clythc: -a 'price=float32[:]' -a 'spot=float32[:]' -a 'strike=float32[:]' -a 'years=float32[:]'
