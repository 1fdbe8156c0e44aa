from clyth import *  # noqa: F403
from clyth import runtime as runtime
