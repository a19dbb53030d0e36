"""Finding the one notebook to grade among a student's files."""

import hashlib
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from gnnlab.errors import Ambiguous, Unreadable
from gnnlab.intake.notebooks import read_notebook, read_script
from gnnlab.kit.cells import Cell

Files = Mapping[PurePosixPath, bytes]
MAX_SUPPORT_BYTES = 8 << 20
MAX_SUPPORT_FILES = 200


@dataclass(frozen=True)
class Wanted:
    """What marks a notebook as this assignment's. `others` names the rest of the course."""

    name: str
    answers: Sequence[str]
    handout: Sequence[Cell]
    others: Collection[str]


@dataclass(frozen=True)
class Work:
    file: str
    cells: list[Cell]
    support: dict[str, bytes]
    notes: list[str]

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr((self.cells, sorted(self.support.items()))).encode()).hexdigest()


def choose(files: Files, wanted: Wanted) -> Work:
    candidates, damaged, foreign = _sort(files, wanted)
    # Scripts first: a helper module or an export must not count against its notebook.
    for path in [path for path in candidates if _is_script(path)]:
        others = [cells for other, cells in candidates.items() if other != path]
        if any(_imports(cells, path) or _contains(cells, candidates[path]) for cells in others):
            del candidates[path]
    given, untouched = _lines(wanted.handout), set(wanted.handout)
    worked = {
        path: cells
        for path, cells in candidates.items()
        if any(not _lines([cell]) <= given for cell in cells if cell not in untouched)
    }
    distinct = list({tuple(cells): path for path, cells in reversed(worked.items())}.values())
    if len(distinct) > 1 or (distinct and damaged):
        names = [*sorted(map(str, distinct)), *(f"{path} ({why})" for path, why in damaged.items())]
        raise Ambiguous(f"more than one file could be the submission: {' and '.join(names)}")
    if not distinct and (damaged or foreign or not candidates):
        reasons = [f"{path}: {why}" for path, why in (damaged | foreign).items()]
        raise Unreadable("; ".join(reasons[:3]) or _nothing_in(files))

    path = distinct[0] if distinct else next(iter(candidates))
    notes = [f"{other} was not graded: {why}." for other, why in foreign.items()]
    notes += [
        f"{other} was not graded: it is {'a copy' if other in worked else 'the blank handout'}."
        for other in candidates
        if other != path
    ]
    if not distinct:
        notes.append(f"{path} is the blank handout.")
    support = _support(files, path, notes)
    return Work(str(path), candidates[path], support, notes)


def _sort(
    files: Files, wanted: Wanted
) -> tuple[dict[PurePosixPath, list[Cell]], dict[PurePosixPath, str], dict[PurePosixPath, str]]:
    """This assignment's files, those that cannot be read, and those that are something else."""
    candidates, damaged, foreign = {}, {}, {}
    scripts = b"\n".join(data for path, data in files.items() if _is_script(path))
    for path, data in files.items():
        try:
            if _is_script(path):
                if not any(name.encode() in data.replace(b"\0", b"") for name in wanted.answers):
                    continue
                cells = read_script(data)
            elif ".ipynb" in path.name.lower() and path.suffix.lower() in (
                ".ipynb",
                ".json",
                ".txt",
            ):
                cells = read_notebook(data)
            else:
                continue
        except Unreadable as error:
            damaged[path] = str(error)
            continue
        why = _why_foreign(cells, b"" if _is_script(path) else scripts, wanted)
        if not why:
            candidates[path] = cells
        elif not _is_script(path):
            foreign[path] = why
    return candidates, damaged, foreign


def _why_foreign(cells: Sequence[Cell], helpers: bytes, wanted: Wanted) -> str:
    text = "\n".join(cell.source for cell in cells)
    defined = sum(any(cell.defines(name) for cell in cells) for name in wanted.answers)
    other = next((name for name in wanted.others if name in text), None)
    if other and wanted.name not in text and 2 * defined <= len(wanted.answers):
        return f"it is the notebook of {other}, not of {wanted.name}"
    imported = helpers and re.search(r"(?m)^from \S+ import", text)
    if defined or (imported and any(name.encode() in helpers for name in wanted.answers)):
        return ""
    return f"it defines none of the answers of {wanted.name}"


def _support(files: Files, notebook: PurePosixPath, notes: list[str]) -> dict[str, bytes]:
    """The student's own modules, then their data, as far as the limits allow."""
    beside = {
        path.relative_to(notebook.parent): data
        for path, data in files.items()
        if path != notebook and path.is_relative_to(notebook.parent)
        if path.suffix.lower() not in (".ipynb", ".pyz", ".pdf", ".html")
    }
    folders = {parent for path in beside for parent in path.parents}
    support: dict[str, bytes] = {}
    size = left_out = 0
    for path in sorted(beside, key=lambda path: (not _is_script(path), len(beside[path]), path)):
        size += len(beside[path])
        storable = (
            path not in folders and len(str(path).encode()) < 250 and ".pyz/" not in str(path)
        )
        if storable and size <= MAX_SUPPORT_BYTES and len(support) < MAX_SUPPORT_FILES:
            support[str(path)] = beside[path]
        else:
            left_out += 1
    if left_out:
        limit = f"{MAX_SUPPORT_FILES} files and {MAX_SUPPORT_BYTES >> 20} MB"
        notes.append(f"{left_out} of the files beside the notebook were left out (limit: {limit}).")
    return support


def _is_script(path: PurePosixPath) -> bool:
    return path.suffix.lower() == ".py"


def _imports(cells: Sequence[Cell], script: PurePosixPath) -> bool:
    names = "|".join(re.escape(name) for name in (script.stem, script.parent.name) if name)
    pattern = re.compile(rf"(?m)^[ \t]*(?:import|from|%run)\b.*\b(?:{names})\b")
    return any(cell.is_code and pattern.search(cell.source) for cell in cells)


def _contains(cells: Sequence[Cell], script: Sequence[Cell]) -> bool:
    code = _lines([cell for cell in script if cell.is_code])
    extra = code - _lines(cells)
    return all(line.startswith(("#", "get_ipython()")) for line in extra)


def _lines(cells: Sequence[Cell]) -> set[str]:
    return {line.strip() for cell in cells for line in cell.source.split("\n")} - {""}


def _nothing_in(files: Files) -> str:
    names = ", ".join(str(path) for path in list(files)[:5])
    return f"it holds no notebook, only {names}" if names else "it holds no files"
