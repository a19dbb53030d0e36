"""Whose files are whose."""

from dataclasses import dataclass, field
from pathlib import Path

from gnnlab.intake.files import Member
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
