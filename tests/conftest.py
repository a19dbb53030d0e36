import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import Course, bundled
from support import gnnlab, linear_algebra_course

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def small_course(tmp_path):
    """A one-question course on another subject, free to be edited."""
    return linear_algebra_course(tmp_path / "algebra")


@pytest.fixture
def vectors(small_course):
    return Assignment(Course(small_course), "01-vectors")


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """The bundled course, verified and released."""
    out = tmp_path_factory.mktemp("release")
    gnnlab("release", "--out", out, "--course", bundled().root)
    return out


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI has everything that the tests need, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr[-1]}"
    return report
