"""The workloads in other tools.

A peer's module has a function for each workload that the tool expresses naturally. It takes the
arguments of the kernel in kernels.py, as NumPy arrays on a CPU and CuPy arrays on a GPU, and yields
ways to launch it, of which the fastest counts. A launch fills the first argument, or returns an
array in its place.
"""

from dataclasses import dataclass
from importlib.util import find_spec


@dataclass(frozen=True)
class Peer:
    name: str
    module: str
    gpu: bool
    needs: tuple[str, ...]

    def missing(self) -> list[str]:
        return [package for package in self.needs if find_spec(package) is None]


# On a GPU, CuPy makes the data, the expected outputs and the events for all of them.
PEERS = (
    Peer("Numba", "peers.numba_cpu", False, ("numba",)),
    Peer("Warp", "peers.warp_cpu", False, ("warp",)),
    Peer("Numba CUDA", "peers.numba_gpu", True, ("numba", "cupy")),
    Peer("CuPy", "peers.cupy_gpu", True, ("cupy",)),
    Peer("Triton", "peers.triton_gpu", True, ("triton", "torch", "cupy")),
)
