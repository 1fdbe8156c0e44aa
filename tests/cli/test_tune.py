"""`--tune`. Which choice wins is up to the machine, so only one listed value can run."""

import re

SOURCE = """\
import clyth
import clyth.runtime as clrt


@clyth.kernel
@clyth.const("step")
def count(a, step=1):
    assert step < 5
    a[clrt.get_global_id(0)] += step
"""


def test_the_winner_runs_once_and_later_processes_use_it(clythc, cache, tmp_path):
    (tmp_path / "k.py").write_text(SOURCE)
    run = ["run", "k.py", "-a", "a=zeros(3, int32)"]
    tuned = clythc(*run, "-a", "step=[9, 2]", "--tune")
    assert tuned.stdout == "a = [2, 2, 2]\n"
    assert re.match(r" +failed  step=9: AssertionError.*\n +[\d.]+ ms  step=2\n", tuned.stderr)
    winner = re.search(r"^best: (step=2.*?), at ", tuned.stderr, re.MULTILINE)[1]

    assert f"a search chose {winner}\n" in clythc(*run, "--explain").stdout
    assert clythc(*run).stdout == "a = [2, 2, 2]\n"
    assert "a search" not in clythc(*run, "--explain", "--tuning", "lanes=1").stdout
    (tmp_path / "k.py").write_text(SOURCE.replace("+=", "-="))
    assert "a search" not in clythc(*run, "--explain").stdout

    (tmp_path / "k.py").write_text(SOURCE)
    (entry,) = cache.glob("tunings-v1/*")
    entry.write_bytes(entry.read_bytes().replace(b"step=2", b"step=3"))
    assert "a search" not in clythc(*run, "--explain").stdout


def test_options_that_leave_nothing_to_search(clythc):
    for option in (["--no-optimize"], ["--tuning", "lanes=1"]):
        assert "excludes" in clythc("run", "keep.py", "--tune", *option, status=2).stderr
