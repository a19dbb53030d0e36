"""`gnnlab grade`, on a course that has nothing to do with graphs."""

import sqlite3

import pytest

from gnnlab.grading.database import sole_use
from support import Page, edit, grades, notebook, write_files

SQUARED = "def length(x):\n    return sum(x**2)"


def text_of(tmp_path, name):
    return Page((tmp_path / "out" / name).read_text()).text


def test_a_class_gets_its_table_pages_and_summary(grade, vectors, tmp_path):
    roster = write_files(tmp_path, {"r.csv": "student,name\nAda,Invented Ada\ndee,Invented Dee\n"})
    files = {
        "ada.ipynb": notebook(vectors),
        "bo.ipynb": notebook(vectors, q1=SQUARED),
        "cy.ipynb": "",
    }
    output = grade(files, "--roster", roster / "r.csv")
    assert (tmp_path / "out/grades.csv").read_text() == (
        "student,name,status,auto_score,auto_max,total,total_max,q1,q2,w1\n"
        "Ada,Invented Ada,graded,5.5,5.5,,7.5,3,2.5,\n"
        "bo,,graded,0,5.5,,7.5,0,0,\n"
        "cy,,unreadable,,5.5,,7.5,,,\n"
        "dee,Invented Dee,missing,,5.5,,7.5,,,\n"
    )
    assert "Using the course in" in output and "2 graded, 1 unreadable, 1 missing" in output
    assert "cy: unreadable: cy.ipynb: it is empty" in output
    feedback = text_of(tmp_path, "feedback/bo.html")
    assert "The root is missing." in feedback and "builds on q1" in feedback
    report = text_of(tmp_path, "index.html")
    assert "The root is missing." in report and "50%" in report


def test_the_total_is_filled_when_nothing_waits_for_a_mark(grade, vectors, tmp_path):
    files = {"ada.ipynb": notebook(vectors)}
    (vectors.hidden_folder / "rubrics.toml").unlink()
    grade(files)
    assert grades(tmp_path / "out")["ada"]["total"] == "5.5"


def test_a_second_run_adds_to_the_class_and_keeps_the_history(grade, vectors, tmp_path):
    grade({"ada.ipynb": notebook(vectors), "bo.ipynb": notebook(vectors, q1=SQUARED)})
    roster = write_files(tmp_path, {"r.csv": "student\nada\nbo\n"}) / "r.csv"
    edit(vectors.hidden_folder / "checks.py", "size=9", "size=10")
    output = grade({"bo.ipynb": notebook(vectors)}, "--roster", roster, folder="late")
    assert [row["auto_score"] for row in grades(tmp_path / "out").values()] == ["5.5", "5.5"]
    assert "ada: graded by an earlier version of the checks" in output
    with sqlite3.connect(tmp_path / "out/gradebook.db") as db:
        assert db.execute("SELECT count(DISTINCT checks_hash) FROM runs").fetchone() == (2,)
        assert db.execute("SELECT count(*) FROM results WHERE student = 'bo'").fetchone() == (2,)


def test_a_fault_in_a_check_is_never_a_zero(grade, vectors, tmp_path):
    fragile = "student.unit(rng.normal(size=7))[6]"
    edit(vectors.hidden_folder / "checks.py", "student.unit.compare(rng.normal(size=7))", fragile)
    files = {"ada.ipynb": notebook(vectors), "bo.ipynb": notebook(vectors, q2="unit = len")}
    assert "TypeError" in grade(files, status=1)
    rows = grades(tmp_path / "out")
    assert (rows["bo"]["status"], rows["bo"]["auto_score"]) == ("grader_error", "")
    assert rows["ada"]["auto_score"] == "5.5"
    assert "TypeError" not in text_of(tmp_path, "feedback/bo.html")


def test_a_check_that_fails_the_reference_stops_the_batch(grade, vectors):
    edit(vectors.hidden_folder / "checks.py", "student.unit.compare(", "assert not len(")
    assert "long_units of q2 fails the reference" in grade({"a.ipynb": notebook(vectors)}, status=1)


def test_asserts_are_never_optimised_away(grade, vectors):
    assert "-O" in grade({"a.ipynb": notebook(vectors)}, status=1, env={"PYTHONOPTIMIZE": "1"})


def test_points_lost_to_a_missing_library_are_brought_to_the_ta(grade, vectors):
    answer = "import absent\ndef unit(x):\n    return absent.unit(x)"
    assert "for want of a module" in grade({"a.ipynb": notebook(vectors, q2=answer)})


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ("PRAGMA user_version = 99", "newer gnnlab"),
        ("PRAGMA application_id = 1", "not a gnnlab gradebook"),
        ("UPDATE runs SET assignment = '02-other'", "holds the grades of 02-other"),
    ],
)
def test_a_gradebook_that_is_not_ours_to_write_is_left_alone(
    change, says, grade, vectors, tmp_path
):
    grade({"a.ipynb": notebook(vectors)})
    db = sqlite3.connect(tmp_path / "out/gradebook.db", isolation_level=None)
    db.execute(change)
    db.close()
    before = (tmp_path / "out/gradebook.db").read_bytes()
    assert says in grade({}, status=1)
    assert (tmp_path / "out/gradebook.db").read_bytes() == before


def test_two_graders_cannot_share_a_folder(grade, vectors, tmp_path):
    grade({"a.ipynb": notebook(vectors)})
    with sole_use(tmp_path / "out"):
        assert "another gnnlab is grading" in grade({}, status=1)
