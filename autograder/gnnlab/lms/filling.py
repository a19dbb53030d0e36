"""What goes back to the LMS: its own gradebook file with one column filled, and feedback."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from gnnlab.errors import GnnlabError
from gnnlab.lms.columns import decimal_mark, factor, pick
from gnnlab.lms.gradebooks import Gradebook
from gnnlab.lms.matching import ANY, NO_MEMBERS, Person, folded, look_like_groups, match
from gnnlab.records import Grade, Receipt

_WARNINGS = {
    "Canvas": "Canvas imports every cell, blanks too, so a grade entered there since this file was "
    "downloaded would be undone. Read its list of changes before you accept them.",
    "Moodle": "Moodle skips a row whose grade changed there since this file was downloaded.",
    "Brightspace": "Brightspace publishes imported grades to students at once. Its guide says to "
    "remove name and email columns before importing.",
}


@dataclass(frozen=True)
class Filled:
    content: bytes
    column: str
    written: int
    notes: list[str]


def fill(
    template: Path,
    grades: Sequence[Grade],
    *,
    assignment: str,
    title: str,
    out_of: float,
    column: str | None = None,
    scale: bool = False,
) -> Filled:
    book = Gradebook(template)
    chosen = pick(book, column, [assignment, title])
    times = factor(chosen, out_of, scale)
    by_row, notes = _place(grades, book.people)
    numbers, replaced = {}, 0
    for person in book.people:
        old = book.cell(person.row, chosen.index)
        if why := _obstacle(book, person, old, by_row[person], out_of):
            notes.append(f"{person} got no grade: {why}" + (f" (it stays {old})" if old else ""))
        else:
            numbers[person.row] = _number((by_row[person][0].score or 0) * times)
            replaced += bool(old)
    header = book.header[chosen.index]
    if replaced:
        notes.append(f"{replaced} of the filled cells of `{header}` already held something.")
    if not chosen.maximum:
        notes.append(f"The file gives no maximum for `{header}`. The grades are out of {out_of:g}.")
    if any("\ufffd" in person.name for person in book.people):
        notes.append("The file is not Unicode, so names with accents could not be compared.")
    if book.system == "Canvas" and re.search("(Current|Final) (Score|Points|Grade)", header):
        notes.append(f"Canvas takes `{header}` for a total and drops it. Rename the assignment.")
    notes += [_WARNINGS[book.system]] if book.system in _WARNINGS else []
    content = book.table.changed(chosen.index, numbers, decimal_mark(book, chosen))
    return Filled(content, header, len(numbers), notes)


def _place(
    grades: Sequence[Grade], people: Sequence[Person]
) -> tuple[defaultdict[Person, list[Grade]], list[str]]:
    """The grades for each row, and a note for each grade that has no row of its own."""
    claims = [Person(grade.name, grade.receipt.ids or {ANY: grade.student}) for grade in grades]
    matches = match(claims, people)
    pairs = [(a, b) for a, found in zip(claims, matches, strict=True) for b in found.people]
    by_row, notes = defaultdict(list), [NO_MEMBERS] if look_like_groups(pairs) else []
    for grade, claim, found in zip(grades, claims, matches, strict=True):
        if found.doubt:
            notes.append(f"{grade.student} was not written: {found.doubt}")
            grade = Grade(grade.student, "", grade.receipt, None, f"{claim} may be someone else")
        elif not found.people:
            notes.append(f"{claim} matches no row" + _because(grade))
        for person in found.people:
            by_row[person].append(grade)
    for row in by_row.values():
        # Someone who was absent may have been known by fewer ids, and so as another student.
        known = [grade.receipt.ids.items() for grade in row if grade.score is not None]
        row[:] = [
            grade
            for grade in row
            if grade.score is not None
            or not (grade.receipt.ids and any(grade.receipt.ids.items() < ids for ids in known))
        ]
    return by_row, notes


def _because(grade: Grade) -> str:
    return f", and has no score: {grade.withheld}" if grade.score is None else ""


def _obstacle(book: Gradebook, person: Person, old: str, grades: list[Grade], out_of: float) -> str:
    if folded(old) in ("ex", "excused", "exempt"):
        return "excused"
    if len(grades) != 1:
        students = " and ".join(grade.student for grade in grades)
        return f"the row fits {students}" if grades else "nothing was graded for this row"
    if grades[0].score is None:
        return grades[0].withheld or "there is no score"
    if book.system == "Canvas" and old == "N/A":
        return "not assigned in Canvas, or anonymous and not yet posted"
    if folded(book.cell(person.row, "changeable")) in ("no", "nein", "non", "não", "nee"):
        return "the grade is locked in Moodle"
    if book.system == "Moodle" and not 0 <= grades[0].score <= out_of:
        return f"Moodle would skip {grades[0].score:g}, which is not from 0 to {out_of:g}"
    return ""


def _number(value: float) -> str:
    """Never three decimals, which could be read as thousands."""
    return re.sub(r"\.?0{4}$|(\.\d)0{3}$|(\.\d\d)00$", r"\1\2", f"{value:.4f}")


def feedback_archive(pages: Iterable[tuple[Receipt, str]]) -> bytes:
    """The zip of feedback pages that Canvas or Moodle takes back."""
    files = {f"{receipt.feedback}.html": page for receipt, page in pages if receipt.feedback}
    if not files:
        raise GnnlabError("only work from a Canvas or Moodle download can take feedback in a zip")
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, page in files.items():
            archive.writestr(name, page)
    return content.getvalue()
