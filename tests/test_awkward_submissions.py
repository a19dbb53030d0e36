"""Every awkward submission, graded in one batch."""

import pytest

import awkward
from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import Course, bundled
from gnnlab.grading.gradebook import Gradebook
from gnnlab.pages.rendering import feedback_name
from support import Page, gnnlab, grades, write_files

NAME = "01-laplacians"
CASES = awkward.cases(Assignment(bundled(), NAME))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    bundled().copy_to(folder / "course")
    with (folder / "course/course/course.toml").open("a") as settings:
        settings.write("[limits]\ncall_seconds = 0.5\ncell_seconds = 1.5\n")
    for student, case in awkward.cases(Assignment(Course(folder / "course"), NAME)).items():
        if isinstance(case.content, dict):
            write_files(folder / "class" / student, case.content)
        else:
            write_files(folder / "class", {student + case.suffix: case.content})
    return folder


def grade(folder, jobs, **env):
    out = folder / f"jobs-{jobs}"
    gnnlab("grade", NAME, "../class", "--out", out, "--jobs", jobs, cwd=folder / "course", env=env)
    return out


@pytest.fixture(scope="module")
def out(folder):
    return grade(folder, jobs=2)


@pytest.fixture(scope="module")
def results(out):
    with Gradebook(out) as gradebook:
        return {entry.student: gradebook.result(entry) for entry in gradebook.entries()}


def page(out, student):
    return Page((out / "feedback" / feedback_name(student)).read_text(encoding="utf-8"))


@pytest.mark.parametrize("student", CASES)
def test_outcome(student, out, results):
    case, result = CASES[student], results[student]
    assert result.status == case.status, result.reason
    assert case.says in page(out, student).text
    if case.status != "graded":
        assert result.auto_score is None
        assert grades(out)[student]["auto_score"] == grades(out)[student]["q1"] == ""
        return
    lost = {question.id for question in result.questions if not question.passed}
    assert lost == {*case.loses.split(), *case.zero.split()}
    assert {q.id for q in result.questions if q.score == 0} == set(case.zero.split())
    assert ("second eigenvalue is the least" in result.written[1].text) == case.written


def test_written_answers_are_only_what_the_student_wrote(results):
    model = Assignment(bundled(), NAME).written["w1"].model_answer.strip()
    for student in [
        "right",
        "crlf",
        "deepnote",
        "script-percent",
        "script-jupyter",
        "script-colab",
    ]:
        assert results[student].written[0].text == model
    assert [answer.text for answer in results["blank"].written] == ["", ""]


def test_printing_keeps_its_head_and_tail(results):
    output = results["prints-200-mb"].output
    assert output.startswith("head") and output.endswith("tail\n") and len(output) < 5000


def test_students_learn_nothing_hidden_and_staff_see_it(out, results):
    assert "LEAKTrue" not in page(out, "leaks-hidden-input").text
    assert "LEAKTrue" in repr(results["leaks-hidden-input"])
    assert "random_graph" not in page(out, "reads-hidden-checks").text


def test_markup_stays_text_on_every_page(out):
    for path in [out / "index.html", *(out / "feedback").iterdir()]:
        shown = Page(path.read_text(encoding="utf-8"))
        assert not shown.tags & {"script", "img", "link", "iframe"}
        assert not shown.attributes & {"onerror", "src"}


def test_formulas_stay_text_in_the_table(out):
    assert {"'=HYPERLINK(1)", 'a;\'=1+1,"b"'} <= grades(out).keys()


def test_nothing_is_written_outside_the_output_folder(folder, out):
    assert {path.name for path in folder.iterdir()} <= {"class", "course", "jobs-1", "jobs-2"}
    assert {p.name for p in out.iterdir()} == {
        "feedback",
        "gradebook.db",
        "grades.csv",
        "index.html",
        ".lock",
    }


def test_one_job_in_an_ascii_locale_gives_the_same_bytes(folder, out):
    alone = grade(folder, jobs=1, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert (alone / "grades.csv").read_bytes() == (out / "grades.csv").read_bytes()
