"""Looking through a download, whether it is a zip or a folder."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePosixPath

from gnnlab.errors import Unreadable
from gnnlab.intake.files import Member, archived, is_clutter, printable, read_files
from gnnlab.lms.matching import Person


@dataclass(frozen=True)
class Upload:
    """What one entry of a download says. An entry that is not work has a reason to `skip` it.

    attempt: the LMS's own words for the time, where it keeps earlier attempts.
    unowned: why the people behind it may look absent.
    """

    entry: Member
    student: str
    owner: Person
    files: list[Member] = field(default_factory=list)
    attempt: str = ""
    time: datetime | None = None
    late: bool = False
    feedback: str = ""
    skip: str = ""
    doubt: str = ""
    unowned: str = ""


def is_folder(entry: Member) -> bool:
    if entry.inside is None:
        return entry.path.is_dir() and not entry.path.is_symlink()
    return any(parts != entry.inside for parts, _ in archived(entry.path, entry.inside)[1])


def children(folder: Member) -> list[Member]:
    """Paths that lead outside are kept, so that reading them refuses their submission."""
    if folder.inside is None:
        found = [Member(path, None, path.name) for path in sorted(folder.path.iterdir())]
    else:
        depth, listing = len(folder.inside), archived(folder.path, folder.inside)[1]
        names = dict.fromkeys(parts[depth] for parts, _ in listing if len(parts) > depth)
        found = [Member(folder.path, (*folder.inside, name), name) for name in names]
    return [entry for entry in found if entry.name == ".." or not is_clutter(entry.name)]


def contents(entry: Member, name: str = "") -> list[Member]:
    """What is in a folder, or else the entry itself, under the name that its student gave it."""
    try:
        if is_folder(entry):
            return children(entry)
    except OSError:
        pass  # reading it will say why, for this student alone
    return [Member(entry.path, entry.inside, name or entry.name)]


def stem(entry: Member) -> str:
    return printable(entry.name if is_folder(entry) else PurePosixPath(entry.name).stem)


def text(entry: Member) -> str:
    """Nothing for an entry that cannot be read."""
    try:
        return b"".join(read_files([entry]).values()).decode("utf-8-sig", "replace")
    except Unreadable:
        return ""
