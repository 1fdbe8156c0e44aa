"""Laplace's equation on a plate whose edges are held at given temperatures, in CLyther's style.

The cells are coloured as on a chessboard. All of one colour relax at once, from those of the other.
"""

import math

import numpy as np
from matplotlib.image import imsave

import clyther
import clyther.runtime as clrt


@clyther.kernel
@clyther.bind("global_work_size", "(u.shape[0] - 2, u.shape[1] - 2)")
@clyther.bind("global_work_offset", (1, 1))
def relax(u, colour, factor):
    i, j = clrt.get_global_id(0), clrt.get_global_id(1)
    if (i + j) % 2 == colour:
        mean = (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1]) / 4
        u[i, j] += factor * (mean - u[i, j])


def solve(plate: np.ndarray) -> np.ndarray:
    size = max(plate.shape)
    factor = 2 / (1 + math.sin(math.pi / size))  # overshooting converges in about `size` steps
    u = clyther.to_device(plate)
    for step in range(6 * size):
        relax(u, step % 2, factor)
    return u.get()


def main(n: int = 20) -> None:
    plate = np.zeros((20 * n, 30 * n), np.float32)
    plate[0, 5 * n : 15 * n] = plate[11 * n : 17 * n, -1] = 1
    plate[-1, 10 * n : 21 * n] = plate[6 * n : 12 * n, 0] = -1
    imsave("laplace.png", np.round(solve(plate) * 12), cmap="RdBu_r")


if __name__ == "__main__":
    main()
