"""What some tests need from outside: skipped with the reason, or failed where all must be there."""

import os
import shutil

import pytest


def lacking(what):
    if os.environ.get("SQUASHAGE_TEST_EVERYTHING"):
        pytest.fail(f"{what}, and SQUASHAGE_TEST_EVERYTHING is set")
    pytest.skip(what)


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or lacking(f"{names[0]} is not on the PATH")
