"""However a free kernel's indices are laid on the hardware, each runs once and guards hold."""

import numpy as np
import pytest

GUARDED = """
@clyth.kernel
def program(out, low, high):
    i, j = clrt.grid(2)
    rows, cols = out.shape
    if i >= rows or j < low or (i == 3 and j == 4):
        return
    if not j > high and low - 1 < i <= rows - 2 and cols > j and (i + j) % 5:
        out[i, j] += 100 * i + j
"""


@pytest.mark.parametrize(
    ("low", "high", "offset"),
    [
        (1, 200, (0, 0)),
        (2, 7, (3, 1)),
        (9, 2, (0, 0)),
        (0, 2**63 - 1, (0, 0)),
        (-(2**40), 5, (0, 0)),
    ],
)
def test_guards_on_ids(device, low, high, offset):
    device.agree(GUARDED, np.zeros((37, 150), np.int32), low, high, size=(40, 160), offset=offset)


def test_a_group_fails_together_after_some_have_left_a_block(device):
    text = """
    @clyth.kernel
    def program(out, where, rounds):
        i = clrt.get_global_id(0)
        for k in range(rounds):
            if rounds > 1:
                clrt.barrier()
                if i % 2:
                    continue
            out[where[i]] += k  # here
    """
    out, where = np.zeros(8, np.int32), np.arange(8)
    where[6] = 8
    assert "index 8 " in device.fails(text, out, where, 3, size=8, local=8)
