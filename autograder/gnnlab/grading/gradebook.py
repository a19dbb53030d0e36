"""The gradebook: an SQLite file to which every run appends."""

import hashlib
import platform
import sqlite3
from collections.abc import Iterator
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Self

import msgspec

from gnnlab.errors import GnnlabError
from gnnlab.records import Result

FORMAT_VERSION = 1
_APPLICATION_ID = 0x474E4E4C
_SCHEMA = f"""
BEGIN;
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    assignment TEXT NOT NULL,
    started TEXT NOT NULL,
    checks_hash TEXT NOT NULL,
    environment TEXT NOT NULL,
    environment_hash TEXT NOT NULL
);
CREATE TABLE results (
    student TEXT NOT NULL,
    run INTEGER NOT NULL REFERENCES runs,
    status TEXT NOT NULL,
    submission_hash TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (student, run)
);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
# A student's newest result, except that having no file this time does not undo an earlier one.
_LATEST = """
SELECT record, checks_hash FROM results JOIN runs ON runs.id = run
WHERE run = (
    SELECT run FROM results AS own WHERE own.student = results.student
    ORDER BY own.status = 'missing', run DESC LIMIT 1
)
ORDER BY student
"""


class Gradebook:
    """Held by one grader at a time."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._db = sqlite3.connect(path, timeout=1, isolation_level=None)
        try:
            self._open()
        except BaseException:
            self._db.close()
            raise

    def start_run(self, assignment: str, checks_hash: str, environment: str) -> int:
        earlier = self._db.execute("SELECT assignment FROM runs LIMIT 1").fetchone()
        if earlier and earlier[0] != assignment:
            raise GnnlabError(f"{self._path.parent} holds the grades of {earlier[0]}: use another")
        digest = hashlib.sha256(environment.encode()).hexdigest()
        row = (assignment, datetime.now(UTC).isoformat(), checks_hash, environment, digest)
        run = self._db.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
        assert run is not None
        return run

    def save(self, run: int, result: Result) -> None:
        record = msgspec.json.encode(result).decode()
        row = (result.student, run, result.status.value, result.submission_hash, record)
        self._db.execute("INSERT INTO results VALUES (?, ?, ?, ?, ?)", row)

    def latest(self) -> Iterator[tuple[Result, str]]:
        """Each student's current result, and the hash of the checks that gave it."""
        for record, checks_hash in self._db.execute(_LATEST):
            yield msgspec.json.decode(record, type=Result), checks_hash

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def _open(self) -> None:
        try:
            self._db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
        except sqlite3.DatabaseError as error:
            busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
            cause = "another gnnlab is using it" if busy else str(error)
            raise GnnlabError(f"cannot open {self._path}: {cause}") from None
        if not self._db.execute("SELECT 1 FROM sqlite_master").fetchone():
            self._db.executescript(_SCHEMA)
        if self._pragma("application_id") != _APPLICATION_ID:
            raise GnnlabError(f"{self._path} is not a gnnlab gradebook")
        if self._pragma("user_version") > FORMAT_VERSION:
            raise GnnlabError(f"{self._path} was written by a newer gnnlab: upgrade to open it")
        self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")

    def _pragma(self, name: str) -> int:
        return int(self._db.execute(f"PRAGMA {name}").fetchone()[0])


def this_environment(device: str | None) -> str:
    packages = [f"{name} {version(name)}" for name in ("gnnlab", "numpy", "scipy")]
    if device:
        packages.append(f"torch {version('torch')} on {device}")
    return ", ".join([f"Python {platform.python_version()}", platform.machine(), *packages])
