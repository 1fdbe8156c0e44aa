import numpy as np

import clyth


@clyth.task
def run(a: np.flaot32[:]):
#| error at 12 `np.flaot32`: 'numpy.flaot32' is not available in kernels
#|   hint: did you mean 'float32'?
    a[0] = 1
