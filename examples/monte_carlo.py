"""A beam of light enters a slab of fog. Each work-item follows one photon until it leaves."""

import cmath
import math

import numpy as np
from matplotlib.image import imsave

import clyth
import clyth.runtime as clrt

DEPTH = 6.0  # in mean free paths
SPREAD = 0.45  # of the angle by which a collision turns a photon


@clyth.kernel(real=clyth.float32)
def shine(collisions, passed, seed):
    photon = clrt.get_global_id(0)
    height, width = collisions.shape
    z, angle, step = 0j, 0.0, 0
    while True:
        # A random number is a function of its counters, so every device draws the same ones.
        z += cmath.rect(-math.log1p(-clrt.random_uniform(seed, photon, step, 0)), angle)
        if not 0 <= z.real < DEPTH:
            break
        i, j = math.floor(height / 2 + z.imag * width / DEPTH), int(z.real * width / DEPTH)
        if 0 <= i < height and j < width:
            clrt.atomic_inc(collisions, (i, j))
        angle += SPREAD * clrt.random_normal(seed, photon, step, 1)
        step += 1
    if z.real >= DEPTH:
        clrt.atomic_inc(passed, 0)


def main(photons: int = 10**7) -> None:
    collisions, passed = np.zeros((400, 600), np.int32), np.zeros(1, np.int32)
    shine(collisions, passed, 2024, global_work_size=photons)
    print(f"{passed[0] / photons:.1%} of the light gets through")
    imsave("monte_carlo.png", np.log1p(collisions).round(1), cmap="inferno", vmin=1, vmax=8)


if __name__ == "__main__":
    main()
