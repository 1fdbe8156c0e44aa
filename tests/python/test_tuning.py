"""`explain` and `tune`. Which choice wins is up to the machine, so no test depends on it."""

import numpy as np
import pytest

import clyth
import clyth.runtime as clrt
from clyth import _native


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


@pytest.mark.parametrize("copied", [False, True])
def test_every_trial_sees_the_original_data_and_leaves_it(copied, capsys):
    @clyth.task
    @clyth.const("step")
    def advance(state, step=1):
        counts, limit = state
        assert counts[0] == limit
        counts[0] += step
        print("ran", copied)

    counts = np.full(6, 5)
    _native.always_copy(copied)
    try:
        best = advance.tune((counts[::2], 5), step=[7])
    finally:
        _native.always_copy(False)
    out, err = capsys.readouterr()
    assert (out, counts.tolist()) == ("", [5] * 6)
    assert "ms  step=7\n" in err
    assert (best.values, best.saved) == ({"step": 7}, False)
    assert 0 < best.seconds <= best.baseline_seconds

    def after(dtype, **given):
        counts = np.zeros(1, dtype)
        advance((counts, 0), **given)
        return counts[0]

    assert [after(np.int64), after(np.int64, step=3), after(np.int32)] == [7, 3, 1]
    assert "a search chose step=7" in advance.explain(state=(counts, 5))


def test_listed_work_groups(capsys):
    @clyth.kernel
    def sizes(out):
        out[clrt.get_global_id(0)] = clrt.get_local_size(0)

    out = clyth.to_device(np.zeros(64, np.int32))
    sizes(out)  # a plan that the search outdates
    out.fill(0)
    best = sizes.tune(out, local_work_size=[1 << 30, (4,)], progress=False)
    assert best.values == {"local_work_size": (4,)}
    assert not out.get().any()
    assert not capsys.readouterr().err
    sizes(out)
    assert (out.get() == 4).all()


def test_every_listed_work_group_is_tried_and_images_are_copied(capsys):
    @clyth.kernel
    def paint(image):
        image[clrt.get_global_id(0), clrt.get_local_id(1)] = clyth.float4(1.0)

    image = clyth.to_image(np.zeros((512, 512, 4), np.float32))
    paint.tune(image, global_work_size=(512, 512), local_work_size=[(8, 8), (16, 16)])
    assert not image.get().any()
    progress = capsys.readouterr().err
    assert "ms  local_work_size=(8, 8)\n" in progress
    assert "ms  local_work_size=(16, 16)\n" in progress


def test_what_cannot_be_searched():
    @clyth.kernel
    @clyth.const("n")
    def fill(out, n):
        out[clrt.get_global_id(0)] = n

    out = np.zeros(4)
    for error, text, args, kwargs in [
        (ValueError, "no value is listed", [out], {"n": []}),
        (ValueError, "not a literal", [out], {"n": [lambda: 1]}),
        (TypeError, "both given and listed", [out, 1], {"n": [1]}),
        (ValueError, "nothing to time", [out], {"n": [1], "global_work_size": 0}),
        (IndexError, "out of bounds", [out], {"n": [1], "global_work_size": 5}),
    ]:
        with pytest.raises(error, match=text):
            fill.tune(*args, **kwargs)
    with pytest.raises(TypeError, match="missing its argument 'n'"):
        fill(out)
    assert not out.any()
