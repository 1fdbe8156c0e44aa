"""A program with its launches."""

from dataclasses import dataclass

import numpy as np

# All arrays lie in one heap. Few of its pages are touched, and the first is the harness's own.
HEAP = 2**31 + 2**22
RESERVED = 4096
ALIGNMENT = 512


@dataclass
class Array:
    values: np.ndarray  # They are broadcast to the shape.
    shape: tuple
    strides: tuple
    origin: int  # Where its buffer starts in the heap.
    offset: int
    is_written: bool

    @property
    def is_dense(self):
        return self.offset == 0 and (self.shape, self.strides) == (
            self.values.shape,
            self.values.strides,
        )

    def spans(self):
        """The ranges of the heap that hold it: one, or one for each row if they lie far apart."""
        is_far = abs(self.strides[0]) > 2**20
        reaches = [(n - 1) * s for n, s in zip(self.shape, self.strides, strict=True)][is_far:]
        low = self.origin + self.offset + sum(min(reach, 0) for reach in reaches)
        high = low + sum(map(abs, reaches)) + self.values.itemsize
        steps = [k * self.strides[0] for k in range(self.shape[0] if is_far else 1)]
        return [(low + step, high + step) for step in steps]

    def __str__(self):
        place = f"shape {self.shape}, strides {self.strides}, at {self.origin} + {self.offset}"
        return f"{self.values.dtype} {self.values.tolist()}, {place}"


@dataclass
class Launch:
    size: tuple
    offset: tuple
    local: tuple
    arguments: dict

    @property
    def arrays(self):
        return {name: a for name, a in self.arguments.items() if isinstance(a, Array)}

    def __str__(self):
        lines = [f"size {self.size}, offset {self.offset}, local size {self.local}"]
        for name, value in self.arguments.items():
            lines.append(f"  {name} = {value if isinstance(value, Array) else repr(value)}")
        return "\n".join(lines)


@dataclass
class Raised:
    exception: str
    line: int
    numbers: list  # Those in its message.

    def matches(self, python):
        """The wording may differ, so the numbers count only where both messages have some."""
        if not python or (self.exception, self.line) != (python.exception, python.line):
            return False
        return not python.numbers or set(self.numbers) <= set(python.numbers)


@dataclass
class Case:
    source: str
    launches: list
    tuning: str
    unchecked: list  # The forms that have no checks, and so get no launch that raises.
