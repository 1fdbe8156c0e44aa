"""Where the repository is, and the build under test."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CLYTH_BUILD_DIR", ROOT / "build-test")).resolve()
