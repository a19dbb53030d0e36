"""What people decided: rubrics, marks and overrides. No grading run changes these."""

import sqlite3
import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Generic, TypeVar

from msgspec import Struct, json

from gnnlab.authoring.assignment import RubricItem, Written
from gnnlab.errors import GnnlabError

TOTAL = "total"  # in place of a question, for an override of the whole score
_CLAIM_SECONDS = 180


class Rubric(Struct):
    """`source` is the course's rubric, from which this one was edited. Ids are never reused."""

    items: dict[int, RubricItem]
    last_id: int
    source: list[RubricItem]

    @classmethod
    def of(cls, question: Written) -> "Rubric":
        return cls(dict(enumerate(question.rubric, 1)), len(question.rubric), question.rubric)

    def met(self, mark: "Mark") -> list[RubricItem]:
        return [item for id, item in self.items.items() if id in mark.items]

    def score(self, mark: "Mark", most: float) -> float:
        return min(max(sum(item.points for item in self.met(mark)), 0), most)


class Mark(Struct):
    """Of one text, whoever wrote it."""

    items: list[int]
    comment: str


class Override(Struct):
    """Of one student's question. `answer` is the hash of what it was given for."""

    points: float | None  # None once withdrawn
    reason: str
    answer: str


Decision = TypeVar("Decision", Rubric, Mark, Override)


@dataclass(slots=True)
class Saved(Generic[Decision]):
    value: Decision
    version: int
    marker: str


class Conflict(GnnlabError):
    """Somebody else saved first."""


class Marks:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def all(self, kind: type[Decision]) -> dict[tuple[str, str], Saved[Decision]]:
        """By question and subject: an answer's hash, a student, or "" for a rubric."""
        query = """
            SELECT question, subject, max(version), marker, value FROM marks
            WHERE kind = ? GROUP BY question, subject
        """
        decode = json.Decoder(kind).decode
        return {
            (question, subject): Saved(decode(value), version, marker)
            for question, subject, version, marker, value in self._db.execute(
                query, [kind.__name__]
            )
        }

    def put(self, question: str, subject: str, value: Decision, seen: int, marker: str) -> None:
        """Save over version `seen`, or over nothing if that is 0."""
        kind: str = type(value).__name__
        change = """
            INSERT INTO marks SELECT ?1, ?2, ?3, ?4 + 1, ?5, ?6, ?7 WHERE ?4 = (
                SELECT coalesce(max(version), 0) FROM marks
                WHERE (kind, question, subject) = (?1, ?2, ?3)
            )
        """
        row = (
            kind,
            question,
            subject,
            seen,
            marker,
            datetime.now(UTC).isoformat(),
            json.encode(value).decode(),
        )
        self._db.execute("PRAGMA synchronous = FULL")  # unlike a result, it cannot be made again
        if not self._db.execute(change, row).rowcount:
            raise Conflict("somebody else changed this while you had it open")

    def rubric(self, id: str, question: Written) -> Saved[Rubric]:
        return self.all(Rubric).get((id, "")) or Saved(Rubric.of(question), 0, "")

    def claim(self, marker: str, answers: Iterable[str]) -> str | None:
        """The first that nobody else has open, or failing that the first."""
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            query = "SELECT answer FROM claims WHERE marker != ? AND until > ?"
            taken = {answer for (answer,) in self._db.execute(query, (marker, time.time()))}
            chosen = min(answers, key=taken.__contains__, default=None)
            row = (marker, chosen or "", time.time() + _CLAIM_SECONDS)
            self._db.execute("REPLACE INTO claims VALUES (?, ?, ?)", row)
        return chosen
