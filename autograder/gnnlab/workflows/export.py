"""Sending grades on: into the LMS's file, an nbgrader gradebook, or a table of the course."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gnnlab.errors import GnnlabError
from gnnlab.grading.database import sole_use
from gnnlab.grading.gradebook import Gradebook
from gnnlab.grading.standings import Standing, Standings
from gnnlab.lms.filling import feedback_archive, fill
from gnnlab.pages.grades import course_csv
from gnnlab.pages.rendering import feedback_name, write
from gnnlab.workflows.publish import course_of, publish

_NAMED = 5


@dataclass(frozen=True)
class Finished:
    """An assignment's scores, fit to leave. `notes` is what the TA should know."""

    folder: Path
    standings: Standings
    students: Sequence[Standing]
    notes: list[str]


def finished(folder: Path, course: Path | None, partial: bool) -> Finished:
    with Gradebook(folder) as gradebook, sole_use(folder):
        standings = Standings(gradebook, course_of(gradebook, course))
        students = publish(gradebook, standings)
    name, deadline = standings.outline.name, standings.deadline
    open_points = [f"{s.entry.student}: {doubt}" for s in students for doubt in s.doubts]
    if unmarked := sum(len(standing.unmarked) for standing in students):
        open_points.insert(0, f"written answers unmarked: {unmarked} (--partial counts them as 0)")
    open_points += standings.notices
    if open_points and not partial:
        more = [f"and {len(open_points) - _NAMED} more"] * (len(open_points) > _NAMED)
        listed = "".join(f"\n  - {point}" for point in open_points[:_NAMED] + more)
        raise GnnlabError(
            f"{name} is not ready, so nothing was exported:{listed}\n"
            f"Settle these (`gnnlab review {folder}`), or go on with --partial."
        )
    notes = open_points + [
        f"{s.entry.student}: {s.penalty:g} off for lateness (days: {s.lateness.days})"
        for s in students
        if s.penalty
    ]
    if untimed := sum(s.sum is not None and deadline.is_untimed(s.entry) for s in students):
        notes.append(f"taken as on time, for want of a time or a late flag: {untimed}")
    return Finished(folder, standings, students, notes)


def into_lms(
    work: Finished, template: Path, out: Path, column: str | None, scale: bool
) -> tuple[str, list[str]]:
    """What was done, and notes."""
    if template.suffix == ".db":
        from gnnlab.peers.nbgrader_marks import write_marks

        return write_marks(work.standings, work.students, template, out)
    if out.resolve() == template.resolve():
        raise GnnlabError("--out must not be the LMS's own file: keep that as it is")
    outline = work.standings.outline
    filled = fill(
        template,
        [standing.grade for standing in work.students],
        assignment=outline.name,
        title=outline.title,
        out_of=work.standings.total_max,
        column=column,
        scale=scale,
    )
    write(out, filled.content)
    return f"Wrote {filled.written} grades into the column {filled.column} of {out}", filled.notes


def write_feedback(work: Finished, out: Path) -> None:
    pages = work.folder / "feedback"
    write(
        out,
        feedback_archive(
            (s.entry.receipt, (pages / feedback_name(s.entry.student)).read_text(encoding="utf-8"))
            for s in work.students
        ),
    )


def write_course_table(works: Sequence[Finished], out: Path) -> None:
    grades = {w.standings.outline.name: [s.grade for s in w.students] for w in works}
    if len(grades) < len(works):
        raise GnnlabError("two of these folders hold the same assignment")
    maxima = {work.standings.outline.name: work.standings.total_max for work in works}
    write(out, course_csv(grades, maxima))
