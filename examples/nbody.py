"""Two discs of stars pass each other. Every star pulls on every other."""

import numpy as np
from matplotlib.image import imsave

import clyth
import clyth.array as ca
import clyth.runtime as clrt

SOFTENING = 0.02


def pull(offset):
    """Positions in the plane are complex numbers."""
    return offset * clrt.rsqrt(offset.real**2 + offset.imag**2 + SOFTENING) ** 3


@clyth.kernel(real=clyth.float32)
def kick(velocity, position, mass, dt):
    i = clrt.get_global_id(0)
    velocity[i] += dt * sum(m * pull(p - position[i]) for p, m in zip(position, mass, strict=True))


def disc(stars: int, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Positions, velocities and masses of stars that circle a heavy centre."""
    radius, turn = np.random.default_rng(seed).uniform((0.2, 0), (1, 1), (stars, 2)).T
    position, mass = radius * np.exp(2j * np.pi * turn), np.full(stars, 0.02 / stars)
    position[0], mass[0] = 0, 1
    return position, 1j * position * (radius**2 + SOFTENING) ** -0.75, mass


def main(stars: int = 6000, steps: int = 290) -> None:
    (p, v, m), (q, w, n) = disc(stars, seed=1), disc(stars, seed=2)
    start, speed = 1.9 + 1.3j, -0.42 + 0.03j
    position = ca.asarray(np.r_[p + start, q - start], dtype=ca.complex64)
    velocity = ca.asarray(np.r_[v + speed, w - speed], dtype=ca.complex64)
    mass, dt = ca.asarray(np.r_[m, n], dtype=ca.float32), 0.025
    for _ in range(steps):
        kick(velocity, position, mass, dt)
        position += dt * velocity

    z = position.get()
    counts, *_ = np.histogram2d(z.real, z.imag, (400, 600), [(-2.4, 2.4), (-3.6, 3.6)])
    imsave("nbody.png", np.sqrt(counts), cmap="magma", vmax=1.5)


if __name__ == "__main__":
    main()
