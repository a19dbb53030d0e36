"""A submission's files, read into memory. Nothing is ever unpacked onto the disk."""

import io
import re
import stat
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path, PurePosixPath, PureWindowsPath

from gnnlab.errors import Unreadable

MAX_BYTES = 256 << 20
MAX_FILES = 5000
MAX_DEPTH = 32
MAX_ZIP_NESTING = 3
# Control characters, bytes that were not text, and marks that reverse what follows.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_CLUTTER = {"__macosx", "__pycache__", "desktop.ini", "site-packages", "thumbs.db", "venv"}


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in _CLUTTER or name.endswith("-checkpoint.ipynb")


def printable(name: str) -> str:
    """A file name as text that any page, database or terminal can take."""
    return _UNSAFE.sub("\ufffd", name)


def read_files(paths: Iterable[Path]) -> dict[PurePosixPath, bytes]:
    reader = _Reader()
    for path in paths:
        name = PurePosixPath(printable(path.name))
        if any(name in (taken, *taken.parents) for taken in reader.files):
            name = PurePosixPath(printable(path.as_posix()).lstrip("/"))
        try:
            reader.add_path(path, name)
        except OSError as error:
            raise Unreadable(f"{name} cannot be read: {error.strerror}") from None
    return reader.files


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
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                for entry in archive.infolist():
                    self._add_entry(archive, entry, name, nesting + 1)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            raise Unreadable(f"{name} is a damaged or locked archive ({error})") from None

    def _add_entry(
        self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: PurePosixPath, nesting: int
    ) -> None:
        inner = PureWindowsPath(printable(entry.filename))  # knows both separators
        if inner.anchor or ".." in inner.parts:
            raise Unreadable(f"{name} holds {inner.as_posix()}, a path outside the archive")
        if entry.is_dir() or any(map(is_clutter, inner.parts)):
            return
        if stat.S_ISLNK(entry.external_attr >> 16):
            raise Unreadable(f"{name} holds a link, {inner.as_posix()}, and links are not followed")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # Python expands the others without bound.
            raise Unreadable(f"{name} is not compressed in the usual way (deflate)")
        self._admit(name.joinpath(*inner.parts), entry.file_size)
        with archive.open(entry) as member:
            self._add(name.joinpath(*inner.parts), member.read(entry.file_size), nesting)
