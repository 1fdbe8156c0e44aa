"""The departures from Python, promotion and vectors, which emulation shares with the device."""

import math
import re

import numpy as np
import pytest
from twins import agree, module_of, table

import clyth
import clyth.runtime as clrt
from clyth import float2, float3, float4, float32, int32, int64, uchar4, uint8

pytestmark = pytest.mark.filterwarnings("ignore::clyth.KernelWarning")

REALS = ["fp='exact'", "fp='exact', real=float32"]

OPERANDS = {
    "x": np.float32([0.1, -2.5, 0, 7, 1e30, 3]),
    "d": np.float64([0.1, 0, -3.5, 1e300, 2, -1]),
    "n": np.int64([3, -7, 2**62 + 1, -(2**63), 0, 2**24 + 1]),
    "k": np.int32([1, 0, -3, 70, 2, 2**24 + 1]),
    "b": np.uint8([0, 200, 1, 255, 3, 0]),
}


def test_ints_wrap_at_64_bits():
    @clyth.task
    def program(out, n):
        out[0] = n * 4
        out[1] = n + n + n
        out[2] = n << 2
        out[3] = n << n
        out[4] = 3**n
        out[5] = -(n * 2 - 2)
        out[6] = sum((n, n))
        out[7] = (2**64 + 6) // 2**62
        out[8] = uint8(n + 299)

    n = 2**62 + 1
    exact = [n * 4, n * 3, n << 2, 0, pow(3, n, 2**64), -(2**63), 2 * n, 4, 44]
    assert agree(program, np.zeros(9, int64), n).tolist() == [
        (value + 2**63) % 2**64 - 2**63 for value in exact
    ]


def test_floats_never_raise():
    @clyth.task
    def program(out, zero, big):
        out[0], out[1], out[2], out[3] = 1.0 / zero, 1 // zero, 1 % zero, zero**-1
        out[4], out[5], out[6] = math.sqrt(zero - 1), math.log(zero), math.exp(big)
        out[7], out[8], out[9] = big**2.5, (zero - 8) ** 0.3, float32(big) * 2
        out[10], out[11] = -1.0 / 0, math.gamma(zero)

    inf, nan = math.inf, math.nan
    expected = [inf, inf, nan, inf, nan, -inf, inf, inf, nan, inf, -inf, inf]
    np.testing.assert_array_equal(agree(program, np.zeros(12), 0.0, 1e300), expected)


@pytest.mark.parametrize("options", REALS)
def test_operators(tmp_path, options):
    operands = ["x", "d", "k", "b", "float(x)", "int(b)", "0.1"]
    expressions = [f"{p} {op} {q}" for op in "+*<" for p in operands for q in operands]
    expressions += [f"{p} / {q}" for p in [*operands, "int(n)"] for q in ("x", "k", "0.1", "3")]
    expressions += "k//b k%b x//2 x%-2 k<<b k>>b int(n)>>int(b) -int(n) abs(int(n)) ~b".split()
    expressions += "x**2 k**3 k**2.0 int(k)**2 2**-1 0.1*3 0.1<float(x)<3 float(x)==0.1".split()
    expressions += "int(n)*int(n) divmod(int(n),-5)[1] pow(int(b),2) operator.mul(k,0.1)".split()
    expressions += ["uint64(n) & (1 << 64) - 1", "k == x", "(b > 1) + (b > 2)", "not x"]
    table(tmp_path, expressions, OPERANDS, options=options)


@pytest.mark.parametrize("options", REALS)
def test_library(tmp_path, options):
    names = "sqrt exp log log1p sin atan tanh erf gamma lgamma fabs degrees isnan cbrt".split()
    arguments = ["x", "d", "k", "float(x)", "2"]
    expressions = [f"math.{name}({a})" for name in names for a in arguments]
    expressions += [f"np.{f}({a})" for f in ("sqrt", "floor", "abs", "isinf") for a in arguments]
    for name in "math.atan2 math.pow math.hypot math.fmod np.maximum np.fmin np.hypot".split():
        expressions += [f"{name}({a}, {b})" for a, b in ("xk", "xd", "k3", "x3")]
    expressions += "round(x) math.floor(x) math.ceil(d) int(x) math.gcd(k,6) math.log(x,2)".split()
    expressions += "math.ldexp(x,k) math.prod((x,k,2)) clrt.sqrt(k) clrt.sqrt(2) sum((x,d))".split()
    expressions += ["np.zeros(2)[0]", "np.full(2, x)[1]", "np.ones((2, 2), k.dtype)[1, 1]"]
    operands = {"x": np.float32([0.1, -2.5, 0, 7]), "d": np.float64([0.5, 0, -3.5, 20])}
    operands["k"] = np.int32([1, 0, -3, 12])
    table(tmp_path, expressions, operands, options=options, rtol=2e-6)


