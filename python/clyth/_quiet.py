"""Asking Python or NumPy something with its warnings off, from any thread."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

_lock = threading.RLock()


@contextmanager
def quietly() -> Iterator[None]:
    """One thread at a time. Two could leave the warnings off for good, and in Python 3.11 two that
    parse at once can raise SystemError. The block must not call the compiler, which has a lock too.
    """
    with _lock, warnings.catch_warnings(action="ignore"):
        yield
