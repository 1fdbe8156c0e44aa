"""Kernels whose result depends on whether their arguments overlap."""

import numpy as np
import pytest

import clyth


@clyth.task
def shift(to, source):
    to[1:] = source[:-1]


@clyth.task
def shift_pair(pair):
    pair[0][1:] = pair[1][:-1]


PAIRS = {
    "one array": lambda m: (m[0], m[0]),
    "apart": lambda m: (m[0], m[1]),
    "columns": lambda m: (m[:, 2], m[::-1, 1]),
    "blocks": lambda m: (m[:, :3], m[:, 3:]),
    "steps": lambda m: (m.ravel()[:18:2], m.ravel()[1::4]),
}


def test_the_result_is_numpys(run):
    for name, views in PAIRS.items():
        actual, in_pair, expected = (np.arange(36).reshape(6, 6) for _ in range(3))
        run(shift)(*views(actual))
        shift.function(*views(expected))
        assert actual.tolist() == expected.tolist(), name
        if name in ("one array", "apart"):
            run(shift_pair)(views(in_pair))
            assert in_pair.tolist() == expected.tolist(), name


@pytest.mark.parametrize(
    "views",
    [lambda m: (m[1:], m[:-1]), lambda m: (m, m.T), lambda m: (m[:, :3], m[:, 2:5])],
    ids=["shifted", "transposed", "blocks"],
)
def test_any_other_overlap_is_refused(run, views):
    m = np.arange(36).reshape(6, 6)
    with pytest.raises(ValueError, match=r"'to' and 'source' of shift\(\) overlap, and line 11"):
        run(shift)(*views(m))
    assert m.ravel().tolist() == list(range(36))
