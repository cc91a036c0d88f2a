"""Seeded property tests, the tests of one notebook, and skipping one whose data is absent."""

import os
import signal

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40)
settings.load_profile("seeded")

# A background job starts with Ctrl-C ignored, which the tests of interrupts would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

NO_DATA = pytest.StashKey[str]()


def pytest_addoption(parser):
    parser.addoption("--notebook", action="append", help="only the tests that bear this name")


def pytest_collection_modifyitems(config, items):
    if names := config.getoption("notebook"):
        others = [item for item in items if not any(name in item.nodeid for name in names)]
        config.hook.pytest_deselected(items=others)
        items[:] = [item for item in items if item not in others]


def pytest_runtest_setup(item):
    if reason := item.parent.stash.get(NO_DATA, None):
        pytest.skip(reason)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    try:
        return (yield)
    except Exception:
        for output in getattr(item, "test_outputs", None) or []:
            if output.get("ename") == "DataUnavailable":
                item.parent.stash[NO_DATA] = f"{item.path.stem} was skipped. {output.evalue}"
                pytest.skip(item.parent.stash[NO_DATA])
        raise


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """On CI a missing browser or data set is a failure."""
    report = yield
    needs_resource = item.get_closest_marker("browser") or item.path.suffix == ".ipynb"
    if report.skipped and needs_resource and os.environ.get("NEURALDENSITY_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skipping is not allowed: {report.longrepr}"
    return report
