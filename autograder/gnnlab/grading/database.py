"""The gradebook's file: its format, and who may write to it."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

import filelock

from gnnlab.errors import GnnlabError

FILE = "gradebook.db"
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
-- Only ever added to. `record` is last because it is long, and SQLite reads a row in order.
CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    student TEXT NOT NULL,
    run INTEGER NOT NULL REFERENCES runs,
    status TEXT NOT NULL,
    submission_hash TEXT NOT NULL,
    summary TEXT NOT NULL,
    record TEXT NOT NULL
);
-- The class as it stands. `basis` is a hash of all that went into the result.
CREATE TABLE students (
    student TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    receipt TEXT NOT NULL,
    basis TEXT NOT NULL,
    result INTEGER NOT NULL REFERENCES results
);
-- What people decided. Only ever added to; the highest version counts.
CREATE TABLE marks (
    kind TEXT NOT NULL,
    question TEXT NOT NULL,
    subject TEXT NOT NULL,
    version INTEGER NOT NULL,
    marker TEXT NOT NULL,
    at TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (kind, question, subject, version)
) WITHOUT ROWID;
CREATE TABLE claims (marker TEXT PRIMARY KEY, answer TEXT NOT NULL, until REAL NOT NULL);
-- What `gnnlab grade` can work out again: the outline, similar pairs, which pages are current.
CREATE TABLE derived (name TEXT PRIMARY KEY, value TEXT NOT NULL);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Busy(GnnlabError):
    pass


def connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=30, isolation_level=None)
    try:
        if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            db.executescript(_SCHEMA)
        if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise GnnlabError(f"{path} is not a gnnlab gradebook")
        if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
            raise GnnlabError(f"{path} was written by a newer gnnlab: upgrade to open it")
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
    except BaseException as error:
        db.close()
        if isinstance(error, sqlite3.DatabaseError):
            raise GnnlabError(f"cannot open {path}: {error}") from None
        raise
    return db


@contextlib.contextmanager
def sole_use(folder: Path) -> Iterator[None]:
    """Held while grading and while writing the pages. Marking goes on beside it."""
    lock = filelock.FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=1)
    except filelock.Timeout:
        raise Busy(f"another gnnlab is grading into {folder}: wait for it to finish") from None
    try:
        yield
    finally:
        lock.release()
