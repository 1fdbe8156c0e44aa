"""Images, by the formulas of OpenCL's specification.

A kernel sees an image as an array of four-lane pixels. Since it only reads or only writes one, the
pixels are converted from their stored form before the launch, and back after it.
"""

import itertools
import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import numpy.typing as npt

from clyth._emulator.catalog import IMAGE_CONSTANTS
from clyth._emulator.state import Launch
from clyth._emulator.work_items import with_launch
from clyth._images import Image
from clyth._vectors import TYPES, vector

Pixels = npt.NDArray[Any]

_NONE, _EDGE, _CLAMP, _REPEAT, _MIRROR = range(0, 10, 2)

#: For each channel order, the lanes that each stored channel gives.
_LANES = {
    IMAGE_CONSTANTS[f"CLK_{order}"]: [["RGBA".index(lane) for lane in lanes] for lanes in channels]
    for order, channels in {
        **{order: order for order in ("R", "A", "RG", "RA", "RGBA", "BGRA", "ARGB")},
        "INTENSITY": ["RGBA"],
        "LUMINANCE": ["RGB"],
    }.items()
}


def _lanes_of(image: Image) -> list[list[int]]:
    if image._format[0] not in _LANES:
        raise NotImplementedError("emulation lacks images whose channels are packed or padded")
    return _LANES[image._format[0]]


def _is_normalized(image: Image) -> bool:
    return image.type.pixel.kind == "f" and image.dtype.kind != "f"


def decode(image: Image) -> Pixels:
    stored = image.get().reshape(*image.shape, -1)
    if _is_normalized(image):
        stored = np.maximum(stored / np.iinfo(image.dtype).max, -1)
    pixels = np.zeros((*image.shape, 4), image.type.pixel)
    pixels[..., 3] = 1
    for channel, lanes in enumerate(_lanes_of(image)):
        pixels[..., lanes] = stored[..., channel, None]
    return pixels


def write_back(image: Image, pixels: Pixels) -> None:
    if pixels.tobytes() == decode(image).tobytes():
        return
    stored = pixels[..., [lanes[0] for lanes in _lanes_of(image)]]
    if image.dtype.kind != "f":
        limits = np.iinfo(image.dtype)
        if _is_normalized(image):
            stored = np.rint(np.nan_to_num(stored * np.float32(limits.max)))
        stored = np.clip(stored, limits.min, limits.max)
    image.set(stored.reshape(image._host_shape))


def _coordinates(array: Any, given: Any) -> list[Any]:
    return list(given if np.iterable(given) else [given])[: array.ndim]


def _outside(coordinate: Any, extent: int) -> IndexError:
    return IndexError(f"coordinate {coordinate!s} is out of bounds for an image of size {extent}")


def _locate(array: Any, given: Any) -> tuple[int, ...]:
    at = tuple(map(operator.index, reversed(_coordinates(array, given))))
    for coordinate, extent in zip(at, array.shape, strict=True):
        if not 0 <= coordinate < extent:
            raise _outside(coordinate, extent)
    return at


def _taps(flags: int, coordinate: Any, extent: int) -> list[tuple[int, float]]:
    """The positions along one axis that a read draws on, and their weights."""
    address, is_normalized = flags & 0xE, flags & 1
    u = np.float32(coordinate)
    is_inside = 0 <= u <= (1 if is_normalized else extent)
    if address == _NONE and (
        not is_inside or (u == extent and not isinstance(coordinate, float | np.floating))
    ):
        raise _outside(coordinate, 1 if is_normalized else extent)
    if address == _REPEAT:
        u -= np.floor(u)
    if address == _MIRROR:
        u = abs(u - 2 * np.rint(u / 2))
    position = float(np.nan_to_num(u * extent if is_normalized else u))
    taps = [(math.floor(position), 1.0)]
    if flags & IMAGE_CONSTANTS["CLK_FILTER_LINEAR"]:
        left, weight = divmod(position - 0.5, 1)
        taps = [(int(left), 1 - weight), (int(left) + 1, weight)]
    if address == _CLAMP:
        return taps
    return [
        (at % extent if address == _REPEAT else min(max(at, 0), extent - 1), w) for at, w in taps
    ]


def _sample(array: Any, flags: int, given: Any) -> Any:
    image: Image = array.image
    pairs = list(zip(_coordinates(array, given), reversed(array.shape), strict=True))
    axes = [_taps(flags, *pair) for pair in pairs[: image.type.dimensions]]
    for layer, count in pairs[image.type.dimensions :]:
        axes.append([(int(np.clip(np.rint(np.nan_to_num(layer)), 0, count - 1)), 1.0)])
    has_alpha = any(3 in lanes for lanes in _lanes_of(image))
    total = np.zeros(4)
    for taps in itertools.product(*reversed(axes)):
        at, weights = zip(*taps, strict=True)
        is_inside = all(0 <= k < n for k, n in zip(at, array.shape, strict=True))
        pixel = np.asarray(array[at] if is_inside else (0, 0, 0, not has_alpha))
        total += math.prod(weights) * pixel
    return vector(total.astype(image.type.pixel))


def _read(launch: Launch, array: Any, *where: Any) -> Any:
    return _sample(array, *where) if len(where) == 2 else array[_locate(array, *where)]


def _write(launch: Launch, array: Any, where: Any, color: Any) -> None:
    array[_locate(array, where)] = array.dtype(color)


def _ask(what: str, launch: Launch, array: Any) -> Any:
    image: Image = array.image
    sizes = [*reversed(image.shape[image.type.layered :]), 0, 0]
    if what == "dim":
        lanes = 2 if image.type.dimensions == 2 else 4
        return TYPES[np.dtype("int32"), lanes](*sizes[:lanes])
    return {
        **dict(zip(("width", "height", "depth"), sizes, strict=False)),
        **dict(zip(("channel_order", "channel_data_type"), image._format, strict=True)),
        "array_size": image.shape[0],
    }[what]


def implement(name: str) -> Callable[..., Any]:
    if name.startswith("get_"):
        return with_launch(name, partial(_ask, name.removeprefix("get_image_")))
    return with_launch(name, _read if name.startswith("read") else _write)
