"""The tables: grades.csv for one assignment, and the one for a whole course."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from gnnlab.grading.standings import Standing, Standings
from gnnlab.records import Grade

_COLUMNS = ["student", "name", "status", "auto_score", "auto_max", "total", "total_max"]
Row = Sequence[str | float | None]


def grades_csv(standings: Standings, students: Iterable[Standing]) -> str:
    def row(s: Standing) -> Row:
        who = [s.entry.student, s.entry.name, s.entry.summary.status]
        sums = [s.auto_score, standings.auto_max, s.total, standings.total_max]
        return [*who, *sums, *map(s.scores.get, standings.points)]

    return _table([[*_COLUMNS, *standings.points], *map(row, students)])


def course_csv(grades: Mapping[str, Sequence[Grade]], maxima: Mapping[str, float]) -> str:
    """A row for each person. Their total is empty while any score of theirs is withheld."""
    people: list[dict[str, Grade]] = []
    known: dict[tuple[str, str], dict[str, Grade]] = {}
    for assignment, batch in grades.items():
        names = Counter(grade.name for grade in batch)
        for grade in batch:
            ids = _lasting_ids(grade, names[grade.name] == 1)
            person = next((known[id] for id in ids if id in known), None)
            if person is None or assignment in person:
                people.append(person := {})
            person[assignment] = grade
            known |= dict.fromkeys(ids, person)

    def row(person: dict[str, Grade]) -> Row:
        first = next(iter(person.values()))
        scores = [person[name].score if name in person else None for name in grades]
        gaps = [f"{name}: {g.withheld}" for name, g in person.items() if g.withheld]
        owed = any(g.withheld and not g.withheld.endswith(" missing") for g in person.values())
        total = None if owed else sum(score or 0 for score in scores)
        return [first.student, first.name, *scores, total, sum(maxima.values()), "; ".join(gaps)]

    header = ["student", "name", *grades, "total", "total_max", "notes"]
    return _table([header, *sorted(map(row, people), key=lambda row: str(row[0]))])


def _lasting_ids(grade: Grade, unique_name: bool) -> list[tuple[str, str]]:
    """Moodle numbers its participants afresh for each assignment."""
    ids = [id for id in grade.receipt.ids.items() if id[0] != "moodle"]
    if "moodle" not in grade.receipt.ids:
        return [*ids, ("student", grade.student)]
    return ids or [("name", grade.name)] * (unique_name and bool(grade.name))


def _table(rows: Iterable[Row]) -> str:
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return table.getvalue()


def _cell(value: str | float | None) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if not isinstance(value, str):
        return "" if value is None else f"{value:g}"
    guarded = f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
    # Where the list separator is a semicolon, a spreadsheet starts a new cell after each.
    return re.sub(r";(?=\s*[=+\-@\"])", ";'", guarded)
