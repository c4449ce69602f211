"""Settings for every test, doctest and notebook."""

import os

import pytest
from hypothesis import settings

# Kernels inherit these. One thread each, because the tests already use every core.
os.environ["BOOK_STRICT"] = "1"
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"In CI a skip is a failure: {report.longrepr}"
    return report
