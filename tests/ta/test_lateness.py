from datetime import datetime

import pytest

from support import Page, notebook

PARIS = 'timezone = "Europe/Paris"\nlate = { percent_per_day = 10, most_percent = 30 }'
DUE = "due = 2030-03-30T17:00:00"  # the clocks go forward that night


@pytest.mark.parametrize(
    ("rules", "time", "penalty"),
    [
        (DUE, "2030-03-30T17:00:00", 0),
        (DUE, "2030-03-30T16:00:00Z", 0),
        (DUE, "2030-03-30T16:00:01Z", 0.75),
        (DUE, "2030-03-31T17:30:00", 0.75),  # 23.5 hours
        (DUE, "2030-03-31T18:30:00", 1.5),
        (DUE, "2030-05-01T00:00:00", 2.25),
        ("due = 2030-03-30T17:00:00-05:00", "2030-03-30T22:59:00", 0),
        ("due = 2030-03-30", "2030-03-30T23:59:59", 0),
        ("due = 2030-03-30", "2030-03-31T00:00:01", 0.75),
        (f"{DUE}\nlate = {{ percent_per_day = 100, grace_minutes = 5 }}", "2030-03-30T17:05", 0),
        (f"{DUE}\nlate = {{ percent_per_day = 100, grace_minutes = 5 }}", "2030-03-30T17:06", 5.5),
        (f"{DUE}\nextensions = {{ s1 = 2030-04-02 }}", "2030-04-02T23:00:00", 0),
        (f"{DUE}\nextensions = {{ 'S1@example.org' = 2030-04-02 }}", "2030-04-03T09:00", 0.75),
        (f"{DUE}\nextensions = {{ s2 = 2030-04-02 }}", "2030-03-31T09:00:00", 0.75),
        (f"{DUE}\nsubmitted = {{ s1 = 2030-03-30T12:00:00 }}", "2030-04-09T09:00:00", 0),
        ("", "2031-01-01T00:00:00", 0),
    ],
)
def test_penalties(rules, time, penalty, week):
    week.rules(rules, PARIS)
    week.hand_in("s1", time=datetime.fromisoformat(time), ids={"email": "s1@example.org"})
    assert week.standing("s1").grade.score == 5.5 - penalty


def test_a_penalty_is_shown_and_leaves_the_raw_score_alone(week):
    week.rules(DUE, PARIS)
    week.mark("s1", 1, 2)
    week.hand_in("s1", time=datetime(2030, 3, 31, 9))
    output = week.export("--partial", "--out", week.folder / "t.csv")
    assert "s1: 0.75 off for lateness" in output and "taken as on time" in output
    assert week.rows()["s1"]["total"] == "7.5"
    assert "6.75 of 7.5" in Page((week.out / "feedback/s1.html").read_text()).text


def test_late_by_an_unknown_amount_is_never_guessed(week):
    week.rules(DUE, PARIS)
    week.hand_in("s1", late=True)
    grade = week.standing("s1").grade
    assert grade.score is None and "submitted" in grade.withheld


@pytest.mark.parametrize(
    ("rules", "top", "says"),
    [
        (DUE, "", "has no time zone"),
        (DUE, 'timezone = "Paris"', "has no time zone"),
        ('due = "01/02/2030"', PARIS, "without quotes"),
        ("extensions = { s1 = 2030-04-02 }", PARIS, "`due` is missing"),
        (f"{DUE}\nextensions = {{ s11 = 2030-04-02 }}", PARIS, "s11, who is not in the class"),
        (f"{DUE}\n[assignments.01-vector]\n{DUE}", PARIS, "01-vector, which is not there"),
    ],
)
def test_doubtful_rules_stop_the_export(rules, top, says, week):
    week.mark_all()
    week.hand_in("s1", time=datetime(2030, 3, 31, 9))
    week.rules(rules, top)
    assert says in week.export("--out", week.folder / "t.csv", status=1)
    assert not (week.folder / "t.csv").exists()


def test_a_repaired_file_keeps_the_time_of_the_damaged_one(week):
    week.rules(DUE, PARIS)
    week.hand_in("damaged", time=datetime(2030, 3, 31, 9))
    week.grade({"damaged.ipynb": notebook(week.assignment)})
    assert week.standing("damaged").grade.score == 5.5 - 0.75
