import clyth


@clyth.task
def run(a: clyth.complex64[:]):
#| error at 12 `clyth.complex64`: complex numbers are not supported yet
#|   hint: keep the two parts in a float2
    a[0] = 1
