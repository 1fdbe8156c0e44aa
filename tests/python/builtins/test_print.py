"""What kernels print and raise. The expected text is what the same function gives in CPython."""

import dataclasses
import itertools
import math
import warnings

import numpy as np
import pytest

import clyth
import clyth.runtime as clrt
from clyth import float3, int2

FLOATS = [0.0, -0.0, 0.1, -2.5, 1e-4, 9.999e-5, 99.95, 999.5, 1e6, 1234567.891, 1e16, 1e30, -4e-9]
FLOATS += [math.inf, -math.inf, math.nan, 100.0, 5e-324]
INTEGERS = [0, 1, -1, 65, 255, -1234, 1234567, 2**63 - 1, -(2**63)]


def assert_prints_as_python(capsys, kernel, *arguments):
    with warnings.catch_warnings(action="ignore"):
        kernel.function(*arguments)
    expected = capsys.readouterr().out
    kernel(*arguments)
    assert capsys.readouterr().out.split("\n") == expected.split("\n")
    assert expected


def program_of(module, lines):
    body = "".join(f"        {line}\n" for line in lines)
    head = "import clyth\n@clyth.task\ndef program(values):\n    for x in values:\n"
    return module(head + body).program


def field(specification):
    return f"{{x:{specification}}}"


def test_numbers_of_every_type(capsys):
    @clyth.task
    def program(*, a, b, c, d, e, f, g):
        for k in range(len(a)):
            for x in (a[k], b[k], c[k], d[k], e[k], f[k], g[k], float(c[k]), complex(e[k])):
                print(x, f"{x} {x!s} {x!r}", (x,))
            print(int(f[k] >> 1), g[k] > 0, bool(g[k]), [g[k] > 0], f"{g[k] > 0:3}")

    with warnings.catch_warnings(action="ignore"):
        reals = np.array(FLOATS)
        pairs = np.array(list(map(complex, FLOATS, [2.0, *FLOATS[:0:-1]])))
        counts = np.arange(len(reals)) * 97 - 300
        arrays = [reals.astype(t) for t in ("f2", "f4", "f8")]
        arrays += [pairs.astype("c8"), pairs, counts.astype("u8"), counts.astype("i1")]
    named = dict(zip("abcdefg", arrays, strict=True))
    program.function(**named)
    expected = capsys.readouterr().out
    program(**named)
    assert capsys.readouterr().out.split("\n") == expected.split("\n")


def test_specifications_of_floats(capsys, module):
    parts = ["", "*^", "0=", "<"], ["", "+", " z#"], ["", "014", "012,"], ["", ".0", ".3"]
    kinds = itertools.cycle(["", "e", "f", "G", "%", "g", "F"])
    fields = [field("".join(p) + next(kinds)) for p in itertools.product(*parts)]
    fields += [field(s) for s in (".3", "#", ".0", ".20g", "_", "é>9.1f", "n", ".60f", "#.0e")]
    lines = [f"print(f'{'|'.join(fields[k::4])}')" for k in range(4)]
    lines.append("print(f'{complex(x, 1):>30.2f} {complex(0, x):+} {complex(x, -x):.3}')")
    lines.append("print('%f %10.3e %-8g| %+08.2f %s %r %5.2s%%' % (x, x, x, x, x, x, x))")
    assert_prints_as_python(capsys, program_of(module, lines), np.array(FLOATS))


def test_specifications_of_integers(capsys, module):
    specifications = "d 5 <5 ^+7 =+8 08 09, , _ #x #010_X #b _b o #o n .2f e % *>#12x".split()
    lines = [
        f"print(f'{'|'.join(map(field, specifications))}')",
        "print(f'{x % 90 + 900:c}|{x!r:>28}|{x!s:.2}|{x=}|{x:{3 + 4}}|{2**100:,}')",
        "print('%d %5i %-5x| %#o %05d' % (x, x, x, x, x), '{} {!r} {k:>4}}}'.format(x, x, k=x))",
    ]
    assert_prints_as_python(capsys, program_of(module, lines), np.array(INTEGERS))


def test_arguments_and_compound_values(capsys):
    name = 'é%d "it\'s" \\ ??/ \0'

    def loud(x):
        print("[called]", end="")
        return x

    @clyth.task
    def program(a):
        print()
        print(name, [name], f"{name!r} {name!a:>40}", None, ..., int, sep=None)
        for k in range(len(a)):
            print(k, a[k], sep=", ", end=f" <{k}>\n", flush=True)
            print(
                *(k, 0.5), (k, (a[k], "s"), []), float3(a[k], 1, 2), (int2(k),), range(1, k, k + 1)
            )
            print("odd" if k % 2 else f"even {loud(a[k]):.1f}" if k else 0, "-" * 3 + str(k))
            print(f"{'yes' if k else 'no':>5}", repr(a[k]), format(k, "03"))

    assert_prints_as_python(capsys, program, np.float32([0.1, 2, 3.25]))


