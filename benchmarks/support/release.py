"""Release 2210310, for a benchmark to run beside today's code."""

import os
import subprocess
import sys
from pathlib import Path

COMMIT = "2210310"
_CHECKOUT = Path(__file__).resolve().parents[2]
_FOLDER = _CHECKOUT / "outputs" / f"release_{COMMIT}"


def release_environment() -> dict[str, str]:
    """Variables under which `python -P` imports the release, which is installed on first use."""
    if not _FOLDER.exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", _FOLDER]
        subprocess.run([*pip, f"git+{_CHECKOUT.as_uri()}@{COMMIT}"], check=True)
    return os.environ | {"PYTHONPATH": str(_FOLDER)}
