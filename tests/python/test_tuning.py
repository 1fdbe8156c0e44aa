"""`explain` and `tune`. Which choice wins is up to the machine, so no test depends on it."""

import numpy as np

import clyth
import clyth.runtime as clrt


@clyth.kernel
def gather(out, table, where):
    i = clrt.get_global_id(0)
    out[i] = table[where[i]]


def test_explain_names_the_line_and_runs_nothing():
    out = np.zeros(8)
    text = gather.explain(out, clyth.to_device(np.ones(8)), where=np.arange(8))
    line = gather.function.__code__.co_firstlineno + 3
    assert f"{__file__}:{line}: out[i] = table[where[i]]\n  checked  IndexError" in text
    assert "a value read from 'where'" in text
    assert not out.any()
