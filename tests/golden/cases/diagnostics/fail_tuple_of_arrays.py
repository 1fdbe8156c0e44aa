# clythc: -a 'pair=(float32[:], int)'
import clyth


@clyth.task
def run(pair):
#| error at 9 `pair`: tuples of arrays as a kernel's arguments are not supported yet
#|   hint: give each array its own parameter
    pair[0][0] = 1
