"""Stock nbgrader, from generate_assignment to export."""

import csv
import shutil
from urllib.request import urlopen

import nbformat
import pytest
from nbgrader.api import Gradebook

from gnnlab.intake.notebooks import read_notebook
from mixed_class import FOUND_NOTHING, NAME, QUESTIONS, assert_nothing_learnt, program
from support import Page, jupyterlab, run, write_files

NOTEBOOK = f"{NAME}/{NAME}.ipynb"


@pytest.fixture(scope="module")
def course(world):
    """After the whole workflow. One student uses the exchange; the rest are put in submitted/."""
    course, home = world / "release/nbgrader", world / "student-home"
    (world / "exchange").mkdir()
    exchange = f'c.Exchange.root = "{world}/exchange"\nc.Exchange.cache = "{world}/cache"\n'
    with (course / "nbgrader_config.py").open("a") as config:
        config.write(exchange)
    write_files(home, {"nbgrader_config.py": exchange + 'c.CourseDirectory.course_id = "gnnlab"'})

    nbgrader(course, "generate_assignment", NAME)
    nbgrader(course, "release_assignment", NAME)
    nbgrader(home, "fetch_assignment", NAME)
    shutil.copytree(home / NAME, world / "fetched")
    solved = nbformat.read(home / NOTEBOOK, 4)
    answer = next(cell for cell in solved.cells if cell.source.startswith("# Answer to q3"))
    answer.source = "def gcn_layer(A_hat, H, W, b):\n    return (A_hat @ H @ W + b).clip(0)"
    nbformat.write(solved, home / NOTEBOOK)
    nbgrader(home, "submit", NAME)
    nbgrader(course, "collect", NAME)
    for path in (world / "class").iterdir():
        write_files(course / "submitted" / path.stem, {NOTEBOOK: path.read_bytes()})
    assert "it is cut short" in nbgrader(course, "autograde", NAME, status=1)
    nbgrader(course, "generate_feedback", NAME)
    nbgrader(course, "export")
    return course


def nbgrader(folder, *arguments, **options):
    return run(program("nbgrader"), *arguments, cwd=folder, **options)


@pytest.fixture
def gradebook(course):
    with Gradebook(f"sqlite:///{course}/gradebook.db", "gnnlab") as gradebook:
        yield gradebook


def points(gradebook, student):
    return [gradebook.find_grade(id, NAME, NAME, student).auto_score for id in QUESTIONS]


def test_students_fetch_the_handout_and_nothing_more(course, world):
    handout = world / "release" / NAME / "student"
    assert sorted(p.name for p in (world / "fetched").iterdir()) == [f"{NAME}.ipynb", f"{NAME}.pyz"]
    fetched = (world / "fetched" / f"{NAME}.ipynb").read_bytes()
    assert read_notebook(fetched) == read_notebook((handout / f"{NAME}.ipynb").read_bytes())
    assert b"gnnlab_stub" not in fetched


def test_autograde_gives_the_same_points(gradebook, expected):
    assert {student: points(gradebook, student) for student in expected} == expected
    [submitter] = {student.id for student in gradebook.students} - {*expected, "truncated"}
    assert points(gradebook, submitter) == [0, 0, expected["right"][2], 0, 0, 0, 0, 0]


def test_written_answers_wait_in_the_formgrader(course, gradebook, tmp_path):
    assert gradebook.find_grade("w1", NAME, NAME, "bom").needs_manual_grade
    assert gradebook.find_grade("w1", NAME, NAME, "blank").auto_score == 0
    submission = gradebook.find_submission_notebook(NAME, NAME, "warning").id
    with (
        jupyterlab(course, HOME=str(tmp_path)) as address,
        urlopen(f"{address}/formgrader/submissions/{submission}/?token=test") as response,
    ):
        html = response.read().decode()
    assert "onerror=alert(1)" in Page(html).text and "onerror" not in Page(html).attributes
    assert 'id="w1"' in html  # the box for its mark


def test_feedback_explains_and_reveals_nothing(course):
    def page(student):
        return (course / "feedback" / student / NAME / f"{NAME}.html").read_text()

    assert "Hint:" in page("mistaken") and "timed out" in page("looping")
    assert "LEAKFalse" in page("leaking") and FOUND_NOTHING in page("snooping")
    assert_nothing_learnt(page("leaking") + page("snooping"))
    assert "onerror" not in Page(page("warning")).attributes
    assert 'href="javascript' not in page("warning")


def test_export_has_the_scores_and_no_zero_for_an_unreadable_file(course, expected):
    with (course / "grades.csv").open() as table:
        scores = {row["student_id"]: row["score"] for row in csv.DictReader(table)}
    assert {s: float(scores[s]) for s in expected} == {s: sum(p) for s, p in expected.items()}
    assert scores["truncated"] == ""


def test_validate_passes_the_source_and_fails_the_blank(course, world):
    assert "Success" in nbgrader(course, "validate", f"source/{NOTEBOOK}")
    assert "not started" in nbgrader(world / "fetched", "validate", f"{NAME}.ipynb")


def test_other_assignments_in_the_course_are_graded_as_usual(course, gradebook):
    marks = {"schema_version": 3, "grade": True, "solution": False, "locked": True, "points": 2}
    test = nbformat.v4.new_code_cell("1.5", metadata={"nbgrader": marks | {"grade_id": "t"}})
    kernel = {"kernelspec": {"name": "python3", "display_name": "3", "language": "python"}}
    plain = nbformat.writes(nbformat.v4.new_notebook(cells=[test], metadata=kernel))
    write_files(course, {"source/plain/p.ipynb": plain, "submitted/right/plain/p.ipynb": plain})
    nbgrader(course, "generate_assignment", "plain")
    nbgrader(course, "autograde", "plain")
    assert gradebook.find_grade("t", "p", "plain", "right").auto_score == 1.5
