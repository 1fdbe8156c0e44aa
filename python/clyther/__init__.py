"""Another name for `clyth`, so that CLyther's kernels keep their imports."""

import sys

import clyth
import clyth.runtime

sys.modules["clyther"] = clyth
sys.modules["clyther.runtime"] = clyth.runtime
