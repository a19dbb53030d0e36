"""Scores and comments, written into an nbgrader gradebook."""

import contextlib
import sqlite3
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gnnlab.errors import GnnlabError
from gnnlab.grading.marks import TOTAL
from gnnlab.grading.standings import Standing, Standings


def write_marks(
    standings: Standings, students: Sequence[Standing], template: Path, out: Path
) -> tuple[str, list[str]]:
    """Works on a copy, so `out` is whole or untouched, and may be the template itself."""
    try:
        from nbgrader.api import Gradebook, MissingEntry
    except ImportError:
        raise GnnlabError("install nbgrader, with `pip install '.[nbgrader]'`") from None

    name, notes, written = standings.outline.name, [], 0
    # nbgrader's own use of SQLAlchemy warns on each new submission.
    with (
        tempfile.TemporaryDirectory(dir=out.parent) as folder,
        warnings.catch_warnings(action="ignore"),
    ):
        copy = Path(folder, "gradebook.db")
        with Gradebook(f"sqlite:///{copy}", _copied(template, copy, name)) as gradebook:
            known = {student.id for student in gradebook.students}
            for standing in students:
                entry = standing.entry
                why = standing.grade.withheld
                if why or TOTAL in standing.overrides:
                    why = why or "nbgrader has no place for an override of the total"
                    notes.append(f"{entry.student}: not written, as {why}")
                    continue
                ids = [entry.student, *map(entry.receipt.ids.get, ("username", "sid", "email"))]
                student = next((id for id in ids if id and id in known), entry.student)
                if known and student not in known:
                    notes.append(f"{student}: added to nbgrader's students")
                try:
                    _write(gradebook, name, student, standing)
                except MissingEntry as error:
                    raise GnnlabError(f"{template} does not fit {name}: {error}") from None
                written += 1
            gradebook.db.commit()
        copy.replace(out)
    if standings.points != standings.outline.points:
        notes.append(
            f"nbgrader's maximum ignores your weights, by which it is {standings.total_max:g}"
        )
    return f"Wrote the marks of {written} students into {out}", notes


def _copied(template: Path, copy: Path, name: str) -> str:
    """Returns the course's id, which nbgrader must be told."""
    with (
        contextlib.closing(sqlite3.connect(template)) as source,
        contextlib.closing(sqlite3.connect(copy)) as target,
    ):
        try:
            found = source.execute(
                "SELECT course_id FROM assignment WHERE name = ?", [name]
            ).fetchone()
        except sqlite3.DatabaseError:
            raise GnnlabError(f"{template} is not an nbgrader gradebook") from None
        if not found:
            raise GnnlabError(f"{template} lacks {name}: run `nbgrader generate_assignment {name}`")
        source.backup(target)
    return str(found[0])


def _write(gradebook: Any, name: str, student: str, standing: Standing) -> None:
    gradebook.update_or_create_student(student)
    gradebook.update_or_create_submission(name, student)
    for id, score in standing.scores.items():
        grade = gradebook.find_grade(id, name, name, student)
        grade.auto_score = standing.entry.summary.scores.get(id)
        grade.manual_score = None if score == grade.auto_score else score
        grade.needs_manual_grade = False
    for id, marked in standing.marked.items():
        lines = [*(item.text for item in marked.met), marked.comment]
        gradebook.find_comment(id, name, name, student).manual_comment = "\n".join(lines).strip()
    notebook = gradebook.find_submission_notebook(name, name, student)
    notebook.late_submission_penalty = standing.penalty
