"""Each algorithm in 32 bits, at sizes that a simulator can run. They need several work-groups.

scripts/oclgrind runs these. CLYTH_SIDE is the side of their matrices.
"""

import os

import numpy as np
import pytest

import clyth.array as ca
from twin import agree, assert_same

SIDE = int(os.environ.get("CLYTH_SIDE", 90))
SIZE = SIDE * (SIDE + 10) + 1
# Sums of these are exact in any order.
X, Y = np.random.default_rng(0).integers(-8, 9, (2, SIZE)).astype(np.float32) / 4
KEYS = np.random.default_rng(1).integers(-(2**31), 2**31, SIZE, np.int32)
X, Y = X.copy(), Y.copy()
WORKS = """
2 * x + np.abs(y) * x, xp.where(x > y, x, 0.5), xp.clip(x, -1, 1), x.astype(np.int16)
xp.arange(0, 50, 0.25, dtype=np.float32), xp.linspace(0, 1, 8193, dtype=np.float32)
m.T + 1, xp.concatenate([m, m[::-1]], axis=1), xp.roll(x, 5), xp.tril(m), xp.eye(5, dtype="f4")
x[keys % len(x)], m[keys[:9] % len(m), 1::2], m[m[:, 0] > 0]
exec("x[keys % 50] = y; y[y > 0] = 1; m[1:] += m[:-1]", dict(x=x, y=y, m=m, keys=keys))
xp.sum(x), xp.sum((x - y) ** 2), xp.sum(m, axis=0), xp.sum(m, axis=1), xp.sum(x[:1]), xp.sum(x[:0])
xp.mean(x), xp.var(m, axis=1), xp.std(x), xp.prod(m[:, :3], axis=1)
xp.min(x), xp.max(m, axis=0), xp.argmin(x), xp.argmax(m, axis=1), xp.any(x > 2), xp.all(m, axis=0)
xp.cumsum(x), xp.cumsum(m, axis=0), xp.cumsum(m, axis=1), xp.cumsum(keys)
x[x > 0.5], xp.nonzero(m), xp.count_nonzero(x)
xp.sort(keys), xp.sort(x), xp.argsort(x, stable=True), xp.sort(m, axis=0), xp.sort(x[:30])
xp.searchsorted(xp.sort(y[:500]), x), xp.bincount(keys & 63), xp.bincount(keys & 8191), xp.unique(x)
m[:40] @ m[10:, :33], m @ x[: m.shape[1]], x @ y
"""


@pytest.mark.parametrize("work", WORKS.strip().splitlines())
def test_numpys_functions(work):
    def run(xp, x, y, m, keys):
        return eval(work, {"np": np, "xp": xp, "x": x, "y": y, "m": m, "keys": keys})

    agree(run, X.copy(), Y.copy(), Y[:-1].reshape(-1, SIDE).copy(), KEYS, rtol=1e-5)


def test_functions_that_do_not_commute():
    def later(a, b):
        return b if b != 0 else a

    x, positions = ca.asarray(X), np.where(X != 0, np.arange(len(X)), 0)
    assert_same(ca.scan(later, x), X[np.maximum.accumulate(positions)])
    assert_same(ca.reduce(later, x), X[positions.max()])
    assert_same(ca.map_reduce(lambda a, b: a * b, lambda a, b: a + b, x, ca.asarray(Y)), X @ Y)
