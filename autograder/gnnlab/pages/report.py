"""The class report: how the class did, and what needs a look."""

import statistics
from collections import Counter
from dataclasses import dataclass

from gnnlab.authoring.assignment import Assignment
from gnnlab.kit.failures import Kind
from gnnlab.pages.rendering import render
from gnnlab.records import Result, Status

_BINS = 10
_MISTAKES_SHOWN = 12


@dataclass(frozen=True)
class Row:
    student: str
    name: str
    status: Status
    score: float | None
    concerns: list[str]
    notes: list[str]


class ClassReport:
    """Takes results one at a time, and keeps only a row of each."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.auto_max = sum(map(assignment.points, assignment.questions))
        self.rows: list[Row] = []
        self._passed: Counter[tuple[str, str]] = Counter()
        self._earned: dict[str, float] = {question.id: 0 for question in assignment.questions}
        self._mistakes: Counter[tuple[str, str]] = Counter()

    def add(self, result: Result, checks_hash: str) -> None:
        concerns = _concerns(result)
        if result.questions and checks_hash != self.assignment.checks_hash:
            concerns.append("graded by an earlier version of the checks: grade it again")
        notes = [remark[:200] for remark in result.remarks]
        row = Row(
            result.student, result.name, result.status, result.auto_score, concerns, notes[:8]
        )
        self.rows.append(row)
        for question in result.questions:
            self._earned[question.id] = self._earned.get(question.id, 0) + question.score
            self._passed[question.id, ""] += question.passed
            self._passed.update((question.id, c.name) for c in question.checks if not c.problem)
            if question.hint:
                self._mistakes[question.id, question.hint] += 1

    @property
    def scores(self) -> list[float]:
        return [row.score for row in self.rows if row.score is not None]

    def page(self) -> str:
        scores = self.scores
        bins = Counter(min(int(_BINS * score / self.auto_max), _BINS - 1) for score in scores)
        return render(
            "report.html",
            report=self,
            assignment=self.assignment,
            graded=len(scores),
            mean=statistics.fmean(scores or [0]),
            median=statistics.median(scores or [0]),
            bins=[bins[number] for number in range(_BINS)],
            passed=self._passed,
            earned=self._earned,
            mistakes=self._mistakes.most_common(_MISTAKES_SHOWN),
        )


def _concerns(result: Result) -> list[str]:
    if result.status is not Status.GRADED:
        return [f"{result.status}: {result.reason.strip()}"]
    concerns = ["no points at all"] if result.auto_score == 0 else []
    problems = [c.problem for question in result.questions for c in question.checks if c.problem]
    raised = {problem.exception for problem in problems}
    undefined = "NameError" in raised or any(problem.kind is Kind.MISSING for problem in problems)
    imports = [cell for cell in result.cells if cell.message.startswith("ModuleNotFoundError")]
    if "ModuleNotFoundError" in raised or (undefined and imports):
        concerns.append("lost points, perhaps for want of a module that is not installed here")
    concerns += [
        f"the heading of {answer.id} is gone: look for the answer in the file"
        for answer in result.written
        if answer.text is None
    ]
    return concerns
