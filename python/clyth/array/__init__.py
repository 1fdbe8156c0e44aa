"""Arrays on the device, with NumPy's results and the array API standard's names.

import clyth.array as ca

x, y = ca.asarray(xs), ca.asarray(ys)
float(ca.sum((x - y) ** 2))  # one pass over memory
"""

# ruff: noqa: F403
from typing import TYPE_CHECKING as _TYPE_CHECKING

from clyth._memory import DeviceArray as DeviceArray
from clyth.array import _functions, _inspection
from clyth.array._creation import *
from clyth.array._elementwise import *
from clyth.array._folds import *
from clyth.array._indexing import *
from clyth.array._joining import *
from clyth.array._linalg import *
from clyth.array._reductions import *
from clyth.array._selection import *
from clyth.array._sorting import *
from clyth.array._ufunc import *
from clyth.array._views import *

__array_api_version__ = "2024.12"
__array_namespace_info__ = _inspection.NamespaceInfo

if _TYPE_CHECKING:
    from typing import Any

    def __getattr__(name: str) -> Any: ...

else:
    globals().update(_functions.NAMES)
    __all__ = sorted(name for name in globals() if not name.startswith("_"))
