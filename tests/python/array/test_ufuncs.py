"""The user's ufuncs, and the methods of all ufuncs."""

import numpy as np
import pytest
from machines import DTYPES, sampled

import clyth
import clyth.array as ca
from twin import agree, assert_same

M = np.random.default_rng(0).integers(1, 60, (5, 7), np.int32)


@ca.ufunc(identity=0)
def latest(a, b):
    """The last that is even."""
    return a if b % 2 else b


@pytest.fixture(params=["", "1"], ids=["device", "emulated"])
def either(request, monkeypatch):
    monkeypatch.setenv("CLYTH_EMULATE", request.param)


def test_it_broadcasts_and_has_numpys_methods(either):
    m, theirs = ca.asarray(M), np.frompyfunc(latest.function, 2, 1)
    for work in (
        lambda f, m: f(m, m[0]),
        lambda f, m: f.reduce(m, 1),
        lambda f, m: f.accumulate(m, 1),
        lambda f, m: f.outer(m[0], m[1]),
    ):
        assert_same(work(latest, m), work(theirs, M.astype(object)).astype(np.int32))
    assert_same(latest.reduce(m[:, :0], 1), np.zeros(5, np.int32))
    assert (latest.__name__, latest.__doc__) == ("latest", "The last that is even.")


def test_several_results_and_out(either):
    halves = ca.ufunc(lambda x, by=2: (x // by, x > by))
    assert_same(halves(ca.asarray(M), 30), (M // 30, M > 30))
    out = ca.zeros(M.shape, "f8"), ca.zeros(M.shape, bool)
    assert halves(M, out=out)[0] is out[0]
    assert_same(out, ((M // 2).astype("f8"), M > 2))


def test_a_function_that_is_not_associative_goes_from_left_to_right():
    step = ca.ufunc(lambda a, b: a * 3 - b, associative=False)
    expected = M.copy()
    for k in range(1, 7):
        expected[:, k] = expected[:, k - 1] * 3 - M[:, k]
    assert_same((step.accumulate(M, 1), step.reduce(M, 1)), (expected, expected[:, -1]))


def test_clythers_names():
    add = ca.binary_ufunc(lambda a, b: a + b)
    assert_same(add.reduce(ca.unary_ufunc(abs)(-M), axis=None), M.sum(dtype=np.int32))
    with pytest.raises(TypeError, match="a function of two numbers"):
        ca.binary_ufunc(lambda a: a)


def test_a_kernel_may_call_it():
    @clyth.kernel
    def both(out, x):
        i = clyth.runtime.get_global_id(0)
        out[i] = ca.maximum(latest(x[i], x[0]), 20)

    for kernel in both, both.emulate:
        out = np.zeros(3, np.int32)
        kernel(out, np.int32([5, 30, 7]))
        assert out.tolist() == [20, 30, 20]


@pytest.mark.parametrize(
    ("work", "error", "text"),
    [
        (lambda: latest(M), TypeError, "takes 2 inputs"),
        (lambda: ca.ufunc(3), TypeError, "expected a function"),
        (lambda: ca.ufunc(lambda *a: a[0]), TypeError, "fixed number of parameters"),
        (lambda: ca.ufunc(lambda a: a).reduce(M), ValueError, "only supported for binary"),
        (lambda: ca.ufunc(lambda a, b: a).reduce(M[:0]), ValueError, "nothing to reduce"),
        (lambda: np.add.reduceat(ca.asarray(M), [0]), TypeError, "not copied to the host"),
    ],
)
def test_mistakes(work, error, text):
    with pytest.raises(error, match=text):
        work()


NAMES = """add multiply subtract maximum fmin bitwise_and bitwise_xor logical_or logical_xor gcd
floor_divide divide hypot logaddexp equal sin""".split()
CASES = [(name, dtype) for name in NAMES for dtype in DTYPES]
IN_CI = ("add", "i2"), ("bitwise_and", "u1"), ("subtract", "f4"), ("gcd", "f4"), ("sin", "f4")


@pytest.mark.parametrize("case", sampled(CASES, *IN_CI), ids="-".join)
def test_the_methods_of_numpys_ufuncs(case):
    ufunc, m = getattr(np, case[0]), (M % 7 + 1).astype(case[1])
    rtol = 4e-3 if m.itemsize <= 2 else 1e-5
    agree(lambda _, m: ufunc.reduce(m, 1), m, rtol=rtol)
    agree(lambda _, m: ufunc.reduce(m[:, :0], 1), m)
    agree(lambda _, m: ufunc.accumulate(m, 1), m, rtol=rtol)
    agree(lambda _, m: ufunc.accumulate(m, 2), m)
