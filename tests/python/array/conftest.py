"""Seeded Hypothesis runs. CLYTH_EXAMPLES=1000 makes them long, and random."""

import os

from hypothesis import HealthCheck, settings

settings.register_profile(
    "clyth",
    max_examples=int(os.environ.get("CLYTH_EXAMPLES", 30)),
    derandomize="CLYTH_EXAMPLES" not in os.environ,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("clyth")
