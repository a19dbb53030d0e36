"""From what the TA downloaded to one submission for each student."""

import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gnnlab.errors import GnnlabError, Unreadable
from gnnlab.intake.files import Member, archived, printable
from gnnlab.intake.students import Submission
from gnnlab.lms import folders, names
from gnnlab.lms.entries import Upload, children, is_folder, stem
from gnnlab.lms.gradebooks import read_roster
from gnnlab.lms.matching import ANY, Person, bare, squashed
from gnnlab.lms.owners import assign

MAX_DOWNLOAD_BYTES = 16 << 30
MAX_ENTRIES = 50_000
MAX_WRAPPERS = 3
PLAIN = "a folder of files"
_LAYOUTS = {
    "Gradescope": folders.gradescope,
    "Moodle": names.moodle,
    "Blackboard": names.blackboard,
    "Brightspace": names.brightspace,
    "Canvas": names.canvas,
}


@dataclass(frozen=True)
class Intake:
    """`unused` gives each file or folder that is not graded, and why. `notes` are for the TA."""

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
    pattern: str = "",
) -> Intake:
    """`assignment` picks nbgrader's subfolder, and `pattern` reads a site's own names."""
    people = read_roster(roster) if roster else []
    finder = _Finder(people, [*ignore, roster] if roster else ignore, assignment, pattern)
    finder.add(paths)
    uploads = [upload for upload in finder.uploads if upload.student]
    if not uploads:
        raise GnnlabError("there are no submissions there")
    submissions, notes = assign(uploads, people)
    used = {_place(path) for submission in submissions for path in submission.paths}
    unused = {
        str(file): upload.skip or ("an earlier attempt" if upload.files else "an empty folder")
        for upload in finder.uploads
        for file in upload.files or [upload.entry]
        if _place(file) not in used
    }
    layout = " and ".join(dict.fromkeys(finder.layouts))
    return Intake(layout, submissions, sorted(unused.items()), finder.notes + notes)


def _place(path: Path | Member) -> object:
    return (path.path, path.inside) if isinstance(path, Member) else (path, None)


class _Finder:
    def __init__(
        self, roster: Sequence[Person], ignore: Collection[Path], assignment: str, pattern: str
    ) -> None:
        self._roster, self._assignment, self._pattern = roster, assignment, pattern
        self._enrolled = {bare(value) for person in roster for value in person.ids.values()}
        self._ignored = {path.resolve() for path in ignore}
        self.layouts: list[str] = []
        self.uploads: list[Upload] = []
        self.notes: list[str] = []

    def add(self, paths: Sequence[Path]) -> None:
        loose = []
        for path in dict.fromkeys(p.resolve() if p.is_dir() else p.absolute() for p in paths):
            if path.is_dir():
                levels = list(self._levels(Member(path, None, path.name)))
                if not any(self._add_download(*level) for level in levels):
                    self._add_plain(levels[0][1])
            elif path.resolve() not in self._ignored and not self._add_zip(path):
                loose.append(Member(path, None, path.name))
        layout, uploads = self._recognise("", loose)
        self.layouts += [layout] if uploads else []
        self.uploads += uploads
        claimed = {upload.entry for upload in uploads}
        self._add_plain([entry for entry in loose if entry not in claimed])

    def _levels(self, folder: Member) -> Iterator[tuple[str, list[Member]]]:
        """What the folder holds, and then what any lone folder in it holds."""
        for _ in range(MAX_WRAPPERS + 1):
            entries = [entry for entry in children(folder) if entry.path not in self._ignored]
            if len(entries) > MAX_ENTRIES:
                raise GnnlabError(f"{folder} is past the limit of {MAX_ENTRIES:,} entries")
            yield folder.name, entries
            if len(entries) != 1 or not is_folder(folder := entries[0]):
                return
            if bare(folder.name) in self._enrolled:
                return

    def _recognise(self, folder: str, entries: Sequence[Member]) -> tuple[str, list[Upload]]:
        if self._pattern:
            return "the given pattern", list(names.custom(entries, self._pattern))
        for layout, read in _LAYOUTS.items():
            uploads = list(read(entries, self._roster))
            if uploads and 2 * len({upload.entry for upload in uploads}) >= len(entries):
                return layout, uploads
        return "nbgrader", list(folders.nbgrader(entries, self._assignment, folder == "submitted"))

    def _add_download(self, folder: str, entries: list[Member]) -> bool:
        layout, uploads = self._recognise(folder, entries)
        if uploads:
            claimed = {upload.entry for upload in uploads}
            self.layouts.append(layout)
            self.uploads += uploads
            why = f"its name does not fit {layout}. To grade it, give it as a further path"
            self._skip([entry for entry in entries if entry not in claimed], why)
        return bool(uploads)

    def _add_zip(self, path: Path) -> bool:
        """False if it is not a class's zip, but one student's file."""
        if path.suffix.lower() != ".zip" or bare(path.stem) in self._enrolled:
            return False
        if path.stat().st_size > MAX_DOWNLOAD_BYTES:
            raise GnnlabError(f"{path} is past the limit of {MAX_DOWNLOAD_BYTES >> 30} GB")
        try:
            levels = list(self._levels(Member(path, (), path.stem)))
        except (Unreadable, OSError):
            return False
        if any(self._add_download(*level) for level in levels):
            return True
        entries = next((each for _, each in levels if self._is_class(path, each)), [])
        outside = [entry for entry in entries if entry.name in ("", "..")]
        self._skip(outside, "a path outside the archive")
        self._add_plain([entry for entry in entries if entry not in outside])
        return bool(entries)

    def _is_class(self, path: Path, entries: list[Member]) -> bool:
        holders = {
            stem(entry)
            for entry in entries
            for parts, _ in archived(path, entry.inside or ())[1]
            if parts[-1].lower().endswith((".ipynb", ".zip"))
        }
        enrolled = not self._enrolled.isdisjoint(map(bare, holders))
        if enrolled or len(holders) < 2:
            return enrolled
        handout = squashed(self._assignment)
        many = len(holders) > 2 and not (handout and handout in map(squashed, holders))
        self.notes.append(
            f"{printable(path.name)} holds several notebooks, and was taken for "
            + (
                "a class's. If it is one student's, put it in a folder and give that"
                if many
                else "one student's. If it is a class's, unpack it or give a --roster"
            )
        )
        return many

    def _add_plain(self, entries: list[Member]) -> None:
        self.layouts += [PLAIN] if entries else []
        for entry in entries:
            student = unicodedata.normalize("NFC", stem(entry))
            self.uploads.append(Upload(entry, student, Person("", {ANY: student}), [entry]))

    def _skip(self, entries: list[Member], why: str) -> None:
        self.uploads += [Upload(entry, "", Person("", {}), skip=why) for entry in entries]
