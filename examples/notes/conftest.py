"""Keeps this suite, which does harm on purpose, away from a real home directory."""
from pathlib import Path

import pytest


def pytest_configure():
    if Path.home().resolve() != Path(__file__).resolve().parent.parent / "home":
        raise pytest.UsageError(
            "this suite overwrites files on purpose: start it with examples/run"
        )
