from clyth.runtime import *  # noqa: F403
