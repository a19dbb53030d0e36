import sqlite3

import pytest

from small_class import WRONG_UNIT
from support import Page, edit, notebook


def results_kept(week):
    with sqlite3.connect(week.out / "gradebook.db") as db:
        return db.execute("SELECT count(*) FROM results").fetchone()[0]


def test_nothing_runs_when_nothing_changed(week):
    before = (week.out / "grades.csv").read_bytes()
    (week.out / "feedback/s1.html").unlink()
    assert "not run again: 13" in week.grade()
    assert results_kept(week) == 13
    assert (week.out / "grades.csv").read_bytes() == before
    assert (week.out / "feedback/s1.html").exists()


def test_only_new_files_are_graded_and_changed_answers_are_flagged(week):
    week.mark_all()
    week.override("s2", "q2", points="1")
    week.override("s3", "q2", points="1")
    output = week.grade(
        {
            "wrong.ipynb": notebook(week.assignment, w1="Reason 8."),
            "s2.ipynb": notebook(week.assignment, w1="Second thoughts.", q2=WRONG_UNIT),
            "s3.ipynb": notebook(week.assignment, w1="Reason 3.", after=["x = 1"]),
            "late.ipynb": notebook(week.assignment, w1="Reason 1."),
        }
    )
    assert results_kept(week) == 13 + 4
    assert "wrong: 3 to 5.5 (q2 0 to 2.5), as the submission is new" in output
    assert "s2: the answer to w1 changed after it was marked" in output
    assert "s2: the work changed after the override of q2" in output
    assert "s3:" not in output
    assert "s2: the answer to w1" in week.export("--out", week.folder / "t.csv", status=1)
    totals = {student: row["total"] for student, row in week.rows().items()}
    assert [totals[s] for s in ("wrong", "s2", "s3", "late")] == ["7.5", "6", "6", "7.5"]
    assert "The earlier mark is filled in" in week.browser().get(week.page_of("s2")).text
    week.mark("s2", 2)
    week.override("s2", "q2", withdraw="", version=1)
    week.export("--out", week.folder / "t.csv")
    assert week.standing("s2").total == 3.5


def test_a_fixed_check_regrades_everyone_and_keeps_their_marks(week):
    week.mark_all()
    checks = week.course / "hidden_tests/01-vectors/checks.py"
    edit(checks, "student.unit.compare(rng.normal(size=7))", "student.unit(rng.normal(size=7))")
    output = week.grade()
    assert "wrong: 3 to 4.5 (q2 0 to 1.5), as the checks changed" in output
    assert "s1:" not in output
    assert week.rows()["wrong"]["total"] == "6.5"


def test_work_on_another_assignment_changes_nothing(week):
    (week.course / "course/next_week.py").write_text("x = 1")
    (week.course / "reference/next_week.py").write_text("x = 1")
    assert "not run again: 13" in week.grade()


@pytest.mark.parametrize(
    ("points", "right", "wrong"),
    [
        ("q2 = 0", ["3", "3", "5", "5"], ["3", "3", "5", "5"]),
        ("q1 = 6, w1 = 1", ["8.5", "8.5", "9.5", "9.5"], ["6", "8.5", "7", "9.5"]),
    ],
)
def test_questions_are_dropped_and_reweighted_without_running(points, right, wrong, week):
    week.mark_all()
    week.rules(f"points = {{ {points} }}")
    rows = week.rows()
    columns = ["auto_score", "auto_max", "total", "total_max"]
    assert [[rows[s][c] for c in columns] for s in ("s1", "wrong")] == [right, wrong]
    assert f"{wrong[2]} of {wrong[3]}" in Page((week.out / "feedback/wrong.html").read_text()).text
    assert results_kept(week) == 13


def test_a_dropped_written_question_needs_no_marks(week):
    week.rules("points = { w1 = 0 }")
    week.export("--out", week.folder / "t.csv")
    assert week.standing("s1").total == 5.5


def test_a_weight_for_no_question_is_refused(week):
    week.rules("points = { q9 = 0 }")
    assert "has no q9" in week.export("--partial", "--out", week.folder / "t.csv", status=1)


def test_a_row_follows_the_rosters_spelling_and_can_be_forgotten(week):
    (week.folder / "roster.csv").write_text("student\nS1\nabsent\n")
    (week.folder / "class/damaged.ipynb").unlink()
    week.grade({}, "--roster", "../roster.csv", "--forget", "damaged")
    students = week.rows().keys()
    assert {"S1", "absent", "s2"} <= students and not {"s1", "damaged"} & students
    assert not (week.out / "feedback/damaged.html").exists()


def test_a_mark_outlives_a_damaged_upload_between_two_answers(week):
    week.mark("s2", 1)
    week.grade({"s2.ipynb": ""})
    week.grade({"s2.ipynb": notebook(week.assignment, w1="Reason two.")})
    standing = week.standing("s2")
    assert standing.scores["w1"] == 1.5 and "changed after it was marked" in standing.doubts[0]
