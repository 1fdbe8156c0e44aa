"""Another name for `clyth`, so that CLyther's kernels keep their imports."""

import sys

import clyth
import clyth.array
import clyth.runtime

sys.modules["clyther"] = clyth
sys.modules["clyther.array"] = clyth.array
sys.modules["clyther.runtime"] = clyth.runtime
