"""What the array API standard lets a library ask of `clyth.array`."""

from typing import Any

import numpy as np

from clyth import _native


class NamespaceInfo:
    """The types are NumPy's on every device. One without float64 refuses to compute in it."""

    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 64}

    def default_device(self) -> _native.Queue:
        return _native.current_queue()

    def devices(self) -> list[_native.Queue]:
        """The default is first. This opens every device."""
        own = (_native.queue_on(str(index)) for index in range(len(_native.device_names())))
        return list(dict.fromkeys([self.default_device(), *own]))

    def default_dtypes(self, *, device: object = None) -> Any:
        return np.__array_namespace_info__().default_dtypes()

    def dtypes(self, *, device: object = None, kind: Any = None) -> Any:
        return np.__array_namespace_info__().dtypes(kind=kind)
