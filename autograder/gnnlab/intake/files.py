"""A submission's files, read into memory. Nothing is ever unpacked onto the disk."""

import bisect
import contextlib
import functools
import hashlib
import io
import os
import re
import stat
import threading
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from gnnlab.errors import Unreadable

MAX_BYTES = 256 << 20
MAX_FILES = 5000
MAX_DEPTH = 32
MAX_ZIP_NESTING = 3
# Control characters, bytes that were not text, and marks that reverse what follows.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_CLUTTER = {"__macosx", "__pycache__", "desktop.ini", "site-packages", "thumbs.db", "venv"}

Listing = list[tuple[tuple[str, ...], zipfile.ZipInfo]]


@dataclass(frozen=True)
class Member:
    """A file or folder of a download, to be read under `name`, the one that its student gave it.

    It is at `inside` in the archive `path`, or is `path` itself when `inside` is None.
    """

    path: Path
    inside: tuple[str, ...] | None
    name: str

    def __str__(self) -> str:
        return printable("/".join((str(self.path), *(self.inside or ()))))


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in _CLUTTER or name.endswith("-checkpoint.ipynb")


def printable(name: str) -> str:
    """A file name as text that any page, database or terminal can take."""
    return _UNSAFE.sub("\ufffd", name)


def read_files(paths: Iterable[Path | Member]) -> dict[PurePosixPath, bytes]:
    reader = _Reader()
    taken = set()
    for path in paths:
        member = path if isinstance(path, Member) else Member(path, None, path.name)
        name = PurePosixPath(printable(member.name))
        if name in taken:
            name = PurePosixPath(str(member).lstrip("/"))
        taken.add(name)
        try:
            if member.inside is None:
                reader.add_path(member.path, name)
            else:
                reader.add_archived(member.path, member.inside, name)
        except OSError as error:
            raise Unreadable(f"{name} cannot be read: {error.strerror}") from None
    return reader.files


def fingerprint(paths: Iterable[Path | Member]) -> str:
    """A hash of what `read_files` gives, or of why it refuses."""
    try:
        files = read_files(paths)
    except Unreadable as error:
        return hashlib.sha256(repr(error).encode()).hexdigest()
    digest = hashlib.sha256()
    for name, data in files.items():
        digest.update(f"{name}\0{len(data)}\0".encode())
        digest.update(data)
    return digest.hexdigest()


def on_disk(paths: Iterable[Path | Member]) -> list[Path]:
    return list(dict.fromkeys(path.path if isinstance(path, Member) else path for path in paths))


def archived(path: Path, inside: tuple[str, ...]) -> tuple[zipfile.ZipFile, Listing]:
    """The open archive, and its files at or under `inside`."""
    status = path.stat()
    # A position in an open file must not be shared with another process or thread.
    user = (os.getpid(), threading.get_ident())
    archive, listing = _opened(path, user, (status.st_ino, status.st_ctime_ns, status.st_size))
    start, stop = (
        find(listing, inside, key=lambda entry: entry[0][: len(inside)])
        for find in (bisect.bisect_left, bisect.bisect_right)
    )
    return archive, listing[start:stop]


@functools.lru_cache(maxsize=32)
def _opened(path: Path, user: object, version: object) -> tuple[zipfile.ZipFile, Listing]:
    with _unzipping(printable(path.name)):
        archive = zipfile.ZipFile(path)
    listing = [(_parts(entry), entry) for entry in archive.infolist()]
    return archive, sorted((each for each in listing if each[0][-1]), key=lambda each: each[0])


def _parts(entry: zipfile.ZipInfo) -> tuple[str, ...]:
    """An absolute path starts with an empty part, and a folder ends with one."""
    name = entry.filename
    if not entry.flag_bits & 0x800:
        # macOS and Info-ZIP write UTF-8 without saying so.
        with contextlib.suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return tuple(part for part in re.split(r"[/\\]+", name) if part != ".") or ("",)


@contextlib.contextmanager
def _unzipping(name: object) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise Unreadable(f"{name} is a damaged or locked archive ({error})") from None


class _Reader:
    def __init__(self) -> None:
        self.files: dict[PurePosixPath, bytes] = {}
        self._size = self._count = 0

    def add_path(self, path: Path, name: PurePosixPath) -> None:
        if path.is_symlink():
            raise Unreadable(f"{name} is a link, and links are not followed")
        self._admit(name, path.stat().st_size if path.is_file() else 0)
        if path.is_dir():
            for entry in sorted(path.iterdir()):
                if not is_clutter(entry.name):
                    self.add_path(entry, name / printable(entry.name))
        elif path.is_file():
            self._add(name, path.read_bytes(), nesting=0)

    def add_archived(self, path: Path, inside: tuple[str, ...], name: PurePosixPath) -> None:
        archive, listing = archived(path, inside)
        if not listing:
            raise Unreadable(f"{name} is no longer in {printable(path.name)}")
        holder = PurePosixPath(printable(path.name))
        with _unzipping(holder):
            for parts, entry in listing:
                self._add_entry(archive, entry, holder, name, parts[len(inside) :], nesting=0)

    def _admit(self, name: PurePosixPath, size: int) -> None:
        self._size += size
        self._count += 1
        if self._size > MAX_BYTES:
            raise Unreadable(f"{name} takes it past the size limit of {MAX_BYTES >> 20} MB")
        if self._count > MAX_FILES:
            raise Unreadable(f"it is past the limit of {MAX_FILES:,} files")
        if len(name.parts) > MAX_DEPTH:
            raise Unreadable(f"it is past the limit of {MAX_DEPTH} nested folders")

    def _add(self, name: PurePosixPath, data: bytes, nesting: int) -> None:
        if name.suffix.lower() != ".zip":
            if self.files.setdefault(name, data) != data:
                raise Unreadable(f"it holds two different files called {name}")
            return
        if nesting == MAX_ZIP_NESTING:
            raise Unreadable(f"{name} is past the limit of {MAX_ZIP_NESTING} nested archives")
        # Counted by their signature, because opening the archive would list them all.
        if data.count(b"PK\x01\x02") > MAX_FILES:
            raise Unreadable(f"{name} is past the limit of {MAX_FILES:,} files")
        with _unzipping(name), zipfile.ZipFile(io.BytesIO(data)) as archive:
            for entry in archive.infolist():
                self._add_entry(archive, entry, name, name, _parts(entry), nesting + 1)

    def _add_entry(
        self,
        archive: zipfile.ZipFile,
        entry: zipfile.ZipInfo,
        holder: PurePosixPath,
        folder: PurePosixPath,
        parts: tuple[str, ...],
        nesting: int,
    ) -> None:
        shown = printable(entry.filename).replace("\\", "/")
        if re.search(r"^/|^[A-Za-z]:|(^|/)\.\.(/|$)", shown):
            raise Unreadable(f"{holder} holds {shown}, a path outside the archive")
        if "" in parts or any(map(is_clutter, parts)):
            return
        if stat.S_ISLNK(entry.external_attr >> 16):
            raise Unreadable(f"{holder} holds a link, {shown}, and links are not followed")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # Python expands the others without bound.
            raise Unreadable(f"{holder} is not compressed in the usual way (deflate)")
        name = folder.joinpath(*map(printable, parts)) if parts else folder
        self._admit(name, entry.file_size)
        with archive.open(entry) as member:
            self._add(name, member.read(entry.file_size), nesting)
