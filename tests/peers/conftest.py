import os

import pytest

import mixed_class
from gnnlab.peers import otter_engine
from support import gnnlab, grades, run, write_files


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    """A course of one assignment, its release, a mixed class and that class's local grades."""
    folder = tmp_path_factory.mktemp("peers")
    assignment = mixed_class.make_course(folder / "course")
    gnnlab("release", "--out", folder / "release", cwd=folder / "course")
    write_files(folder / "class", mixed_class.submissions(assignment))
    gnnlab("grade", assignment.name, "../class", "--out", "../local", cwd=folder / "course")
    return folder


@pytest.fixture(scope="session")
def expected(world):
    rows = grades(world / "local")
    return {s: mixed_class.points(row) for s, row in rows.items() if row["status"] == "graded"}


@pytest.fixture(scope="session")
def base_image():
    if missing := otter_engine.missing_parts():
        pytest.skip(f"to run the container tests, {' and '.join(missing)}")
    return os.environ.get("GNNLAB_TEST_IMAGE", otter_engine.DEFAULT_IMAGE)


@pytest.fixture(scope="session")
def otter_output(world, base_image):
    """Where stock `otter grade` wrote. It leaves the image otter-grade:gnnlab-test behind."""
    out = world / "otter"
    out.mkdir()
    zip_file = world / "release" / mixed_class.NAME / "autograder.zip"
    options = ["--image", base_image, "--no-network", "--containers", 2, "--summaries"]
    otter = [mixed_class.program("otter"), "grade", "-n", "gnnlab-test", "-a", zip_file]
    run(*otter, "-o", out, *options, world / "class")
    return out
