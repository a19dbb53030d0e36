"""Grading a class into an output folder."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from gnnlab.authoring.assignment import Assignment
from gnnlab.grading.batch import grade_all
from gnnlab.grading.gradebook import Gradebook
from gnnlab.grading.judge import open_judge
from gnnlab.intake.students import Submission
from gnnlab.pages.feedback import feedback_page
from gnnlab.pages.grades import grades_csv
from gnnlab.pages.rendering import feedback_name, write
from gnnlab.pages.report import ClassReport
from gnnlab.records import Result


def grade(
    assignment: Assignment,
    submissions: Sequence[Submission],
    out: Path,
    jobs: int,
    progress: Callable[[], None] = lambda: None,
) -> ClassReport:
    """Results join those already in `out`, and its files are written afresh from them all."""
    (out / "feedback").mkdir(parents=True, exist_ok=True)
    folders = {path.parent for submission in submissions for path in submission.paths}
    with Gradebook(out / "gradebook.db") as gradebook:
        run = gradebook.start_run(assignment.name, assignment.checks_hash)
        with (
            open_judge(assignment, [out, *sorted(folders)]) as judge,
            contextlib.closing(grade_all(judge, submissions, jobs)) as results,
        ):
            for result in results:
                gradebook.save(run, result)
                progress()
        return publish(assignment, gradebook, out)


def publish(assignment: Assignment, gradebook: Gradebook, out: Path) -> ClassReport:
    report = ClassReport(assignment)

    def each_result() -> Iterator[Result]:
        for result, checks_hash in gradebook.latest():
            report.add(result, checks_hash)
            page = feedback_page(assignment.title, result)
            write(out / "feedback" / feedback_name(result.student), page)
            yield result

    write(out / "grades.csv", grades_csv(assignment, each_result()))
    write(out / "index.html", report.page())
    return report