@pytest.mark.parametrize("options", REALS)
def test_the_parts_and_neighbours_of_floats(tmp_path, options):
    forms = "modf(_)[0] modf(_)[1] frexp(_)[0] frexp(_)[1] ulp(_) nextafter(_,1) hypot(_)".split()
    forms += "isclose(_,0.1) isclose(_,3,abs_tol=4) isclose(_,x,rel_tol=0.5) dist((_,),[1])".split()
    arguments = ("x", "d", "float(x)", "k", "0.1")
    expressions = [f"math.{re.sub('(?<=[(])_', a, form)}" for form in forms for a in arguments]
    expressions += ["math.nextafter(float2(x), 0).y", "x if math.isclose(1, 3, abs_tol=0.9) else 1"]
    operands = {"x": np.float32([0.1, -2.5, 0, np.inf, np.nan, np.finfo(np.float32).max])}
    operands |= {"d": np.float64([0.1, 1e300, -3.5, np.inf, 0, 7]), "k": OPERANDS["k"]}
    table(tmp_path, expressions, operands, options=options)


def test_math_on_integers(tmp_path):
    calls = "gcd() gcd(k) gcd(n,0) gcd(n,k,b) lcm() lcm(k) lcm(n,k) lcm(k,b,7) isqrt(b)".split()
    calls += "isqrt(abs(n//2)) factorial(b%23) factorial(b) perm(b) perm(b,3) comb(b,4)".split()
    calls += "perm(abs(n//2),b) comb(b,250) factorial(25)//10**20".split()
    table(tmp_path, [f"math.{call}" for call in calls], OPERANDS)


JOINS = """
def relu(x):
    if x < 0:
        return 0
    return x

def total(x, count):
    result = 0
    for _ in range(count):
        result += x
    return result

def search(x, count):
    found = -1
    while count > 0:
        count -= 1
        if count == 2:
            found = x
            break
    else:
        count = 0.5
    return found, count

def carried(x, count):
    a, b = 1, 2
    for _ in range(count):
        a, b = b, x
    return a

def static(x, flag):
    value = 1
    if flag:
        value = x
    return value

def nested(x, test):
    y = 0.1
    if test:
        y = x
    return (lambda: y)()

def late(x):
    for i in range(3):
        if i > 0:
            last = previous if i > 5 else 2
        previous = x
    return last
"""


@pytest.mark.parametrize("options", REALS)
def test_paths_meet_in_the_promoted_type(tmp_path, options):
    expressions = [
        *"min(x,0) max(b,1) max(0.5,k) min(1,2.5) min(x,d,1) max((k,b)) min(int(b),0.1)".split(),
        *("x if b else 1", "0.1 if b else x", "(b if k else 0) - 1", "1 if True else x"),
        *("b and 1", "k or 0.5", "b > 1 or 0", "k and b and x", "0 or b", "1 or x"),
        *("relu(x)", "relu(k)", "relu(-3)", "total(x, b % 3)", "total(b, b % 3) - 1"),
        *("search(x, int(b))[0]", "search(x, int(b))[1]", "carried(x, b % 3)", "late(x)"),
        *("static(x, False)", "static(x, b)", "nested(x, b)", "(1, x, 2)[b % 3]"),
        *("((1, 2) if b else (x, k))[1]", "[relu(v) for v in (x, x - 1)][1]"),
        "(0 if b else float2(x)).y",
    ]
    table(tmp_path, expressions, OPERANDS, helpers=JOINS, options=options)


def test_a_sum_of_nothing_has_the_type_of_its_terms():
    @clyth.task
    def program(out, x, count):
        total = 0
        for i in range(count):
            total += x[i]
        out[0] = total + 0.1

    assert agree(program, np.zeros(1), np.ones(3, float32), 0)[0] == np.float32(0.1)


