"""From each system's download to its import file, through the commands."""

import csv
import shutil
import zipfile
from dataclasses import replace
from datetime import timedelta

import pytest

import lms_samples
from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import Course
from gnnlab.workflows.release import release
from small_class import WRONG_UNIT
from support import Page, gnnlab, grades, notebook, run, write_files

NAME = "01-vectors"
RULES = 'timezone = "UTC"\nlate = { percent_per_day = 10 }'


@pytest.mark.parametrize("system", lms_samples.SYSTEMS)
def test_from_a_download_to_an_import_file(system, week):
    right, wrong, late, damaged, absent = enrolled = lms_samples.people(5)
    late = enrolled[2] = replace(late, time=late.time + timedelta(days=2), late=True)
    solved = notebook(week.assignment, w1="Reason 1.")
    work = {right: solved, wrong: notebook(week.assignment, w1="No.", q2=WRONG_UNIT)}
    work |= {late: solved, damaged: b"{"}
    download = lms_samples.download(system, work, week.folder / "download.zip", NAME)
    book = lms_samples.gradebook(system, enrolled, week.folder / "book.csv", NAME, 7.5)
    # Canvas says only that it is late.
    told = f"submitted = {{ {late.ids['username']} = 2024-03-03T09:00:00 }}" * (system == "Canvas")
    week.rules(f"due = 2024-03-01\n{told}", RULES)
    shutil.rmtree(week.out)
    grade = ["grade", NAME, download, "--roster", book, "--out", week.out]

    if system == "Canvas":
        matching = gnnlab(*grade, "--dry-run", cwd=week.course)
        assert f"{right.student(system)} (" in matching and f"_{right.student(system)}_" in matching
        assert "missing" in matching and not week.out.exists()
    assert "3 graded, 1 unreadable, 1 missing" in gnnlab(*grade, cwd=week.course)
    upload = ["--into", book, "--out", week.folder / "upload.csv"]
    assert "written answers unmarked: 3" in week.export(*upload, status=1)
    assert not (week.folder / "upload.csv").exists()
    week.mark(right.student(system), 1, 2)
    week.mark(wrong.student(system), 2)
    output = week.export(*upload)

    found = lms_samples.filled(system, (week.folder / "upload.csv").read_bytes(), enrolled, NAME)
    cells = [found[person] for person in (right, wrong, late, damaged, absent)]
    assert [float(cell) if cell else None for cell in cells] == [7.5, 3.5, 6, None, None]
    assert "unreadable" in output and "missing" in output
    if system in ("Canvas", "Moodle"):
        week.export("--feedback", week.folder / "feedback.zip")
        with zipfile.ZipFile(week.folder / "feedback.zip") as archive:
            [page] = [name for name in archive.namelist() if f"_{wrong.student(system)}_" in name]
            assert "3.5 of 7.5" in Page(archive.read(page).decode()).text


def test_the_lms_file_is_never_overwritten(week):
    book = write_files(week.folder, {"book.csv": f"student,{NAME}\ns1,\n"}) / "book.csv"
    assert "keep that" in week.export("--partial", "--into", book, "--out", book, status=1)


def test_marks_reach_an_nbgrader_gradebook(week):
    api = pytest.importorskip("nbgrader.api")
    release(week.assignment, week.folder / "release")
    course = week.folder / "release/nbgrader"
    run("nbgrader", "generate_assignment", NAME, cwd=course)
    week.mark_all()
    week.mark("wrong", 2, version=1, comment="Too short.")
    week.override("wrong", "q2", points="1")
    output = week.export("--into", course / "gradebook.db", "--out", course / "gradebook.db")
    assert "damaged: not written" in output
    with api.Gradebook(f"sqlite:///{course}/gradebook.db", "gnnlab") as gradebook:
        scores = {each.student_id: each.score for each in gradebook.assignment_submissions(NAME)}
        assert "Too short." in gradebook.find_comment("w1", NAME, NAME, "wrong").comment
    assert (scores["s1"], scores["wrong"], len(scores)) == (7.5, 4.5, 12)


def test_a_table_of_the_whole_course(week):
    week.mark_all()
    gnnlab("new", "02-tables", cwd=week.course)
    second = Assignment(Course(week.course), "02-tables")
    files = {f"{student}.ipynb": notebook(second) for student in ("s1", "=1+1", "damaged")}
    write_files(week.folder / "second", files)
    gnnlab("grade", "02-tables", "../second", "--out", "../out2", cwd=week.course)
    auto = float(grades(week.folder / "out2")["s1"]["auto_score"])
    week.export(week.folder / "out2", "--partial", "--out", week.folder / "all.csv")
    with (week.folder / "all.csv").open() as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    assert [float(rows["s1"][c]) for c in (NAME, "02-tables", "total")] == [7.5, auto, 7.5 + auto]
    assert (rows["s2"]["02-tables"], rows["s2"]["total"]) == ("", "7.5")
    assert rows["damaged"]["total"] == "" and "unreadable" in rows["damaged"]["notes"]
    assert "'=1+1" in rows


def test_another_courses_rules_are_never_taken_by_chance(week, monkeypatch):
    monkeypatch.chdir(shutil.copytree(week.course, week.folder / "copy"))
    assert "give --course" in week.export("--partial", "--out", "t.csv", status=1)
    shutil.rmtree(week.course)
    assert "copy" in week.export("--partial", "--out", "t.csv")


def test_the_only_column_is_not_filled_if_it_holds_another_assignments_grades(week):
    text = "Student,ID,SIS Login ID,Section,Quiz (7)\nInvented,1,s1,A,4\n"
    book = write_files(week.folder, {"book.csv": text}) / "book.csv"
    upload = ["--partial", "--into", book, "--out", week.folder / "upload.csv"]
    assert "--column" in week.export(*upload, status=1)
    assert "Wrote 1 grades" in week.export(*upload, "--column", "Quiz")
