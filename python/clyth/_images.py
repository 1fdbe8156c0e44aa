"""OpenCL's images, and their types."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from clyth import _native
from clyth._memory import DeviceArray

_PIXELS = {"": np.dtype("float32"), "i": np.dtype("int32"), "u": np.dtype("uint32")}


@dataclass(frozen=True)
class ImageType:
    """`clyth.image2d` and its like: what a kernel knows about an image."""

    name: str
    dimensions: int
    layered: bool
    pixel: np.dtype[Any]  # what reading a pixel gives four of

    @property
    def rank(self) -> int:
        return self.dimensions + self.layered

    def __repr__(self) -> str:
        return f"clyth.{self.name}"


TYPES = {
    name: ImageType(name, int(form[0]), form.endswith("array"), pixel)
    for prefix, pixel in _PIXELS.items()
    for form in ("1d", "2d", "3d", "1d_array", "2d_array", "1d_buffer")
    for name in [f"{prefix}image{form}"]
}
globals().update(TYPES)


class Image:
    """An image in device memory, made by `to_image`. A kernel either reads it or writes it.

    On the host it is an array of its shape, with a last axis for the channels if it has several.
    """

    __module__ = "clyth"

    def __init__(self, storage: _native.Image | npt.NDArray[Any], type: ImageType | None = None):
        # Under CLYTH_EMULATE, an array on the host stands in for the device's image.
        self._storage = storage
        if isinstance(storage, _native.Image):
            name, self.shape, scalar, self.channels, self._format = storage.describe()
            self.type, self.dtype = TYPES[name], np.dtype(scalar)
        else:
            assert type is not None, "an array does not say which image it is"
            self.type, self.dtype, self.shape = type, storage.dtype, storage.shape[:-1]
            self.channels = storage.shape[-1]
            self._format = _native.image_format(type.name, self.dtype.name, self.channels)

    @property
    def _host_shape(self) -> tuple[int, ...]:
        return self.shape if self.channels == 1 else (*self.shape, self.channels)

    def get(self) -> npt.NDArray[Any]:
        """A copy on the host. Raises what an earlier kernel raised."""
        if not isinstance(self._storage, _native.Image):
            return self._storage.reshape(self._host_shape).copy()
        pixels = np.empty(self._host_shape, self.dtype)
        self._storage.read(pixels)
        return pixels

    def set(self, values: npt.ArrayLike) -> None:
        """Replaces every pixel. `values` is converted and broadcast as NumPy assigns."""
        pixels = np.empty(self._host_shape, self.dtype)
        pixels[...] = values
        if isinstance(self._storage, _native.Image):
            self._storage.write(pixels)
        else:
            self._storage[...] = pixels.reshape(self._storage.shape)

    def to_pyopencl(self) -> Any:
        """The same memory as a PyOpenCL image."""
        import pyopencl

        if not isinstance(self._storage, _native.Image):
            raise RuntimeError("under CLYTH_EMULATE an image has no OpenCL memory")
        return pyopencl.Image.from_int_ptr(self._storage.int_ptr)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> npt.NDArray[Any]:
        if copy is False:
            raise ValueError("an image cannot be seen from the host without a copy")
        return np.asarray(self.get(), dtype)

    def __repr__(self) -> str:
        return f"<clyth.{self.type.name} of shape {self.shape}, {self.channels} x {self.dtype}>"


def _over(array: DeviceArray, type: ImageType) -> Image:
    if not type.name.endswith("buffer"):
        raise TypeError(
            f"{type!r} cannot share a device array's memory\n"
            "hint: use clyth.image1d_buffer or its like, or pass the array's .get()"
        )
    if isinstance(array._storage, _native.Buffer):
        array._share()
        return Image(_native.Image.over(array, type.name))
    host = array._on_host()
    if host.ndim not in (1, 2) or not host.size or array.offset or not host.flags.c_contiguous:
        raise ValueError("an image needs one contiguous axis of pixels, from its buffer's start")
    return Image(host.reshape(len(host), -1), type)


def to_image(values: npt.ArrayLike | DeviceArray, type: ImageType = TYPES["image2d"]) -> Image:
    """A copy on the device. An axis beyond those of the type holds 1, 2 or 4 channels.

    An `image2d` and its like hold floats, or integers of 8 or 16 bits that kernels see as numbers
    up to 1. An `iimage2d` holds signed integers, and a `uimage2d` unsigned ones. An
    `image1d_buffer` of a device array is no copy: the two share their memory.
    """
    if not isinstance(type, ImageType):
        raise TypeError(f"expected a type such as clyth.image2d, not {type!r}")
    if isinstance(values, DeviceArray):
        return _over(values, type)
    host = np.asarray(values)
    if host.ndim not in (type.rank, type.rank + 1) or host.size == 0:
        raise ValueError(f"an array of shape {host.shape} cannot be made into {type!r}")
    if host.dtype.kind not in "iuf" or host.itemsize > 8:
        raise TypeError(f"{type!r} cannot hold {host.dtype}")
    shape = host.shape[: type.rank]
    pixels = np.array(host, host.dtype.newbyteorder("="), order="C").reshape(*shape, -1)
    if _native.emulating():
        return Image(pixels, type)
    queue = _native.current_queue()
    storage = _native.Image(queue, type.name, shape, pixels.dtype.name, pixels.shape[-1])
    storage.write(pixels)
    return Image(storage)


def is_loaded_instance(value: object, module: str, name: str) -> bool:
    """Imports nothing: if nobody has imported a module, no object can be one of its."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def as_image(value: Any) -> Image | None:
    """Ours, for one of ours or of PyOpenCL's."""
    if is_loaded_instance(value, "pyopencl", "Image"):
        return Image(_native.Image.wrap(_native.current_queue(), value.int_ptr))
    return value if isinstance(value, Image) else None


def sampler_flags(value: Any) -> int | None:
    """The CLK_ flags of a PyOpenCL sampler."""
    if not is_loaded_instance(value, "pyopencl", "Sampler"):
        return None
    modes = sys.modules["pyopencl"]
    address = value.addressing_mode - modes.addressing_mode.NONE
    is_linear = value.filter_mode == modes.filter_mode.LINEAR
    return int(bool(value.normalized_coords) | 2 * address | (0x20 if is_linear else 0x10))
