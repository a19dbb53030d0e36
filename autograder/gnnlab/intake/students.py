"""Whose files are whose."""

import csv
import io
import json
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from gnnlab.errors import GnnlabError
from gnnlab.intake.files import Member, is_clutter, printable
from gnnlab.records import Receipt


@dataclass(frozen=True)
class Submission:
    """A student on the roster who handed nothing in has no paths.

    `doubt` says why it cannot be told whose files these are, or which of them count.
    """

    student: str
    paths: tuple[Path | Member, ...]
    name: str = ""
    receipt: Receipt = field(default_factory=Receipt)
    doubt: str = ""


def find_submissions(
    paths: Iterable[Path], roster: Mapping[str, str], ignore: Collection[Path] = ()
) -> list[Submission]:
    """Each file given, and each entry of a folder given, belongs to the student it is named for."""
    enrolled = {_folded(student): student for student in roster}
    ignored = {path.resolve() for path in ignore}
    found: defaultdict[str, list[Path]] = defaultdict(list)
    for path in dict.fromkeys(path.resolve() if path.is_dir() else path for path in paths):
        for entry in sorted(path.iterdir()) if path.is_dir() else [path.absolute()]:
            if (path.is_dir() and is_clutter(entry.name)) or entry.resolve() in ignored:
                continue
            stem = printable(entry.name if entry.is_dir() else entry.stem)
            student = enrolled.get(_folded(stem), unicodedata.normalize("NFC", stem))
            if entry not in found[student]:
                found[student].append(entry)
    if not found:
        raise GnnlabError("there are no submissions there")
    return [
        Submission(student, tuple(found[student]), roster.get(student, ""))
        for student in sorted({*found, *roster})
    ]


def read_roster(path: Path) -> dict[str, str]:
    """Names by student, from a table with the columns `student` and, if wanted, `name`."""
    data = path.read_bytes()
    try:
        text = data.decode(json.detect_encoding(data))
        for separator in ",;\t|":
            rows = list(csv.reader(io.StringIO(text, newline=None), delimiter=separator))
            for number, row in enumerate(rows):
                header = [_folded(title) for title in row]
                if "student" in header:
                    return _names(header, rows[number + 1 :])
    except UnicodeError:
        raise GnnlabError(f"{path} is not Unicode text: save it as CSV UTF-8") from None
    except csv.Error as error:
        raise GnnlabError(f"{path} is not a CSV file: {error}") from None
    raise GnnlabError(f"{path} has no column headed `student`")


def _names(header: list[str], rows: list[list[str]]) -> dict[str, str]:
    names: dict[str, str] = {}
    seen = set()
    for row in rows:
        record = dict(
            zip(header, (printable(" ".join(cell.split())) for cell in row), strict=False)
        )
        student = record.get("student", "")
        if not student or _folded(student) == "student":
            continue
        if _folded(student) in seen:
            raise GnnlabError(f"the roster lists {student} twice")
        seen.add(_folded(student))
        names[student] = record.get("name", "")
    return names


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip().casefold()
