"""The Mandelbrot set in double precision, one work-item for each pixel.

clythc run examples/mandelbrot.py -a 'image=zeros((800, 1200, 3), uint8)' -a iterations=500 \
    --save image=mandelbrot.png
"""

import math

import clyth
import clyth.runtime as clrt
from clyth import uint8

ESCAPE = 256.0


def wave(depth: float, phase: float) -> uint8:
    """One channel of a palette that starts dark blue and cycles through white and gold."""
    brightness = min(depth / 5, 1.0) ** 2
    return uint8(255 * brightness * (0.5 + 0.5 * math.cos(0.75 * depth + phase)))


@clyth.kernel
def mandelbrot(image: uint8[:, :, 3], iterations: int) -> None:
    i, j = clrt.grid(2)
    height, width, _ = image.shape
    cx = -0.7 + 2.5 * (j + 0.5 - width / 2) / height
    cy = 2.5 * (i + 0.5 - height / 2) / height

    x = y = 0.0
    n = 0
    while n < iterations and x * x + y * y <= ESCAPE:
        x, y = x * x - y * y + cx, 2 * x * y + cy
        n += 1

    depth = 0.0
    if n < iterations:
        # How far the last step overshot gives a fractional count, and so colours without bands.
        depth = math.sqrt(max(n + 4 - math.log2(math.log2(x * x + y * y)), 0.0))
    image[i, j, 0] = wave(depth, 1.6)
    image[i, j, 1] = wave(depth, 2.2)
    image[i, j, 2] = wave(depth, 3.0)
