"""grades.csv."""

import csv
import io
import re
from collections.abc import Iterable

from gnnlab.authoring.assignment import Assignment
from gnnlab.records import Result

_COLUMNS = ["student", "name", "status", "auto_score", "auto_max", "total", "total_max"]


def grades_csv(assignment: Assignment, results: Iterable[Result]) -> str:
    ids = [*(question.id for question in assignment.questions), *assignment.written]
    auto_max = sum(map(assignment.points, assignment.questions))
    written_max = sum(written.points for written in assignment.written.values())
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow([*_COLUMNS, *map(_as_text, ids)])
    for result in results:
        scores = {question.id: question.score for question in result.questions}
        total = None if assignment.written else result.auto_score
        most = result.auto_max if result.questions else auto_max
        numbers = [result.auto_score, most, total, most + written_max, *map(scores.get, ids)]
        words = [_as_text(result.student), _as_text(result.name), result.status]
        writer.writerow(words + ["" if number is None else f"{number:g}" for number in numbers])
    return table.getvalue()


def _as_text(value: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    guarded = f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
    # Where the list separator is a semicolon, a spreadsheet starts a new cell after each.
    return re.sub(r";(?=\s*[=+\-@\"])", ";'", guarded)
