"""Each assignment gives the same points locally, in otter's containers and under nbgrader."""

import shutil

import pytest
from nbgrader.api import Gradebook

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import bundled
from gnnlab.authoring.solution import answer_code
from gnnlab.grading.judge import open_judge
from gnnlab.intake.students import Submission
from gnnlab.peers import otter_engine
from mixed_class import program
from support import ASSIGNMENTS, notebook, run, write_files

STUDENT = "mixed"


def scores(result):
    assert result.status == "graded", result.reason
    return {question.id: question.score for question in result.questions}


@pytest.fixture(scope="module")
def course(released, tmp_path_factory):
    """One student, whose answers are by turns an alternative and a mistake."""
    out = shutil.copytree(released / "nbgrader", tmp_path_factory.mktemp("every") / "nbgrader")
    for name in ASSIGNMENTS:
        assignment, answers = Assignment(bundled(), name), {}
        for number, question in enumerate(assignment.questions):
            variants = assignment.mistakes if number % 2 else assignment.alternatives
            variant = next(v for v in variants if assignment.question_of(v) is question)
            answers[question.id] = answer_code(assignment, question, variant)
        folder = out / "submitted" / STUDENT / name
        write_files(folder, {f"{name}.ipynb": notebook(assignment, **answers)})
    return out


def submission(course, name):
    return Submission(STUDENT, (course / "submitted" / STUDENT / name,))


@pytest.fixture(scope="module")
def local(course):
    found = {}
    for name in ASSIGNMENTS:
        with open_judge(Assignment(bundled(), name)) as judge:
            result = judge.grade(submission(course, name))
        assert result.questions[0].passed and not result.questions[1].passed
        found[name] = scores(result)
    return found


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_under_otter(name, base_image, course, local):
    assignment = Assignment(bundled(), name)
    image = otter_engine.build(assignment, base_image)
    [result] = otter_engine.grade_in_containers(assignment, image, [submission(course, name)], 1)
    assert scores(result) == local[name]


def test_under_nbgrader(course, local):
    run(program("nbgrader"), "generate_assignment", "*", cwd=course)
    run(program("nbgrader"), "autograde", "*", cwd=course)
    with Gradebook(f"sqlite:///{course}/gradebook.db", "gnnlab") as gradebook:
        for name, points in local.items():
            found = {id: gradebook.find_grade(id, name, name, STUDENT).score for id in points}
            assert found == points, name
