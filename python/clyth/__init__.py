"""Python functions as OpenCL kernels.

    @clyth.kernel
    def saxpy(y, x, a):
        i = clyth.runtime.get_global_id(0)
        y[i] += a * x[i]

    saxpy(y, x, 2.0)

Importing this loads nothing else: each name is imported when it is first used.
"""

import sys

_HOMES = {
    "clyth._errors": "CompileError DeviceError DeviceMemoryError KernelWarning RaceError",
    "clyth._kernel": "Kernel kernel task device const bind"
    " global_work_size local_work_size global_work_offset",
    "clyth._images": "Image to_image "
    + " ".join(
        f"{prefix}image{form}"
        for prefix in ("", "i", "u")
        for form in ("1d", "2d", "3d", "1d_array", "2d_array", "1d_buffer")
    ),
    "clyth._memory": "DeviceArray Shared buffer shared to_device",
    "clyth._native": "Event Queue __version__ current_queue device_names finish"
    " pooled_bytes release_pool",
    "clyth._devices": "on",
    "clyth._foreign": "use_queue wrap",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}


def _load(name: str) -> object:
    try:
        __import__(name)
    except ImportError as error:
        if "libOpenCL" in str(error):
            error.add_note(
                "clyth needs OpenCL's loader, even to emulate:"
                " `sudo apt install ocl-icd-libopencl1` on Debian and Ubuntu."
            )
        raise
    return sys.modules[name]


def __getattr__(name: str) -> object:
    value: object = None
    if name in _HOME_OF:
        value = getattr(_load(_HOME_OF[name]), name)
    elif name in ("array", "runtime"):
        value = _load(f"clyth.{name}")
    elif name == "__all__" or not name.startswith("_"):
        types = vars(_load("clyth._types"))["NAMES"]
        public = [name for name in (*_HOME_OF, *types) if not name.startswith("_")]
        value = public if name == "__all__" else types.get(name)
    if value is None:
        raise AttributeError(f"module 'clyth' has no attribute '{name}'")
    globals()[name] = value
    return value


def __dir__() -> list[str]:
    return [*sys.modules[__name__].__all__, "__version__", "array", "runtime"]
