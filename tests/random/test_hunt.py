"""A short run of the hunt. scripts/hunt makes long ones."""

import pytest

from hunt.search import report
from hunt.worker import Worker


@pytest.fixture(scope="module")
def worker(bin_folder):
    with Worker(bin_folder / "random_planner", is_quick=True) as worker:
        yield worker


def test_random_programs_agree_with_python(worker):
    seeds = list(range(16))
    verdicts = worker.examine(seeds)
    for seed, verdict in zip(seeds, verdicts, strict=True):
        assert not verdict.mismatch, report(worker, seed, verdict.mismatch, shrinks=False)
    assert sum(verdict.counts["programs compared"] for verdict in verdicts) >= 0.9 * len(seeds)
