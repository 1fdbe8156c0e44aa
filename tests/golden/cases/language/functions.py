import clyth
import clyth.runtime as clrt
from clyth import float32


def lerp(a, b, t=0.5):
    return a + (b - a) * t


def ordered(a, b):
    return (a, b) if a < b else (b, a)


def slope(f, x, h):
    return (f(x + h) - f(x - h)) / (2 * h)


def power(x, n):
    return x * power(x, n - 1) if n > 1 else x


@clyth.kernel
def shape(out: float32[:], x: float32[:], y: float32[:], gain: float32):
    i = clrt.get_global_id(0)
    low, high = ordered(x[i], y[i])
    out[i] = slope(lambda t: gain * power(t, 3), lerp(low, high), 0.01)
