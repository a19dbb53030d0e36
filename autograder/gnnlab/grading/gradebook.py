"""The gradebook: every result ever reached, and which one counts for each student."""

import contextlib
import hashlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self, TypeVar

from msgspec import json

from gnnlab.errors import GnnlabError
from gnnlab.grading import database
from gnnlab.grading.marks import Marks
from gnnlab.grading.outline import Outline
from gnnlab.grading.summary import Summary
from gnnlab.records import Receipt, Result

T = TypeVar("T")
_ENTRIES = """
SELECT students.student, name, receipt, basis, result, checks_hash, summary
FROM students JOIN results ON results.id = result JOIN runs ON runs.id = run
ORDER BY students.student
"""
_RECEIPT, _SUMMARY = json.Decoder(Receipt), json.Decoder(Summary)


@dataclass(slots=True)
class Entry:
    """A student, and the result that counts."""

    student: str
    name: str
    receipt: Receipt
    basis: str
    result: int
    checks_hash: str
    summary: Summary


class Gradebook:
    def __init__(self, folder: Path, *, create: bool = False) -> None:
        if not (create or (folder / database.FILE).is_file()):
            raise GnnlabError(f"{folder} has no {database.FILE}: give the --out of `gnnlab grade`")
        self.folder = folder
        self._db = database.connect(folder / database.FILE)
        self.marks = Marks(self._db)

    @property
    def outline(self) -> Outline:
        if outline := self.recall("outline", Outline):
            return outline
        raise GnnlabError(f"nothing has been graded into {self.folder} yet")

    def adopt(self, outline: Outline) -> None:
        earlier = self._db.execute("SELECT assignment FROM runs LIMIT 1").fetchone()
        if earlier and earlier[0] != outline.name:
            raise GnnlabError(f"{self.folder} holds the grades of {earlier[0]}: use another")
        self.remember("outline", outline)

    def start_run(self, environment: str) -> int:
        outline, digest = self.outline, hashlib.sha256(environment.encode()).hexdigest()
        row = (
            outline.name,
            datetime.now(UTC).isoformat(),
            outline.checks_hash,
            environment,
            digest,
        )
        run = self._db.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
        assert run is not None
        return run

    def save(
        self, run: int, result: Result, summary: Summary, receipt: Receipt, basis: str
    ) -> None:
        row = (result.student, run, result.status.value, result.submission_hash)
        with self.together():
            id = self._db.execute(
                "INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                (*row, _text(summary), _text(result)),
            ).lastrowid
            self._db.execute(
                "REPLACE INTO students VALUES (?, ?, ?, ?, ?)",
                (result.student, result.name, _text(receipt), basis, id),
            )

    def describe(self, student: str, name: str, receipt: Receipt) -> None:
        change = "UPDATE students SET name = ?, receipt = ? WHERE student = ?"
        self._db.execute(change, (name, _text(receipt), student))

    def remove(self, students: Collection[str]) -> None:
        """From the class. Their results and marks stay."""
        for student in students:
            if not self._db.execute("DELETE FROM students WHERE student = ?", [student]).rowcount:
                raise GnnlabError(f"{self.folder} has no student {student}")

    def entries(self) -> list[Entry]:
        rows = self._db.execute(_ENTRIES)
        return [
            Entry(who, name, _RECEIPT.decode(receipt), basis, id, checks, _SUMMARY.decode(summary))
            for who, name, receipt, basis, id, checks, summary in rows
        ]

    def result(self, entry: Entry) -> Result:
        [(record,)] = self._db.execute("SELECT record FROM results WHERE id = ?", [entry.result])
        return json.decode(record, type=Result)

    def remember(self, name: str, value: object) -> None:
        self._db.execute("REPLACE INTO derived VALUES (?, ?)", (name, _text(value)))

    def recall(self, name: str, kind: type[T]) -> T | None:
        row = self._db.execute("SELECT value FROM derived WHERE name = ?", [name]).fetchone()
        return json.decode(row[0], type=kind) if row else None

    @contextlib.contextmanager
    def together(self) -> Iterator[None]:
        """All of the changes inside, or none."""
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    def close(self) -> None:
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _text(value: Any) -> str:
    return json.encode(value).decode()
