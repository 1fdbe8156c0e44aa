"""The parts of the heap that a launch uses, and whether two states of them agree."""

import functools
import mmap

import numpy as np

from .case import HEAP, RESERVED

MARGIN = 256  # Bytes on each side of an array, which no launch may change.
FILLER = 0x5A


@functools.cache
def _heap():
    return np.frombuffer(mmap.mmap(-1, HEAP, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS), np.uint8)


class Memory:
    """A state is the bytes of each window. The first window starts with the reserved page."""

    def __init__(self, launch):
        self.arrays = launch.arrays
        self.windows = [[0, RESERVED]]
        for low, high in sorted(span for a in self.arrays.values() for span in a.spans()):
            if low > self.windows[-1][1] + RESERVED:
                self.windows.append([low - MARGIN, 0])
            self.windows[-1][1] = max(self.windows[-1][1], high + MARGIN)
        self.views = {
            name: np.ndarray(a.shape, a.values.dtype, _heap(), a.origin + a.offset, a.strides)
            for name, a in self.arrays.items()
        }

        self._load([FILLER] * len(self.windows))
        for name, array in self.arrays.items():
            self.views[name][: len(array.values)] = array.values
        self.before = self.state()

    def state(self):
        return [_heap()[low:high].copy() for low, high in self.windows]

    def _load(self, state):
        for (low, high), content in zip(self.windows, state, strict=True):
            _heap()[low:high] = content

    def _settled(self, state, has_raised):
        """Without what is unspecified: the bits of a NaN, and after an error all outputs."""
        self._load(state)
        _heap()[:RESERVED] = 0
        for name, view in self.views.items():
            if not self.arrays[name].is_written:
                continue
            for field in [view[name] for name in view.dtype.names] if view.dtype.names else [view]:
                if has_raised:
                    field[...] = 0
                elif field.dtype.kind in "fc":
                    for part in [field.real, field.imag] if field.dtype.kind == "c" else [field]:
                        part[np.isnan(part)] = np.nan
        values = {name: view.copy() for name, view in self.views.items() if len(view) < 2**20}
        return np.concatenate(self.state()), values

    def difference(self, actual, expected, has_raised):
        """In words, or None."""
        if np.array_equal(np.concatenate(actual)[RESERVED:], np.concatenate(expected)[RESERVED:]):
            return None
        got, got_values = self._settled(actual, has_raised)
        wanted, wanted_values = self._settled(expected, has_raised)
        if np.array_equal(got, wanted):
            return None
        for name, values in got_values.items():
            for at in np.ndindex(values.shape):
                if values[at].tobytes() != wanted_values[name][at].tobytes():
                    return f"{name}{list(at)} is {values[at]!r}, not {wanted_values[name][at]!r}"
        return "memory outside the arrays has changed"
