"""What grading a question produced. Every page and message is a rendering of these."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from gnnlab.kit.cells import Cell
from gnnlab.kit.failures import SUMMARIES, Kind


@dataclass(frozen=True)
class Shown:
    """A value laid out for reading, with its wrong entries marked."""

    label: str
    rows: list[list[str]]
    marked: list[tuple[int, int]] = field(default_factory=list)


@dataclass(frozen=True)
class Problem:
    """Why a check failed. `exception` is a built-in exception's name, never the student's text."""

    kind: Kind
    message: str
    exception: str = ""
    trace: str = ""
    call: str = ""
    inputs: list[Shown] = field(default_factory=list)
    outputs: list[Shown] = field(default_factory=list)
    picture: str = ""


@dataclass(frozen=True)
class CheckResult:
    name: str
    title: str
    points: float
    hidden: bool
    problem: Problem | None
    hint: str = ""

    def for_student(self) -> "CheckResult":
        """Without anything that was made from hidden inputs."""
        if not self.hidden or self.problem is None:
            return self
        kind, exception = self.problem.kind, self.problem.exception
        summary = f"Your code raised {exception}." if exception else SUMMARIES[kind]
        return replace(self, problem=Problem(kind, summary, exception))


@dataclass(frozen=True)
class QuestionResult:
    """`cause` points to the failed cell or earlier question to look at first."""

    id: str
    title: str
    checks: list[CheckResult]
    mistake: str = ""
    hint: str = ""
    cause: str = ""

    @property
    def score(self) -> float:
        return round(sum((check.points for check in self.checks if check.problem is None), 0.0), 6)

    @property
    def points(self) -> float:
        return round(sum((check.points for check in self.checks), 0.0), 6)

    @property
    def passed(self) -> bool:
        return all(check.problem is None for check in self.checks)

    @property
    def first_failure(self) -> CheckResult | None:
        return next((check for check in self.checks if check.problem), None)

    def for_student(self) -> list[CheckResult]:
        return [check.for_student() for check in self.checks]

    @property
    def started(self) -> bool:
        return bool(self.cause) or not all(
            check.problem is not None and check.problem.kind in (Kind.NOT_STARTED, Kind.MISSING)
            for check in self.checks
        )


@dataclass(frozen=True)
class CellProblem:
    """`skipped`: the statement needs the student's own machine, and the rest of the cell ran."""

    cell: int
    kind: Kind
    message: str
    trace: str
    skipped: bool

    def __str__(self) -> str:
        where = f" ({self.trace.splitlines()[0]})" if self.trace else ""
        return f"Cell {self.cell}: {self.message}{where}"


def with_cause(
    result: QuestionResult,
    answers: Sequence[str],
    cells: Sequence[Cell],
    problems: Sequence[CellProblem],
) -> QuestionResult:
    """Point from an answer that was never defined to the cell that failed to define it."""
    kinds = {check.problem.kind for check in result.checks if check.problem}
    if kinds & {Kind.MISSING, Kind.NOT_STARTED}:
        for problem in reversed(problems):
            defines = any(map(cells[problem.cell - 1].defines, answers))
            if defines and problem.kind is not Kind.NOT_STARTED:
                return replace(result, cause=f"The cell that defines it failed. {problem}")
    return result


def in_words(points: float) -> str:
    return f"{points:g} point{'' if points == 1 else 's'}"
