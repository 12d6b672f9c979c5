"""What a test needs from its machine."""

import os

import pytest


def need(present, what):
    """Skip without it, except in CI, where a skip would hide that nothing was tested."""
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")
