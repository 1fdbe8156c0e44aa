"""Runs kernels in CPython.

`launch` steps through the work-items, over the arrays of `memory`, which report to `races`. What
runs is the user's function, which `versions` compiles again at its own file and lines after
`rewrite` has sent its operators to `arithmetic` and its calls to `library`. `classes` does the same
for the methods that Python calls by itself. Python cannot see the paths that it does not take, so
`inference` works out beforehand what types meet where: it keeps `outlines` along `paths`, and takes
them through `protocols`, `models` and `transfer`.
`catalog` lists `clyth.runtime`, whose functions are in `opencl` and `work_items`.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from clyth._kernel import Kernel


def emulate(kernel: "Kernel", args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    """Makes a call whose arrays are all NumPy's."""
    # Imported late, since every user of clyth.runtime imports this package.
    from clyth._emulator import launch

    launch.run(kernel, kernel._prepare(args, kwargs))
