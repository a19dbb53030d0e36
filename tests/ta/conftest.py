import shutil

import pytest

import small_class
from support import gnnlab, write_files


@pytest.fixture(scope="session")
def graded_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graded")
    write_files(folder / "class", small_class.submissions(small_class.make_course(folder)))
    gnnlab("grade", "01-vectors", "../class", "--out", "../out", cwd=folder / "course")
    return folder


@pytest.fixture
def week(graded_once, tmp_path):
    """A copy of a graded class: `course`, `class` and `out`."""
    return small_class.Week(shutil.copytree(graded_once, tmp_path / "week"))
