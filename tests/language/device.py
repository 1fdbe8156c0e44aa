"""The differential harness, which tests get as the fixture `device`."""

import warnings
from types import SimpleNamespace

import numpy as np

from program import Program, Raised


def differences(actual, expected, rtol=0):
    """Where two arrays differ: in their bits, though any NaN equals any other, or past `rtol`."""
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if expected.dtype.kind == "c":
        parts = [differences(part(actual), part(expected), rtol) for part in (np.real, np.imag)]
        with np.errstate(all="ignore"):
            is_near = np.isfinite(expected) & (abs(actual - expected) < rtol * abs(expected))
        return (parts[0] | parts[1]) & ~is_near
    if expected.dtype.kind != "f":
        return actual != expected
    if rtol:
        return ~np.isclose(actual, expected, rtol=rtol, atol=0, equal_nan=True)
    same = (actual == expected) & (np.signbit(actual) == np.signbit(expected))
    return ~(same | np.isnan(actual) & np.isnan(expected))


def assert_same(actual, expected, rtol=0, name="array"):
    wrong = np.argwhere(differences(actual, np.asarray(expected), rtol))
    report = [
        f"{name}{list(at)} is {actual[at]!r}, not {np.asarray(expected)[at]!r}"
        for at in map(tuple, wrong[:20].tolist())
    ]
    assert not report, "\n".join([f"{len(wrong)} elements differ", *report])


def _sizes(value):
    return (value,) if isinstance(value, int) else value


def _evaluate(code, scope, typed):
    """The value, or None where Python raises or the language departs from it."""
    try:
        value = eval(code, scope)
    except (ArithmeticError, ValueError):
        return None
    if type(value) is int and not -(2**63) <= value < 2**63:
        return None
    if isinstance(value, complex) and not typed:
        return None
    return value[()] if isinstance(value, np.ndarray) else value


def _class_of(values):
    [found] = {type(value) for value in values if value is not None}
    return f"np.{np.dtype(found).name}" if issubclass(found, np.generic) else found.__name__


def _output_for(values):
    """The 64-bit output that holds these exactly. A result of the wrong type then shows in how it
    wrapped or rounded."""
    if any(isinstance(value, complex | np.complexfloating) for value in values):
        return "complexes"
    if any(isinstance(value, float | np.floating) for value in values):
        return "floats"
    return "unsigned" if any(isinstance(value, np.uint64) for value in values) else "signed"


class Device:
    """Runs a kernel, given as a decorated function or as a module's text that defines `program`.

    Arguments go by position. An array or a number stands for itself, and a string is an expression.
    `size`, `local` and `offset` are the launch, and `flags` go to clythc after `--fp exact`.
    """

    def __init__(self, clythc, flags):
        self.clythc = clythc
        self.flags = flags

    def _run(self, program, arguments, status, size=None, local=None, offset=None, flags=()):
        flags = [*([] if "--fp" in flags else ["--fp", "exact"]), *self.flags, *flags]
        for option, value in (("--global", size), ("--local", local), ("--offset", offset)):
            if value is not None:
                flags += [option, ",".join(map(str, _sizes(value)))]
        return program.run_with(self.clythc, arguments, flags, status)

    def run(self, kernel, *arguments, **launch):
        """Gives the arrays afterwards, and `stderr`, as attributes."""
        arrays, stderr = self._run(Program(kernel, self.clythc.folder), arguments, 0, **launch)
        return SimpleNamespace(**arrays, stderr=stderr)

    def fails(self, kernel, *arguments, name="program", at="# here", **launch):
        """Expects an error on a line that holds the text `at`, and gives all that clythc said."""
        program = Program(kernel, self.clythc.folder, name)
        _, stderr = self._run(program, arguments, 1, **launch)
        assert at in program.line(program.first_error(stderr)[0]), stderr
        return stderr

    def agree(self, kernel, *arguments, name="program", raises=None, rtol=0, covers=None, **launch):
        """Expects the device to leave CPython's bits in every array or, given `raises`, both to
        raise that at the same line.

        Without `size` the launch rules choose one. `covers` is what they should choose, and
        defaults to the length of the first argument.
        """
        program = Program(kernel, self.clythc.folder, name)
        size = launch.get("size", covers)
        if size is None:
            size = 1 if program.is_task else len(arguments[0])
        expected = program.run_in_python(arguments, _sizes(size), _sizes(launch.get("offset")))

        if isinstance(expected, Raised):
            where = f"CPython raised {expected.exception} at: {program.line(expected.line)}"
            assert raises, where
            assert raises.__name__ == expected.exception, where
            _, stderr = self._run(program, arguments, 1, **launch)
            line, message = program.first_error(stderr)
            assert message.startswith(expected.exception), f"{where}\n{stderr}"
            assert line == expected.line, f"{where}\n{stderr}"
            return SimpleNamespace(stderr=stderr)

        assert raises is None, "CPython raised nothing"
        actual, stderr = self._run(program, arguments, 0, **launch)
        for parameter, array in expected.items():
            assert_same(actual[parameter], array, rtol, parameter)
        return SimpleNamespace(**actual, stderr=stderr)

    def table(self, expressions, operands, helpers="", rtol=0, *, typed=False):
        """Compares many expressions in one launch, at each position of the operands' arrays.

        A position is left out where CPython raises or passes 64 bits. With `typed` each value must
        have CPython's class too, and without it complex values are left out.
        """
        [count] = {len(values) for values in operands.values()}
        scope = Program(f"{helpers}\ndef program(): pass", self.clythc.folder).load()
        rows = [{**scope, **{n: v[i] for n, v in operands.items()}} for i in range(count)]
        shape = len(expressions), count
        defined = np.zeros(shape, bool)
        expected = {
            "signed": np.zeros(shape, np.int64),
            "unsigned": np.zeros(shape, np.uint64),
            "floats": np.zeros(shape, np.float64),
            "complexes": np.zeros(shape, np.complex128),
        }
        lines = [
            "@clyth.task",
            f"def program({', '.join([*expected, 'defined', *(f'all_{n}' for n in operands)])}):",
            "    for i in range(defined.shape[1]):",
            *(f"        {name} = all_{name}[i]" for name in operands),
        ]
        for k, expression in enumerate(expressions):
            code = compile(expression, "<expression>", "eval")
            with warnings.catch_warnings(action="ignore"):
                values = [_evaluate(code, row, typed) for row in rows]
            defined[k] = [value is not None for value in values]
            assert defined[k].any(), f"CPython has no value for {expression}"
            output = _output_for(values)
            expected[output][k, defined[k]] = [value for value in values if value is not None]
            lines.append(f"        if defined[{k}, i]: {output}[{k}, i] = {expression}")
            if typed:
                test = f"type({expression}) is {_class_of(values)}"
                lines.append(f"        if defined[{k}, i] and not {test}: raise TypeError")

        blanks = map(np.zeros_like, expected.values())
        actual = self.run("\n".join([helpers, *lines, ""]), *blanks, defined, *operands.values())

        report = []
        for output, wanted in expected.items():
            got = getattr(actual, output)
            wrong = differences(got, wanted, rtol)
            for k in np.flatnonzero(wrong.any(axis=1)):
                i = wrong[k].argmax()
                names = compile(expressions[k], "<expression>", "eval").co_names
                given = ", ".join(f"{n} = {operands[n][i]!r}" for n in names if n in operands)
                report.append(
                    f"{expressions[k]} is {got[k, i]}, not {wanted[k, i]}, for {given}"
                    f" ({wrong[k].sum()} of {defined[k].sum()} are wrong)"
                )
        assert not report, "\n".join(report)
