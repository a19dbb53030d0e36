import os
import sys

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
# nbgrader runs `alembic` by name, and `make` does not activate the environment.
os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])  # noqa: PTH120

import pytest
from hypothesis import settings

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import Course, bundled
from gnnlab.workflows.release import release
from support import ASSIGNMENTS, gnnlab, linear_algebra_course, write_files

# These need Cora and other data that is not in the repository.
collect_ignore = [] if os.environ.get("GNNLAB_DATA", os.devnull) != os.devnull else ["outside_data"]
os.environ.setdefault("GNNLAB_DATA", os.devnull)  # so that no notebook tries a download

GROUPS = {
    "test_installations": "test_awkward_submissions",
    "test_cluster": "test_promises",
    "test_faults": "test_promises",
}

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def small_course(tmp_path):
    """A one-question course on another subject, free to be edited."""
    return linear_algebra_course(tmp_path / "algebra")


@pytest.fixture
def vectors(small_course):
    return Assignment(Course(small_course), "01-vectors")


@pytest.fixture
def grade(small_course, tmp_path):
    """Adds files to a class, and grades it into `out`."""

    def grade(files, *options, folder="class", **how):
        write_files(tmp_path / folder, files)
        arguments = ["01-vectors", tmp_path / folder, "--out", tmp_path / "out", *options]
        return gnnlab("grade", *arguments, cwd=small_course, **how)

    return grade


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """The bundled course's released files. test_authoring.py verifies each assignment."""
    out = tmp_path_factory.mktemp("release")
    for name in ASSIGNMENTS:
        release(Assignment(bundled(), name), out)
    return out


def failing_in_ci(report):
    """CI has everything that the tests need but a GPU, so there a skip is a failure."""
    if report.skipped and os.environ.get("CI") and "test_cuda.py" not in report.nodeid:
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr[-1]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return failing_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return failing_in_ci((yield))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a slow fixture or import go to the same process."""
    for item in items:
        folder, stem = item.path.parent.name, item.path.stem
        # Large groups start first, so slow files with few tests join one that has many.
        group = GROUPS.get(stem) or (folder if folder in ("course", "peers", "ta") else stem)
        if "released" in getattr(item, "fixturenames", ()):
            group = "released"
        if group != "test_authoring":  # whose tests share nothing, and fill the gaps at the end
            item.add_marker(pytest.mark.xdist_group(group))
