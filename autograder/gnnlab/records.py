"""The one record that grading a submission produces."""

import enum
from dataclasses import dataclass, field

from gnnlab.kit.records import CellProblem, QuestionResult


class Status(enum.StrEnum):
    GRADED = enum.auto()
    UNREADABLE = enum.auto()
    MISSING = enum.auto()
    AMBIGUOUS = enum.auto()
    GRADER_ERROR = enum.auto()


@dataclass(frozen=True)
class WrittenAnswer:
    """`text` is None when the question's heading is gone from the notebook."""

    id: str
    title: str
    points: float
    text: str | None


@dataclass(frozen=True)
class Result:
    """`reason` says why there is no score. For a grader error it is for staff alone."""

    student: str
    status: Status
    name: str = ""
    reason: str = ""
    file: str = ""
    submission_hash: str = ""
    notes: list[str] = field(default_factory=list)
    cells: list[CellProblem] = field(default_factory=list)
    output: str = ""
    questions: list[QuestionResult] = field(default_factory=list)
    written: list[WrittenAnswer] = field(default_factory=list)
    version: int = 1

    @property
    def auto_score(self) -> float | None:
        if self.status is not Status.GRADED:
            return None
        return round(sum(question.score for question in self.questions), 6)

    @property
    def remarks(self) -> list[str]:
        """What was repaired, skipped or failed while the notebook ran."""
        return self.notes + [str(problem) for problem in self.cells]

    @property
    def auto_max(self) -> float:
        return round(sum(question.points for question in self.questions), 6)