def test_division_in_an_index():
    @clyth.task
    @clyth.const("n")
    def program(a, n):
        a[n / 2] += (5, 6, 7)[n / 4]

    for n in (4, uint8(4)):
        assert agree(program, np.zeros(4, int32), n).tolist() == [0, 0, 6, 0]


@pytest.mark.parametrize(
    ("statement", "error"),
    [
        ("a[0] = 2 ** (n - 9)", ValueError),
        ("a[0] = 1 << (n - 9)", ValueError),
        ("a[0] = 1 // (n - 4)", ZeroDivisionError),
        ("a[0] = n / (n - 4)", ZeroDivisionError),
        ("a[n] = 1", IndexError),
        ("a[0] = a[-n - 1]", IndexError),
        ("a[0] = float4(1)[n]", IndexError),
        ("a[0] = clrt.private_array(1, float4)[0][n]", IndexError),
        ("a[0] = clrt.get_global_id(n)", IndexError),
        ("a[0] = clrt.get_global_id(n - 5)", IndexError),
        ("a[0] = math.isqrt(-n)", ValueError),
        ("a[0] = math.factorial(-n)", ValueError),
        ("a[0] = math.comb(n * 10**9, n * 10**8)", OverflowError),
        ("a[0] = math.isclose(1, 2, abs_tol=-n)", ValueError),
        ("a[0] = n * 100", OverflowError),
        ("a[0] = int32(n) * 100", OverflowError),
        ("a[0] += n * 100", OverflowError),
        ("assert n < 4, f'n is {n}'", AssertionError),
    ],
)
def test_both_raise(tmp_path, statement, error):
    program = module_of(tmp_path, f"@clyth.task\ndef program(a, n):\n    {statement}\n").program
    with pytest.raises(error) as on_device:
        program(np.zeros(4, np.int8), 4)
    with pytest.raises(error) as emulated:
        program.emulate(np.zeros(4, np.int8), 4)
    assert str(emulated.value) in str(on_device.value)


def test_stores_convert():
    @clyth.task
    def program(small, flags, n, x):
        small[0], small[1], small[2] = int32(n), x, n > 1
        flags[0], flags[1] = x, n - 300

    assert agree(program, np.zeros(3, uint8), np.zeros(2, bool), 300, 2.9).tolist() == [44, 2, 1]


def test_vectors_are_values():
    def spoil(v):
        v.x = -1
        return v

    @clyth.kernel
    def program(out: float4[:, :], a: float4[:]):
        i = clrt.get_global_id(0)
        v = a[i]
        kept = w = v
        pair = (v, v)
        w.x = 100
        w.yz, w[3] = w.zy, 7
        w.hi.x += 0.5
        w[i] *= 2
        a[i].y = 50
        a[i].zw += float2(1, 2)
        a[i][0] -= 1
        out[i, 0], out[i, 1], out[i, 2], out[i, 3] = kept, w, spoil(v), pair[1]
        out[i][4] = v

    a = np.arange(8, dtype=float32).reshape(2, 4)
    out = agree(program, np.zeros((2, 5, 4), float32), a)
    assert out[0, :3].tolist() == [[0, 1, 2, 3], [200, 2, 1.5, 7], [-1, 1, 2, 3]]
    assert out[1, 3].tolist() == out[1, 4].tolist() == [4, 5, 6, 7]


@pytest.mark.parametrize("options", REALS)
def test_vector_operators(tmp_path, options):
    v, m = "float4(x, 1, -2, k)", "int4(k, b, -1, 2)"
    vectors = [f"{v} {op} {q}" for op in ("+", "/", "<", "==") for q in ("2", "x", "k", m, "d")]
    vectors += [f"{m} {op} 3" for op in ("//", "%", "<<", ">>", "&", "**", "/", ">=")]
    vectors += [f"2 - {v}", f"-{m}", f"~{m}", f"abs({v})", f"{m} * 0.5", f"uchar4({m}) + 200"]
    vectors += ["uchar4(b) > 3", f"math.sqrt({v})", f"np.maximum({v}, 0)", f"math.isnan({v})"]
    vectors += [f"float8({v}, {v}).odd", f"cl_int16({m}, {m}, {m}, {m}).sF0a3", f"{v}.wzyx"]
    expressions = [f"({vector})[{k}]" for vector in vectors for k in (0, 3)]
    table(tmp_path, expressions, OPERANDS, options=options, rtol=1e-7)


