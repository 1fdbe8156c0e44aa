from clyth import *  # noqa: F403
from clyth import array as array
from clyth import runtime as runtime
