"""Proving an assignment's checks, by grading right, wrong and empty notebooks for real."""

import tempfile
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.handout import as_ipynb, is_stale
from gnnlab.authoring.key import Key
from gnnlab.authoring.packing import student_kit
from gnnlab.authoring.solution import filled, right_answers
from gnnlab.grading.batch import Progress, in_judges
from gnnlab.grading.judge import Judge, open_judge
from gnnlab.intake.students import Submission
from gnnlab.kit.cells import Cell
from gnnlab.records import Status
from gnnlab.sandbox.session import Session
from gnnlab.workflows.trials import Trial, trials

MIN_MISTAKES = 3
_AS_A_STUDENT = "import os; del os.environ['GNNLAB_GRADING']"


def verify(assignment: Assignment, seeds: int, jobs: int, progress: Progress) -> list[str]:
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
        keys = [Key(assignment, f"other seed {number}") for number in range(1, seeds + 1)]

        def attempt(number: int) -> tuple[int, list[str]]:
            return number, _faults(judge, keys, planned[number], Path(folder, str(number)))

        with progress(in_judges(attempt, range(len(planned)), jobs), len(planned)) as outcomes:
            return faults + [fault for _, found in sorted(outcomes) for fault in found]


def _faults(judge: Judge, keys: Sequence[Key], trial: Trial, folder: Path) -> list[str]:
    cells = filled(judge.assignment, trial.answers)
    folder.mkdir()
    for name, content in {"trial.ipynb": as_ipynb(cells), **trial.files}.items():
        (folder / name).write_bytes(content)
    exam = replace(judge.exam, checks=list(filter(trial.needs, judge.exam.checks)))
    result = replace(judge, exam=exam).grade(Submission(folder.name, (folder,)))
    if result.status is not Status.GRADED:
        return [f"{trial.label} is {result.status}: {result.reason}"]
    faults = [f"{trial.label} {fault}" for fault in trial.faults(result)]
    if faults or not keys:
        return faults
    # One worker serves all the other seeds, and only for the question that is on trial.
    with Session(judge.sandbox, _code(cells), trial.files) as session:
        for number, key in enumerate(keys, 1):
            label = f"{trial.label}, under other seed {number},"
            try:
                questions = key.exam.judge(
                    session.ask, [trial.question] if trial.question else None
                )
            except Exception:
                return [f"{label} breaks a check:\n{traceback.format_exc(limit=-3)}"]
            if found := trial.faults(replace(result, questions=questions)):
                return [f"{label} {fault}" for fault in found]
    return []


def _code(cells: Sequence[Cell]) -> dict[int, str]:
    """Without the export, which starts a process, as a worker may not."""
    numbered = enumerate(cells, 1)
    return {n: c.source for n, c in numbered if c.is_code and c.source != "grader.export()"}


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
        code = {0: _AS_A_STUDENT} | _code(filled(assignment, answers))
        with Session(judge.sandbox, code, {}, judge.sandbox.limits.notebook_seconds) as session:
            for cell in session.problems:
                yield f"the {label} fails in cell {cell.cell}: {cell.message}\n{cell.trace}"
