"""The course as one zip, which carries the checks to wherever another tool grades."""

import contextlib
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import FOLDERS, Course
from gnnlab.authoring.packing import as_zip


def files_in(root: Path, *folders: str) -> dict[str, bytes]:
    names = [path.relative_to(root) for folder in folders for path in (root / folder).rglob("*")]
    return {
        name.as_posix(): (root / name).read_bytes()
        for name in names
        if (root / name).is_file()
        if not any(part.startswith(".") or part == "__pycache__" for part in name.parts)
    }


def snapshot(course: Course) -> bytes:
    return as_zip(files_in(course.root, *FOLDERS))


@contextlib.contextmanager
def opened(path: Path, name: str) -> Iterator[Assignment]:
    with tempfile.TemporaryDirectory(prefix="gnnlab-course-") as folder:
        with zipfile.ZipFile(path) as archive:
            archive.extractall(folder)
        yield Assignment(Course(Path(folder)), name)
