"""Each assignment gives the same points locally, in otter's containers and under nbgrader."""

import pytest
from nbgrader.api import Gradebook

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import bundled
from gnnlab.authoring.solution import answer_code
from gnnlab.grading.judge import open_judge
from gnnlab.intake.students import Submission
from gnnlab.peers import otter_engine
from gnnlab.workflows.release import release
from mixed_class import program
from support import ASSIGNMENTS, notebook, run, write_files

STUDENTS = ("alternative", "mistaken")


def scores(result):
    assert result.status == "graded", result.reason
    return {question.id: question.score for question in result.questions}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    out = tmp_path_factory.mktemp("every")
    for name in ASSIGNMENTS:
        assignment = Assignment(bundled(), name)
        release(assignment, out)
        for student, variants in zip(
            STUDENTS, (assignment.alternatives, assignment.mistakes), strict=True
        ):
            chosen = {assignment.question_of(variant): variant for variant in variants}
            answers = {q.id: answer_code(assignment, q, variant) for q, variant in chosen.items()}
            folder = out / "nbgrader/submitted" / student / name
            write_files(folder, {f"{name}.ipynb": notebook(assignment, **answers)})
    return out / "nbgrader"


def submissions(course, name):
    return [Submission(student, (course / "submitted" / student / name,)) for student in STUDENTS]


@pytest.fixture(scope="module")
def local(course):
    found = {}
    for name in ASSIGNMENTS:
        with open_judge(Assignment(bundled(), name)) as judge:
            results = [judge.grade(submission) for submission in submissions(course, name)]
        assert results[0].auto_score == results[0].auto_max > results[1].auto_score
        found[name] = {result.student: scores(result) for result in results}
    return found


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_under_otter(name, base_image, course, local):
    assignment = Assignment(bundled(), name)
    image = otter_engine.build(assignment, base_image)
    results = otter_engine.grade_in_containers(assignment, image, submissions(course, name), 2)
    assert {result.student: scores(result) for result in results} == local[name]


def test_under_nbgrader(course, local):
    run(program("nbgrader"), "generate_assignment", "*", cwd=course)
    run(program("nbgrader"), "autograde", "*", cwd=course)
    with Gradebook(f"sqlite:///{course}/gradebook.db", "gnnlab") as gradebook:
        for name, students in local.items():
            for student, points in students.items():
                found = {id: gradebook.find_grade(id, name, name, student).score for id in points}
                assert found == points, (name, student)
