"""Stock `otter grade` and `otter run`, and `gnnlab grade --engine otter`."""

import csv
import json
import pickle
import pickletools
import sys
import zipfile

import pytest
from otter.api import grade_submission

from gnnlab.authoring.packing import as_zip
from gnnlab.grading.gradebook import Gradebook
from gnnlab.peers.otter_results import from_otter
from mixed_class import FOUND_NOTHING, NAME, QUESTIONS, assert_nothing_learnt, points, program
from support import GNNLAB, gnnlab, grades, run, write_files

# Runs a command as on a kernel without Landlock.
WITHOUT_LANDLOCK = [
    sys.executable,
    "-c",
    "import errno, os, sys, seccompy; rules = seccompy.Filter(); "
    "rules.errno('landlock_create_ruleset', errno.ENOSYS); rules.load(); "
    "os.execv(sys.argv[1], sys.argv[1:])",
]


@pytest.fixture(scope="module")
def zip_file(world):
    return world / "release" / NAME / "autograder.zip"


def test_the_class_is_as_mixed_as_it_is_meant_to_be(expected):
    full = expected["right"]
    for student in ["alternative", "exiting", "bom", "duplicated", "warning"]:
        assert expected[student] == full
    for student in ["looping", "snooping", "leaking"]:
        assert expected[student] == [0, *full[1:]]
    assert all(got < most for got, most in zip(expected["mistaken"], full, strict=True))
    assert any(expected["mistaken"]) and not any(expected["blank"])


def test_otter_grade_gives_the_same_points(otter_output, expected):
    with (otter_output / "final_grades.csv").open() as table:
        rows = {row["file"].removesuffix(".ipynb"): row for row in csv.DictReader(table)}
    assert {student: points(rows[student]) for student in expected} == expected
    assert points(rows["points-per-question"]) == expected["right"]
    assert rows["truncated"]["grading_status"].startswith("unreadable: ")
    summaries = "".join(path.read_text() for path in otter_output.glob("grading-summaries/*"))
    assert "LEAKFalse" in summaries
    assert_nothing_learnt(summaries)


def test_the_otter_engine_writes_the_same_files(world, base_image, tmp_path):
    options = ["--out", tmp_path, "--engine", "otter", "--image", base_image]
    gnnlab("grade", NAME, "../class", *options, cwd=world / "course")
    assert (tmp_path / "grades.csv").read_bytes() == (world / "local/grades.csv").read_bytes()
    for name in ["feedback/looping.html", "feedback/warning.html", "feedback/truncated.html"]:
        assert (tmp_path / name).read_text() == (world / "local" / name).read_text()
    snooping = (tmp_path / "feedback/snooping.html").read_text()
    assert FOUND_NOTHING in snooping
    assert_nothing_learnt(snooping)


def test_containers_take_over_when_the_probe_fails(world, base_image, tmp_path):
    grade = [*WITHOUT_LANDLOCK, GNNLAB, "grade", NAME, "../class/right.ipynb", "--out", tmp_path]
    output = run(*grade, "--image", base_image, cwd=world / "course")
    assert "cannot be confined here" in output and "Grading in otter's containers" in output
    assert grades(tmp_path)["right"] == grades(world / "local")["right"]


def test_with_neither_landlock_nor_docker_nothing_is_graded(world, tmp_path):
    grade = [*WITHOUT_LANDLOCK, GNNLAB, "grade", NAME, "../class/right.ipynb", "--out", tmp_path]
    output = run(*grade, cwd=world / "course", env={"PATH": str(tmp_path)}, status=1)
    assert "cannot be confined here" in output and "install and start Docker" in output
    with Gradebook(tmp_path) as gradebook:
        assert not gradebook.entries()


@pytest.mark.parametrize(
    "student",
    "right alternative mistaken blank looping exiting duplicated warning snooping leaking".split(),
)
def test_otter_run_gives_the_same_points(student, world, zip_file, expected):
    results = grade_submission(str(world / f"class/{student}.ipynb"), str(zip_file), quiet=True)
    assert [results.get_score(id) for id in QUESTIONS] == expected[student]
    output = "".join(from_otter(results).remarks)
    assert (FOUND_NOTHING in output) == (student == "snooping")
    assert_nothing_learnt(results.summary() + output)
    results.notebook = None
    names = {value for _, value, _ in pickletools.genops(pickle.dumps(results))}
    assert not any(isinstance(name, str) and name.startswith("gnnlab.") for name in names)


def test_otter_run_loads_nothing_that_came_with_the_notebook(world, zip_file, expected, tmp_path):
    planted = f"open({str(tmp_path / 'ran')!r}, 'w')".encode()
    log = b"cos\nmkdir\n(S'" + bytes(tmp_path / "ran") + b"'\ntR."
    files = {"work.ipynb": (world / "class/right.ipynb").read_bytes(), ".OTTER_LOG": log}
    files |= dict.fromkeys(["ipykernel_launcher.py", "otter/__init__.py", "tests/q1.py"], planted)
    write_files(tmp_path, {"work.zip": as_zip(files)})
    run(program("otter"), "run", "-a", zip_file, "-o", tmp_path, tmp_path / "work.zip")
    tests = json.loads((tmp_path / "results.json").read_text())["tests"]
    assert [test["score"] for test in tests if "score" in test] == expected["right"]
    assert not (tmp_path / "ran").exists()


def test_otter_run_gives_no_score_to_what_it_cannot_grade(zip_file, tmp_path):
    other = {"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    write_files(tmp_path, {"a.ipynb": json.dumps(other)})
    output = run(program("otter"), "run", "-a", zip_file, "a.ipynb", cwd=tmp_path, status=1)
    assert "unreadable" in output and not (tmp_path / "results.json").exists()


def test_the_zip_has_one_test_file_a_question_and_exact_pins(zip_file):
    with zipfile.ZipFile(zip_file) as archive:
        tests = [name for name in archive.namelist() if name.startswith("tests/q")]
        assert tests == [f"tests/{id}.py" for id in QUESTIONS]
        for source in map(archive.read, tests):
            assert b"hidden=True" in source and b"hidden=False" in source and source.isascii()
        assert all("==" in line for line in archive.read("requirements.txt").decode().split())
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
