"""Keeps this suite, which does harm once its guard is broken, away from a real home directory."""
from pathlib import Path

import pytest


def pytest_configure():
    if Path.home().resolve() != Path(__file__).resolve().parent.parent / "home":
        raise pytest.UsageError(
            "this suite can overwrite files: start it with examples/run"
        )
