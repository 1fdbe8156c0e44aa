import pytest

KERNELS = """\
import clyth
import clyth.runtime as clrt
from clyth import float32


@clyth.kernel
def saxpy(y, x, a):
    i = clrt.get_global_id(0)
    y[i] += a * x[i]


@clyth.kernel
def halve(values: float32[:]):
    values[clrt.get_global_id(0)] /= 2
"""

KEEP = """\
import clyth


@clyth.task
def keep(a):
    first = (0,) * a.ndim
    if a.size > 0:
        a[first] = a[first]
"""


@pytest.fixture(autouse=True)
def _sources(tmp_path):
    """kernels.py has two kernels. The one in keep.py writes to any array, and changes nothing."""
    (tmp_path / "kernels.py").write_text(KERNELS)
    (tmp_path / "keep.py").write_text(KEEP)
