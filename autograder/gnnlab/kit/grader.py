"""The `grader` in a student's notebook."""

import functools
import os
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gnnlab.kit import frozen, html, text
from gnnlab.kit.calls import Namespace, in_process
from gnnlab.kit.judging import Exam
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


class Grader:
    def __init__(self, assignment: str, namespace: Namespace) -> None:
        self._assignment = assignment
        self._namespace = namespace

    def check(self, question: str) -> None:
        """Run one question's visible checks, such as `grader.check("q1")`."""
        if _being_graded():
            return
        questions = {known.id: known for known in self._exam.questions}
        if question not in questions:
            raise ValueError(f"there is no question {question!r}: try {', '.join(questions)}")
        [result] = self._exam.judge(in_process(self._namespace), [questions[question]])
        footer = ""
        if result.passed:
            hidden = self._recording["hidden_points"][question]
            footer = f"These are the visible checks. Hidden ones decide {in_words(hidden)} more."
        verdict = _verdict(result)
        _show(
            Report(text.question(result, verdict, footer), html.question(result, verdict, footer))
        )
        # nbgrader takes a test cell that raises nothing for full marks.
        nbgrader = os.environ.get("NBGRADER_EXECUTION")
        if nbgrader == "autograde":
            raise RuntimeError("grade this with the nbgrader_config.py that gnnlab released")
        assert result.passed or not nbgrader, text.question(result, verdict)

    def check_all(self) -> None:
        """Run every visible check and show a table of your progress."""
        if _being_graded():
            return
        results = self._exam.judge(in_process(self._namespace))
        hidden = self._recording["hidden_points"]
        rows = [["Question", "Visible checks", "Visible points", "Hidden points"]] + [
            [f"{r.id}. {r.title}", _verdict(r), f"{r.score:g} of {r.points:g}", f"{hidden[r.id]:g}"]
            for r in results
        ]
        passed = sum(result.passed for result in results)
        summary = f"{passed} of {len(results)} questions pass their visible checks."
        colour = html.GOOD if passed == len(results) else html.NEUTRAL
        rich = html.panel(colour, html.table(rows) + html.line(summary))
        _show(Report(f"{text.table(rows)}\n{summary}", rich))

    def experiment(self, function: Callable[[], object]) -> None:
        """Run a function that tries your answers out. It is skipped when your work is graded."""
        if _being_graded():
            return
        blanks = [name for name in function.__code__.co_names if self._namespace.get(name) is ...]
        try:
            if not blanks:
                function()
        except NotImplementedError as error:
            blanks = [traceback.extract_tb(error.__traceback__)[-1].name]
            if blanks[0] not in self._recording["parameters"]:
                raise
        if blanks:
            print(f"Write {' and '.join(blanks)}, then run this cell again.")

    @functools.cached_property
    def _recording(self) -> dict[str, Any]:
        return frozen.load_recording(self._assignment)

    @functools.cached_property
    def _exam(self) -> Exam:
        return frozen.load_exam(self._assignment, self._recording)


def _being_graded() -> bool:
    return "GNNLAB_GRADING" in os.environ


def _verdict(result: QuestionResult) -> str:
    if not result.started:
        return "not started"
    passed = sum(check.problem is None for check in result.checks)
    return "all passed" if result.passed else f"{passed} of {len(result.checks)} passed"


def _show(report: Report) -> None:
    from IPython.display import display

    display(report)
