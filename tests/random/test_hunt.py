"""A short run of the hunt, and proof that it bites. scripts/hunt makes long runs."""

from collections import Counter

import pytest

from hunt.choices import Choices
from hunt.compiler import FORMS
from hunt.programs import make_case
from hunt.report import report
from hunt.shrink import shrink
from hunt.worker import Worker
from plants import PLANTS, a_loop_misses_its_last_iteration


@pytest.fixture(scope="module")
def quick_worker(bin_folder):
    with Worker(bin_folder / "random_planner", is_quick=True) as worker:
        yield worker


def assert_agreement(worker, seeds):
    verdicts = worker.examine(list(seeds))
    for seed, verdict in zip(seeds, verdicts, strict=True):
        assert not verdict.mismatch, report(worker, seed, verdict.mismatch, shrinks=False)
    counts = sum((verdict.counts for verdict in verdicts), Counter())
    assert counts["programs compared"] >= 0.8 * len(seeds)
    assert all(counts[f"launches, {form}"] for form in FORMS)
    assert counts["launches that raise"]


def test_many_programs_agree_with_python(quick_worker):
    quick_worker.plant = None
    assert_agreement(quick_worker, range(0, 324, 9))


def test_every_variant_agrees_under_the_drivers_optimizer(bin_folder):
    with Worker(bin_folder / "random_planner", is_quick=False) as worker:
        assert_agreement(worker, range(1, 6))


def catch(worker, plant):
    worker.plant = plant
    for first in range(0, 400, 10):
        seeds = list(range(first, first + 10))
        for seed, verdict in zip(seeds, worker.examine(seeds, ["general"]), strict=True):
            if verdict.mismatch:
                return seed, verdict.mismatch
    pytest.fail("no program noticed")


@pytest.mark.parametrize("plant", PLANTS)
def test_a_planted_miscompile_is_caught(quick_worker, plant):
    _, mismatch = catch(quick_worker, plant)
    assert mismatch.kind in ("value", "exception"), mismatch.detail


def test_a_mismatch_shrinks(quick_worker):
    seed, mismatch = catch(quick_worker, a_loop_misses_its_last_iteration)
    case, found = shrink(quick_worker, seed, mismatch)
    kernel = case.source.partition("def program")[2]
    assert found.kind == mismatch.kind
    assert len(case.source) < len(make_case(Choices(seed), seed).source)
    assert "for k" in kernel
    assert kernel.count("\n") <= 10, kernel