def test_work_items_print_in_order(run, capsys):
    @clyth.kernel
    def free(a):
        i, j = clrt.grid(2)
        print(i, j, end=" ")
        print(a[i, j])

    a = np.arange(600).reshape(3, 200)
    run(free, a)
    assert capsys.readouterr().out == "".join(f"{i} {j} {x}\n" for (i, j), x in np.ndenumerate(a))

    @clyth.kernel
    def phases():
        for phase in range(2):
            print(phase, clrt.get_global_id(0))
            clrt.barrier()

    run(phases, global_work_size=4, local_work_size=2, global_work_offset=1)
    assert capsys.readouterr().out == "0 1\n0 2\n1 1\n1 2\n0 3\n0 4\n1 3\n1 4\n"


def test_printf(run, capsys):
    @clyth.task
    def program(n, x, big):
        clrt.printf("%d|%5.3i|%-4u|%#x|%hhx|%c|%ld|%d%%\n", n, n, 7, n, n, 65, big, big)
        clrt.printf(
            "%f %+.2e %g %.1v3hlf %v2d %-4s|%.2s\n", x, x, x, float3(x, 1, 2), int2(n), "a", "xyz"
        )

    run(program, np.int32(-2), np.float32(0.25), 2**40)
    assert capsys.readouterr().out == (
        f"-2| -002|7   |0xfffffffe|fe|A|{2**40}|{2**40}%\n"
        "0.250000 +2.50e-01 0.25 0.2,1.0,2.0 -2,-2 a   |xy\n"
    )


@clyth.task
def count_then_fail(a, n):
    for k in range(n):
        print(k)
    a[n] = 1


def test_a_launch_prints_before_it_returns_and_raises_later(capsys):
    event = count_then_fail(clyth.buffer(1, int), 2)
    assert capsys.readouterr().out == "0\n1\n"
    with pytest.raises(IndexError):
        event.wait()


def test_a_full_buffer_is_reported(capsys, monkeypatch):
    monkeypatch.setenv("CLYTH_PRINT_BYTES", "80")
    with pytest.warns(clyth.KernelWarning, match="7 calls of print"):
        count_then_fail(np.zeros(11, int), 10)
    assert capsys.readouterr().out == "0\n1\n2\n"
    monkeypatch.setenv("CLYTH_PRINT_BYTES", "lots")
    with pytest.raises(ValueError, match="CLYTH_PRINT_BYTES"):
        count_then_fail(np.zeros(11, int), 10)


@pytest.mark.parametrize("which", range(5))
def test_messages_of_exceptions(which):
    @clyth.task
    def program(a, which):
        assert which != 0, (
            f"{a[0]:8.3f} {a[1]!r} {a[2]} {(a[0], which)} {a[1]!s} {a[2]:e} {which:#x}"
        )
        if which == 1:
            raise EOFError("late", a[0], which)
        if which == 2:
            raise StopIteration(a[1])
        raise RecursionError(("big" if which > 3 else "small") + " at %d" % which)  # noqa: UP031

    a = np.float32([0.1, 1e7, -3])
    with pytest.raises(Exception, match=r"\d") as expected:
        program.function(a, which)
    with pytest.raises(expected.type) as raised:
        program(a, which)
    # pytest adds to the message of a plain assert.
    assert str(raised.value).startswith(str(expected.value).split("\n")[0] + " (in work-item 0)")


def test_translated_code_calls_printf(python, root):
    script = f"""
        import pathlib, numpy as np, pyopencl as cl, clyth

        golden = pathlib.Path({str(root)!r}, "tests/golden/cases/language/printing.cl")
        queue = clyth.current_queue().to_pyopencl()
        a, faults = clyth.to_device(np.float32([1.5])), clyth.buffer(9, int)
        report = cl.Program(queue.context, golden.read_text()).build().report
        memory = [cl.Buffer.from_int_ptr(array.int_ptr) for array in (a, faults)]
        report(queue, (1,), None, memory[0], np.int64(1), memory[1]).wait()
    """
    assert python(script).stdout == (
        '   0: +1.500 is 100% "odd"??/ \\ é True (np.float32(1.5), 0) float2(1.5, 1.5)\n'
        "even    0 1.50\n"
    )


class Diverged(KeyError):
    pass


@dataclasses.dataclass
class Cell:
    value: float
    hidden: int = dataclasses.field(default=0, repr=False)


def test_live_classes(run, capsys):
    @clyth.task
    def program(a):
        print(Cell(a[0]))
        raise Diverged(a[0])

    with pytest.raises(Diverged, match=r"2\.5"):
        run(program, np.array([2.5]))
    assert capsys.readouterr().out == f"{Cell(np.float64(2.5))}\n"
