"""A median filter takes specks out of a picture and leaves its edges sharp."""

import numpy as np
from matplotlib.image import imsave
from ray_tracer import render

import clyth
import clyth.runtime as clrt

AROUND = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1)]


def pixel(image, i, j):
    """The edge goes on for ever."""
    return image[clrt.clamp(i, 0, image.shape[0] - 1), clrt.clamp(j, 0, image.shape[1] - 1)]


@clyth.kernel
def median(clean, noisy):
    i, j, channel = clrt.grid(3)
    values = [pixel(noisy, i + down, j + right)[channel] for down, right in AROUND]
    clean[i, j, channel] = sorted(values)[4]


def main(height: int = 400, width: int = 600) -> None:
    picture = np.empty((height, width, 3), np.float32)
    render(picture)
    chance = np.random.default_rng(0).random((height, width))
    picture[chance < 0.05], picture[chance > 0.95] = 0, 1
    right = picture[:, width // 2 :]  # a view, so the left half keeps its specks
    median(right, right.copy())
    imsave("median_filter.png", picture)


if __name__ == "__main__":
    main()
