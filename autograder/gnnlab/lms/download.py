"""From what the TA downloaded to one submission for each student."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gnnlab.intake.students import Submission, find_submissions, read_roster


@dataclass(frozen=True)
class Intake:
    """`unused` gives each file that is not graded, and why. `notes` are for the TA to read."""

    layout: str
    submissions: list[Submission]
    unused: list[tuple[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def take_in(
    paths: Sequence[Path],
    roster: Path | None,
    ignore: Collection[Path] = (),
    *,
    assignment: str = "",
) -> Intake:
    names = read_roster(roster) if roster else {}
    ignored = [*ignore, roster] if roster else ignore
    return Intake("a folder of files", find_submissions(paths, names, ignored))
