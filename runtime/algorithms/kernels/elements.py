"""Work on each element by itself."""

from typing import Any

import clyth
import clyth.runtime as clrt


def element(operands: Any, *index: int) -> Any:
    return operands[0][index]


@clyth.kernel(fp="exact")
@clyth.const("rank")
def for_each(source: Any, rank: int) -> None:
    step, operands = source
    step(operands, *[clrt.get_global_id(axis) for axis in range(rank)])
