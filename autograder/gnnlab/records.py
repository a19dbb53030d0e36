"""What is known of a submission: from the LMS, from grading it, and in the end."""

import enum
from dataclasses import dataclass, field
from datetime import datetime

from gnnlab.kit.records import CellProblem, QuestionResult


class Status(enum.StrEnum):
    GRADED = enum.auto()
    UNREADABLE = enum.auto()
    MISSING = enum.auto()
    AMBIGUOUS = enum.auto()
    GRADER_ERROR = enum.auto()


@dataclass(frozen=True)
class Receipt:
    """What the LMS and the roster say of a submission. None of it comes from the student's file.

    ids: by kind, of `canvas`, `moodle`, `brightspace`, `sid`, `username`, `email` and `student`.
    time: without a zone when the LMS gives none.
    late: the LMS's own flag, which is all that Canvas gives.
    feedback: the path at which the LMS expects feedback in an archive, less its extension.
    """

    ids: dict[str, str] = field(default_factory=dict)
    time: datetime | None = None
    late: bool = False
    group: str = ""
    feedback: str = ""


@dataclass(frozen=True)
class Grade:
    """What goes back to the LMS. `withheld` says why there is no score."""

    student: str
    name: str
    receipt: Receipt
    score: float | None
    withheld: str = ""


@dataclass(frozen=True)
class WrittenAnswer:
    """`text` is None when the question's heading is gone from the notebook."""

    id: str
    title: str
    points: float
    text: str | None


@dataclass(frozen=True)
class OwnCell:
    """A cell that is not the handout's, and the questions whose answers it defines in the end."""

    number: int
    source: str
    questions: list[str]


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
    own_cells: list[OwnCell] = field(default_factory=list)
    version: int = 1

    def code_of(self, question: str) -> str:
        return "\n\n".join(cell.source for cell in self.own_cells if question in cell.questions)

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
