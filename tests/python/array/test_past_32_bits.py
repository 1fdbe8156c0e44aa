"""The algorithms on more than 2^32 elements. They need about 60 GB."""

import os

import numpy as np
import pytest
from machines import same_bits

import clyth.array as ca

pytestmark = pytest.mark.skipif("CLYTH_LARGE" not in os.environ, reason="needs CLYTH_LARGE")

SIZE = 2**32 + 70_001
PLACES = np.array([5, 2**31 + 1, 2**32 - 1, 2**32, SIZE - 1])
VALUES = np.int16([700, -3, 300, -900, 2])


@pytest.fixture
def sparse():
    x = ca.zeros(SIZE, ca.int16)
    x[PLACES] = VALUES
    return x


def test_selection(sparse):
    same_bits(sparse[sparse != 0], VALUES)
    same_bits(ca.flatnonzero(sparse), PLACES)
    rest = sparse[sparse >= 0]
    assert rest.shape == (SIZE - 2,)
    same_bits(rest[-2:], np.int16([0, 2]))


def test_sort_and_search(sparse):
    ordered = ca.sort(sparse)
    same_bits(ordered[:3], np.int16([-900, -3, 0]))
    same_bits(ordered[-4:], np.int16([0, 2, 300, 700]))
    same_bits(ca.searchsorted(ordered, np.int16([0, 1, 999])), [2, SIZE - 3, SIZE])


def test_argsort(sparse):
    order = ca.argsort(ca.sign(sparse).astype(ca.int8))
    same_bits(order[:3], [PLACES[1], PLACES[3], 0])
    same_bits(order[-4:], [SIZE - 2, *PLACES[::2]])


def test_bincount(sparse):
    expected = np.bincount(abs(VALUES))
    expected[0] = SIZE - len(VALUES)
    same_bits(ca.bincount(abs(sparse)), expected)


def test_products(sparse):
    same_bits(sparse @ sparse, VALUES @ VALUES)
    a = np.random.default_rng(0).integers(-9, 9, (65_601, 8), np.int8)
    product = ca.asarray(a) @ a.T
    same_bits(product[-3:], a[-3:] @ a.T)
    same_bits((product @ a)[-3:], a[-3:] @ a.T @ a)


def test_reductions(sparse):
    same_bits(ca.sum(sparse + 1), SIZE + VALUES.sum())
    same_bits(ca.argmin(sparse), PLACES[3])
    same_bits(ca.reduce(lambda a, b: b if b else a, sparse[:-1]), VALUES[3])
    table = sparse[: 2**32 + 2**16].reshape(-1, 2**16)
    for axis, places in enumerate([PLACES % 2**16, PLACES // 2**16]):
        expected = np.bincount(places[:-1], VALUES[:-1], table.shape[1 - axis])
        same_bits(ca.sum(table, axis), expected.astype(np.int64))


def test_scans(sparse):
    same_bits(ca.cumsum(sparse, dtype=ca.int16)[PLACES], VALUES.cumsum(dtype=np.int16))
    filled = ca.scan(lambda a, b: b if b else a, sparse)
    same_bits(filled[PLACES[1:] - 1], VALUES[:-1])
    table = sparse[: 2**32 + 2**16].reshape(-1, 2**16)
    same_bits(ca.cumsum(table, 0, ca.int16)[-1], ca.sum(table, 0, ca.int16).get())
