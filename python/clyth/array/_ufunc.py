"""Functions of scalars that apply to whole arrays: NumPy's, and the user's."""

from typing import Any

import numpy as np

from clyth.array import _elementwise
from clyth.array._public import entry


class Ufunc:
    """One of NumPy's element-wise functions, on the device. Kernels may call it on numbers."""

    __module__ = "clyth.array"

    def __init__(self, function: np.ufunc):
        self.function = function
        self.__name__, self.nin, self.nout = function.__name__, function.nin, function.nout
        self._call = entry(self._apply, function)

    def __call__(self, /, *inputs: Any, out: Any = None, dtype: Any = None) -> Any:
        if len(inputs) == self.nin + 1 and out is None:
            inputs, out = inputs[:-1], inputs[-1]
        if len(inputs) != self.nin:
            raise TypeError(f"{self.__name__}() takes {self.nin} inputs, not {len(inputs)}")
        outs = out if isinstance(out, tuple) else (out,) * self.nout
        return self._call(*inputs, out=outs, dtype=dtype)

    def _apply(self, *inputs: Any, out: tuple[Any, ...], dtype: Any) -> Any:
        nodes = _elementwise.expressions(self.function, inputs, dtype)
        if len(nodes) > 1 and any(target is not None for target in out):
            for node in nodes:  # before the first store can change what the second reads
                node.evaluate()
        results = [
            _elementwise.deliver(node, target, self.__name__)
            for node, target in zip(nodes, out, strict=True)
        ]
        return results[0] if self.nout == 1 else tuple(results)

    def __repr__(self) -> str:
        return f"<clyth.array ufunc {self.__name__}>"
