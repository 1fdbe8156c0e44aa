import numpy as np
import pytest

import clyth
import clyth.array as ca
from twin import on_device


@pytest.mark.parametrize("shape", [(), (0, 2), (3,), (2, 3), (5000,), (7, 2, 700), (6, 400)])
def test_str_is_numpys(shape):
    host = (np.arange(np.prod(shape, dtype=int)).reshape(shape) / 4).copy()
    for view in (np.asarray(host), np.asarray(host).T):
        assert str(on_device(view)) == str(view)


def test_repr_has_the_values_shape_and_type():
    assert repr(ca.asarray([[1, 2], [3, 4]], np.int8) * 2) == (
        "DeviceArray([[2, 4],\n             [6, 8]], shape=(2, 2), dtype=int8)"
    )
    assert "shape=(2000,), dtype=float2" in repr(clyth.buffer(2000, clyth.float2))
    assert f"{ca.asarray(2.5):.2f}" == "2.50"


def test_elements_that_lie_far_apart():
    host = np.arange(3 * 2**18, dtype=np.int32).reshape(3, -1)
    assert ca.asarray(host)[::-1, 5].get().tolist() == host[::-1, 5].tolist()