def test_packed_vectors_and_vector_arguments():
    @clyth.kernel
    def program(a: float3[:], colours: uchar4[:], shift):
        i = clrt.get_global_id(0)
        x, y, z = a[i] + shift
        a[i] = (z, y, x)
        colours[i] = i

    a = np.arange(6, dtype=float32).reshape(2, 3)
    result = agree(program, a, np.zeros((2, 4), uint8), float3(1, 2, 3))
    np.testing.assert_array_equal(result, (a + np.float32([1, 2, 3]))[:, ::-1])


def test_arrays_of_any_layout():
    @clyth.kernel
    def program(out, a):
        i, j = clrt.grid(2)
        scratch = clrt.private_array((2, 2), a.dtype)
        scratch[0] = a[i][j], a.flat[-1 - j]
        out[i, j] = scratch[0, 0] * 100 + scratch[0][1] + len(a[0]) + a.size + a.ndim
        for position, value in enumerate(reversed(a[i])):
            out[i, j] += position * value

    a = np.arange(48, dtype=int32).reshape(6, 8)[::-2, 1::2].T
    out = np.zeros(a.shape, int32, order="F")
    program.emulate(out, a)
    np.testing.assert_array_equal(out, agree(program, np.zeros_like(out), a))
    assert out[0, 0] == a[0, 0] * 100 + a[-1, -1] + 3 + 12 + 2 + a[0, 1] + 2 * a[0, 0]


def scaler(factor):
    return lambda x, shift=1: x * factor + shift


def factorial(n):
    return 1 if n == 0 else n * factorial(n - 1)


def test_closures_lambdas_and_recursion():
    double, square = scaler(2), (lambda x: x * x, lambda x: x / 0.0)[0]

    @clyth.kernel
    def program(out, f, *, bias=5):
        i = clrt.get_global_id(0)

        def inner(*terms, scale=2):
            return sum(term * scale for term in terms) + i

        out[i] = f(i) + double(i, shift=bias) + square(i) + inner(1, 2) + scaler(i)(3)
        out[i] += factorial(4)

    expected = [(10 * i + 1) + (2 * i + 5) + i * i + (6 + i) + (3 * i + 1) + 24 for i in range(3)]
    assert agree(program, np.zeros(3, int64), scaler(10)).tolist() == expected


def test_a_kernel_as_a_helper():
    @clyth.kernel
    def fill(a, value):
        a[clrt.get_global_id(0)] = 0.1 if value else float32(1)

    @clyth.kernel
    def outer(a, f):
        fill(a[0], a.size)
        f(a[1], 0)

    result = agree(outer, np.zeros((2, 2)), fill, global_work_size=2)
    assert result.tolist() == [[float(np.float32(0.1))] * 2, [1, 1]]


def test_float16_is_the_half_type_and_cl_float16_the_vector():
    @clyth.task
    def program(a, kind):
        a[0] = kind(3).sF

    assert clyth.float16 is clrt.float16 is clyth.cl_half
    assert clyth.float16 == np.float16
    assert agree(program, np.zeros(1), clyth.cl_float16)[0] == 3
    for run in (program, program.emulate):
        with pytest.raises(clyth.CompileError, match="float16 has no attribute 'sF'"):
            run(np.zeros(1), clyth.float16)


def test_a_sibling_module_is_emulated_and_left_alone(tmp_path):
    sibling = module_of(tmp_path, "SCALE = 1.0\ndef inverse(x):\n    return SCALE / x\n")
    names, code = dict(vars(sibling)), sibling.inverse.__code__

    @clyth.kernel
    def program(a):
        i = clrt.get_global_id(0)
        a[i] = sibling.inverse(float(i))

    assert agree(program, np.zeros(2)).tolist() == [math.inf, 1]
    assert vars(sibling) == names
    assert sibling.inverse.__code__ is code
    with pytest.raises(ZeroDivisionError):
        sibling.inverse(0.0)
    sibling.SCALE = 3.0
    assert agree(program, np.zeros(2))[1] == 3
