import os
import sys

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# nbgrader runs `alembic` by name, and `make` does not activate the environment.
os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])  # noqa: PTH120

import pytest
from hypothesis import settings

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import Course, bundled
from support import gnnlab, linear_algebra_course, write_files

# These need Cora and other data that is not in the repository.
collect_ignore = [] if os.environ.get("GNNLAB_DATA", os.devnull) != os.devnull else ["outside_data"]
os.environ.setdefault("GNNLAB_DATA", os.devnull)  # so that no notebook tries a download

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
    """The bundled course, verified and released."""
    out = tmp_path_factory.mktemp("release")
    gnnlab("release", "--out", out, "--course", bundled().root)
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
        folder = item.path.parent.name
        group = folder if folder in ("course", "peers", "ta") else item.path.stem
        if group == "test_installations":
            # Large groups start first, and this slow one should not run last and alone.
            group = "test_awkward_submissions"
        shares_release = "released" in getattr(item, "fixturenames", ())
        item.add_marker(pytest.mark.xdist_group("released" if shares_release else group))
