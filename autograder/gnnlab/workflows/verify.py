"""Proving an assignment's checks, by grading right, wrong and empty notebooks for real."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.handout import as_ipynb, is_stale
from gnnlab.authoring.key import Key
from gnnlab.authoring.packing import student_kit
from gnnlab.authoring.solution import filled, right_answers
from gnnlab.grading.batch import grade_all
from gnnlab.grading.judge import Judge, open_judge
from gnnlab.intake.students import Submission
from gnnlab.records import Status
from gnnlab.sandbox.session import Session
from gnnlab.workflows.trials import Trial, trials

MIN_MISTAKES = 3
_AS_A_STUDENT = "import os; del os.environ['GNNLAB_GRADING']"


def verify(assignment: Assignment, seeds: int, jobs: int) -> list[str]:
    """Every way in which the assignment falls short, under its own seed and `seeds` others."""
    if is_stale(assignment):
        return ["the notebook is out of date: run `gnnlab sync`"]
    faults = list(_gaps(assignment))
    planned = list(trials(assignment))
    with (
        tempfile.TemporaryDirectory() as folder,
        open_judge(assignment, kit=student_kit(assignment)) as judge,
    ):
        faults += _tracebacks(judge)
        submissions = [
            _written(assignment, trial, Path(folder, str(n))) for n, trial in enumerate(planned)
        ]
        for number in range(seeds + 1):
            key = Key(assignment, f"other seed {number}") if number else judge.key
            results = grade_all(replace(judge, key=key), submissions, jobs)
            for result in sorted(results, key=lambda result: int(result.student)):
                trial = planned[int(result.student)]
                graded = result.status is Status.GRADED
                found = trial.faults(result) if graded else [f"is {result.status}: {result.reason}"]
                under = f", under other seed {number}," if number else ""
                faults += [f"{trial.label}{under} {fault}" for fault in found]
    return faults


def _written(assignment: Assignment, trial: Trial, folder: Path) -> Submission:
    folder.mkdir()
    files = {"trial.ipynb": as_ipynb(filled(assignment, trial.answers)), **trial.files}
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return Submission(folder.name, (folder,))


def _gaps(assignment: Assignment) -> Iterator[str]:
    for question in assignment.questions:
        hints = [m.hint for m in assignment.mistakes if assignment.question_of(m) is question]
        if len(set(hints)) < MIN_MISTAKES:
            yield f"{question.id} needs {MIN_MISTAKES} mistakes, each with a hint of its own"
        if not any(assignment.question_of(other) is question for other in assignment.alternatives):
            yield f"{question.id} needs an alternative"
    for id, written in assignment.written.items():
        if not (written.rubric and written.model_answer.strip()):
            yield f"{id} needs a rubric and a model answer"


def _tracebacks(judge: Judge) -> Iterator[str]:
    """Run both notebooks as a student would, with their checks and experiments."""
    assignment = judge.assignment
    for label, answers in [("blank handout", {}), ("solution", right_answers(assignment))]:
        cells = enumerate(filled(assignment, answers), 1)
        code = {0: _AS_A_STUDENT} | {number: c.source for number, c in cells if c.is_code}
        # It starts a process, which a worker may not.
        code = {number: source for number, source in code.items() if source != "grader.export()"}
        with Session(judge.sandbox, code, {}, judge.sandbox.limits.notebook_seconds) as session:
            for cell in session.problems:
                yield f"the {label} fails in cell {cell.cell}: {cell.message}\n{cell.trace}"
