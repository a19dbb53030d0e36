"""What the student is told, in the notebook and in a terminal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gnnlab.kit import html, text
from gnnlab.kit.records import QuestionResult, in_words


@dataclass(frozen=True, repr=False)
class Report:
    """Shows as HTML in a notebook and as text anywhere else."""

    plain: str
    rich: str

    def __repr__(self) -> str:
        return self.plain

    def _repr_html_(self) -> str:
        return self.rich

    def __add__(self, other: "Report") -> "Report":
        return Report("\n\n".join(filter(None, [self.plain, other.plain])), self.rich + other.rich)


def message(colour: str, title: str, lines: Sequence[str] = ()) -> Report:
    rich = html.line(f"<b>{html.prose(title)}</b>") + "".join(
        html.line(html.prose(x)) for x in lines
    )
    return Report("\n  ".join([title, *lines]), html.panel(colour, rich))


def question(result: QuestionResult, hidden_points: float) -> Report:
    footer = ""
    if result.passed:
        footer = f"These are the visible checks. Hidden ones decide {in_words(hidden_points)} more."
    elif not result.started and result.first_failure and result.first_failure.problem:
        footer = f"{result.first_failure.problem.message} Write it, and run its cell."
    verdict = _verdict(result)
    return Report(text.question(result, verdict, footer), html.question(result, verdict, footer))


def progress(results: Sequence[QuestionResult], hidden_points: Mapping[str, float]) -> Report:
    rows = [["Question", "Visible checks", "Visible points", "Hidden points"]] + [
        [
            f"{r.id}. {r.title}",
            _verdict(r),
            f"{r.score:g} of {r.points:g}",
            f"{hidden_points[r.id]:g}",
        ]
        for r in results
    ]
    summary = (
        f"{standing(results)} "
        f"Hidden checks decide {in_words(sum(hidden_points.values()))} more when you are graded."
    )
    colour = html.GOOD if all(result.passed for result in results) else html.NEUTRAL
    rich = html.panel(colour, html.table(rows) + html.line(summary))
    return Report(f"{text.table(rows)}\n{summary}", rich)


def hand_in(
    results: Sequence[QuestionResult], hidden_points: Mapping[str, float], warnings: Sequence[str]
) -> Report:
    """The state of a saved notebook, with the first thing wrong in each question that was tried."""
    report = progress(results, hidden_points)
    for result in results:
        if result.started and not result.passed:
            report += question(result, hidden_points[result.id])
    return report + message(html.BAD, "Before you hand in:", warnings) if warnings else report


def standing(results: Sequence[QuestionResult]) -> str:
    passed = sum(result.passed for result in results)
    return f"{passed} of {len(results)} questions pass their visible checks."


def unanswered(question: str, answer: str | None) -> list[str]:
    if answer is None:
        return [f"The heading of {question} is gone. Put it back, or your answer cannot be found."]
    return [] if answer else [f"Your written answer to {question} is blank."]


def _verdict(result: QuestionResult) -> str:
    if not result.started:
        return "not started"
    passed = sum(check.problem is None for check in result.checks)
    return "all passed" if result.passed else f"{passed} of {len(result.checks)} passed"
