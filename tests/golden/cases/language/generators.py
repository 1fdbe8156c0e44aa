# clythc: -k peaks
import clyth
import clyth.runtime as clrt
from clyth import bool_, float32


def around(i, j, rows, columns):
    for a in range(max(i - 1, 0), min(i + 2, rows)):
        for b in range(max(j - 1, 0), min(j + 2, columns)):
            if a != i or b != j:
                yield a, b


def neighbours(grid, i, j):
    for a, b in around(i, j, *grid.shape):
        yield grid[a, b]


@clyth.kernel
def peaks(is_peak: bool_[:, :], rise: float32[:, :], grid: float32[:, :]):
    i, j = clrt.grid(2)
    height = grid[i, j]
    is_peak[i, j] = all(value < height for value in neighbours(grid, i, j))
    rise[i, j] = height - min(neighbours(grid, i, j), default=height)
