import clyth


@clyth.task
def run(a, n):
#| error at 5 `run`: 'run' cannot be translated without knowing 'a', 'n'
#|   hint: add -a a=TYPE -a n=TYPE, with types such as 'float32[:]' or int; or annotate the parameters
    a[0] = n
