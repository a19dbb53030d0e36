"""The `grader` in a student's notebook."""

import functools
import os
import sys
import traceback
from collections.abc import Callable

from gnnlab.kit import html, reports
from gnnlab.kit.calls import Namespace
from gnnlab.kit.frozen import Kit
from gnnlab.kit.reports import Report


class Grader:
    def __init__(self, assignment: str, namespace: Namespace) -> None:
        self._assignment = assignment
        self._namespace = namespace

    def check(self, question: str) -> None:
        """Run one question's visible checks, such as `grader.check("q1")`."""

        def report() -> Report:
            [result] = self._kit.judge(self._namespace, question)
            shown = reports.question(result, self._kit.hidden_points[question])
            # nbgrader takes a test cell that raises nothing for full marks.
            nbgrader = os.environ.get("NBGRADER_EXECUTION")
            if nbgrader == "autograde":
                raise RuntimeError("grade this with the nbgrader_config.py that gnnlab released")
            assert result.passed or not nbgrader, shown.plain
            return shown

        _show(report)

    def check_all(self) -> None:
        """Run every visible check and show a table of your progress."""
        _show(lambda: reports.progress(self._kit.judge(self._namespace), self._kit.hidden_points))

    def export(self, notebook: str | os.PathLike[str] | None = None) -> None:
        """Run your saved notebook from a clean start, as the grader will, and say what to hand in.

        It finds the notebook by itself, under any name. To choose one, give its path.
        """

        def report() -> Report:
            from gnnlab.kit.export import export

            return export(self._kit, self._namespace, notebook)

        _show(report)

    def experiment(self, function: Callable[[], object]) -> None:
        """Run a function that tries your answers out. It is skipped when your work is graded."""
        if _being_graded():
            return
        used = [name for name in function.__code__.co_names if name in self._kit.answers]
        blanks = [name for name in used if self._namespace.get(name, ...) is ...]
        try:
            if not blanks:
                function()
        except NotImplementedError as error:
            blanks = [traceback.extract_tb(error.__traceback__)[-1].name]
            if blanks[0] not in self._kit.answers:
                raise
        if blanks:
            print(f"Write {' and '.join(blanks)}, then run this cell again.")

    @functools.cached_property
    def _kit(self) -> Kit:
        return Kit(self._assignment)


def _being_graded() -> bool:
    return "GNNLAB_GRADING" in os.environ


def _show(report: Callable[[], Report]) -> None:
    if _being_graded():
        return
    try:
        shown = report()
    except KeyboardInterrupt:
        shown = reports.message(html.NEUTRAL, "Interrupted. Your notebook is as it was.")
    if "IPython" in sys.modules:
        from IPython.display import display

        display(shown)
    else:
        print(shown)
