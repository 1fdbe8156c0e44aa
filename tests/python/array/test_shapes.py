"""Making arrays, and arranging them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import clyth
import clyth.array as ca
from twin import agree, assert_same, on_device

BLOCK = np.arange(24, dtype=np.float32).reshape(2, 3, 4).copy()

CASES = [
    lambda xp, x: (
        xp.zeros((2, 0)),
        xp.ones(3, dtype=bool),
        xp.full((2, 4), x[0, 1]),
        xp.full(2, 7),
    ),
    lambda xp, x: (xp.zeros_like(x), xp.ones_like(x, dtype=int), xp.full_like(x, 2.5, shape=3)),
    lambda xp, x: (xp.empty((2, 3)).shape, xp.empty_like(x).dtype, xp.zeros(())),
    lambda xp, x: xp.zeros(-1),
    lambda xp, x: xp.full(2, 300, dtype=xp.uint8),
    lambda xp, x: (xp.asarray([[1, 2.5]]), xp.asarray(3, dtype=xp.int8), xp.asarray([x[0], x[1]])),
    lambda xp, x: xp.asarray(x, dtype=int, copy=False),
    lambda xp, x: (xp.asarray(x) is x, xp.asarray(x, copy=True) is x, xp.ascontiguousarray(x.T)),
    lambda xp, x: (xp.arange(5), xp.arange(9, -9, -4), xp.arange(0), xp.arange(2, dtype=bool)),
    lambda xp, x: (xp.arange(0.1, 9, 0.7), xp.arange(0.1, 9, 0.7, dtype=xp.float32)),
    lambda xp, x: (xp.arange(300, dtype=xp.uint8), xp.arange(0.5, 9, 1.5, dtype=int)),
    lambda xp, x: (xp.linspace(0, 1, 5), xp.linspace(-1, 7.3, 5001), xp.linspace(0, 9, 0)),
    lambda xp, x: xp.linspace(0, 1, 5000, endpoint=False, dtype=xp.float32),
    lambda xp, x: (xp.eye(3), xp.eye(2, 4, k=1, dtype=int), xp.tril(x), xp.triu(x[0, 0], k=1)),
    lambda xp, x: (xp.meshgrid(x[0, 0], x[0, :, 0], [1, 2]), xp.meshgrid(x[0, 0], indexing="ij")),
    lambda xp, x: (x.reshape(4, -1), x.T.reshape(-1), (x + 1).reshape(6, 4), x.T.flatten()),
    lambda xp, x: x.reshape(5, -1),
    lambda xp, x: (x.transpose(1, 0, 2), x.transpose((2, 0, 1)), x.mT, xp.moveaxis(x, 0, -1)),
    lambda xp, x: xp.permute_dims(x, (0, 0, 1)),
    lambda xp, x: (
        xp.expand_dims(x, axis=(0, -1)),
        x[:1].squeeze(),
        xp.flip(x, axis=1),
        xp.flip(x),
    ),
    lambda xp, x: xp.squeeze(x, axis=0),
    lambda xp, x: xp.expand_dims(x, axis=5),
    lambda xp, x: (x.diagonal(1, 1, 2), xp.unstack(x, axis=1), xp.broadcast_arrays(x[:, :1], x[0])),
    lambda xp, x: xp.broadcast_to(x, (3, 4)),
    lambda xp, x: (xp.concat([x, x[:, :1] > 3], axis=1), xp.concatenate([x.T, [1]], axis=None)),
    lambda xp, x: xp.concat([x, x[0]]),
    lambda xp, x: xp.concat([x, x[:, :1]]),
    lambda xp, x: xp.concat([]),
    lambda xp, x: xp.concat([x], dtype=int),
    lambda xp, x: (xp.stack([x, -x], axis=-1), xp.vstack([x[0], x[0, 0]]), xp.hstack([x[0, 0], 1])),
    lambda xp, x: xp.stack([x, x[0]]),
    lambda xp, x: (xp.roll(x, 5), xp.roll(x, (1, -1), axis=(1, 2)), xp.roll(x[:0], 1, axis=0)),
    lambda xp, x: (xp.tile(x[0], (2, 1, 2)), xp.tile(x, 0), xp.repeat(x, 2, axis=1)),
    lambda xp, x: xp.repeat(x, [2, 0, 1], axis=1),
    lambda xp, x: xp.repeat(x, [2, -1], axis=0),
    lambda xp, x: (xp.diff(x * x, n=2), xp.diff(x > 5, axis=0), xp.diff(x, prepend=x[0, 0, 1])),
    lambda xp, x: (xp.linspace(x[0, 0], x[1, :, :1], 5), xp.linspace([0, 1], 3, 4, False)),
    lambda xp, x: xp.linspace(xp.asarray([0, 3]), [30, 3], 23, dtype=int),
    lambda xp, x: (np.tile(x, reps=2), np.moveaxis(a=x, source=0, destination=2), np.size(x, 1)),
    lambda xp, x: (np.clip(x, a_min=2, a_max=5), np.ones(3, like=x), x.astype(dtype="f4")),
    lambda xp, x: (xp.array(x, copy=None) is x, x.fill(x.max())),
    lambda xp, x: x.__array_namespace__(api_version="1999.1"),
]


@pytest.mark.parametrize("work", CASES)
def test_against_numpy(work):
    agree(work, BLOCK.copy())


@pytest.mark.parametrize("work", CASES)
def test_in_emulation(work, monkeypatch):
    monkeypatch.setenv("CLYTH_EMULATE", "1")
    agree(work, BLOCK.copy())


@settings(max_examples=300)
@given(st.data())
def test_reshape_gives_a_view_whenever_numpy_does(data):
    base = np.arange(48).reshape(data.draw(st.sampled_from([(2, 4, 6), (4, 1, 12), (48,)]))).copy()
    host = base.transpose(data.draw(st.permutations(range(base.ndim))))
    host = host[(*data.draw(st.tuples(*map(st.slices, host.shape))),)]
    shape = data.draw(hnp.array_shapes(min_dims=0, max_dims=3, max_side=4))
    if host.size % np.prod(shape, dtype=int) == 0:
        shape = data.draw(st.permutations([*shape, -1]))
        expected = host.reshape(shape)
        if host.size and not np.shares_memory(host, expected):
            with pytest.raises(ValueError, match="copy"):
                on_device(host).reshape(shape, copy=False)
        else:
            assert_same(on_device(host).reshape(shape, copy=False), expected)


def test_arrays_move_between_queues():
    other = clyth.Queue()
    x = ca.asarray(BLOCK)
    moved = (x + 1).to_device(other)
    assert (x.device, moved.device) == (clyth.current_queue(), other)
    assert (moved * 2).device == ca.zeros_like(moved).device == other
    assert_same(moved * BLOCK, (BLOCK + 1) * BLOCK)
    assert x.__array_namespace__() is ca


def test_the_namespace_describes_itself():
    info, numpys = ca.__array_namespace_info__(), np.__array_namespace_info__()
    assert info.capabilities() == numpys.capabilities()
    assert info.dtypes(kind="integral") == numpys.dtypes(kind="integral")
    assert ca.zeros(1).dtype == info.default_dtypes()["real floating"]
    assert ca.zeros(1).device == info.default_device()


def test_dlpack_copies_to_the_host_only_on_request():
    x = ca.from_dlpack(BLOCK.T)
    assert_same(x, BLOCK.T)
    assert ca.from_dlpack(x) is x
    np.testing.assert_array_equal(np.from_dlpack(x, device="cpu"), BLOCK.T, strict=True)
    with pytest.raises(BufferError, match="device='cpu'"):
        np.from_dlpack(x)
