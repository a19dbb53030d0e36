"""The handout: the author's notebook, with its derived parts filled in.

Authors leave marks, and `refresh` writes what follows from the checks and the reference:

    a code cell starting `# Setup`          the lines that load the kit, then the author's own
    a heading such as `### q1`              the question's title and points
    a code cell starting `# Answer to q1`   the stubs
"""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.snippets import source_file
from gnnlab.errors import GnnlabError
from gnnlab.intake.notebooks import read_notebook
from gnnlab.kit.cells import SETUP_MARK, Cell, heading
from gnnlab.kit.records import in_words

WRITE_HERE = "*Replace this line with your answer.*"
_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
_SETUP = """\
{mark}: run this cell first.
import sys
from pathlib import Path
from zipfile import is_zipfile

kit = Path("{kit}").resolve(){download}
if not is_zipfile(kit):
    raise FileNotFoundError(
        f"Put {kit}, which came with this notebook, in {{kit.parent}} and run this cell again. "
        "In Colab, upload it in the Files pane on the left."
    )
sys.path.insert(0, str(kit))
from gnnlab.kit import Grader

grader = Grader("{name}", globals())"""
_DOWNLOAD = """
if not is_zipfile(kit):
    from urllib.request import urlopen

    try:
        kit.write_bytes(urlopen({url!r}, timeout=30).read())
    except OSError as error:
        print("The kit could not be downloaded:", error)"""


def answer_mark(question: str) -> str:
    return f"# Answer to {question}"


def answer_cells(assignment: Assignment) -> dict[str, int]:
    """Where in the handout each question, code or written, is answered."""
    places: dict[str, int] = {}
    written = ""
    for place, cell in enumerate(assignment.handout):
        places |= {q.id: place for q in assignment.questions if _is_answer_cell(cell, q.id)}
        written = next((w for w in assignment.written if heading(w).search(cell.source)), written)
        if cell.source == WRITE_HERE:
            places[written] = place
    return places


def check_line(question: str) -> str:
    return f'grader.check("{question}")'


def _is_answer_cell(cell: Cell, question: str) -> bool:
    return cell.is_code and cell.source.partition("\n")[0].strip() == answer_mark(question)


def refresh(assignment: Assignment, cells: Sequence[Cell]) -> list[Cell]:
    if faults := _missing_marks(assignment, cells):
        raise GnnlabError(f"the notebook of {assignment.name} needs exactly one {faults[0]}")
    try:
        return [Cell(cell.is_code, _refreshed(assignment, cell)) for cell in cells]
    except ValueError as error:
        raise GnnlabError(str(error)) from None


def as_ipynb(cells: Sequence[Cell], jupytext_formats: str = "") -> bytes:
    """Nothing but the cells' text goes in, so no output or metadata can leak."""
    pairing = {"jupytext": {"formats": jupytext_formats}} if jupytext_formats else {}
    notebook = {
        "cells": [
            {
                "cell_type": "code" if cell.is_code else "markdown",
                "id": f"cell-{number}",
                "metadata": {},
                "source": cell.source.splitlines(keepends=True),
                **({"execution_count": None, "outputs": []} if cell.is_code else {}),
            }
            for number, cell in enumerate(cells, 1)
        ],
        "metadata": {"kernelspec": _KERNEL, "language_info": {"name": "python"}, **pairing},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, ensure_ascii=False, sort_keys=True).encode() + b"\n"


def sync(assignment: Assignment) -> list[Path]:
    """Bring both files of the pair up to date with the newer one. Returns those rewritten."""
    import jupytext

    existing = [path for path in _pair(assignment) if path.exists()]
    if not existing:
        raise GnnlabError(f"{_pair(assignment)[0]} does not exist")
    newest = max(existing, key=lambda path: path.stat().st_mtime_ns)
    cells = refresh(assignment, _read(newest))
    notebook = as_ipynb(cells, "ipynb,md")
    markdown = jupytext.writes(jupytext.reads(notebook.decode(), "ipynb"), "md").encode()
    rewritten = []
    for path, content in zip(_pair(assignment), (markdown, notebook), strict=True):
        if path not in existing or _read(path) != cells:
            path.write_bytes(content)
            rewritten.append(path)
    return rewritten


def is_stale(assignment: Assignment) -> bool:
    cells = assignment.handout
    return cells != refresh(assignment, cells) or cells != _read(_pair(assignment)[0])


def _pair(assignment: Assignment) -> tuple[Path, Path]:
    return assignment.notebook_file.with_suffix(".md"), assignment.notebook_file


def _read(path: Path) -> list[Cell]:
    if path.suffix == ".ipynb":
        return read_notebook(path.read_bytes())
    import jupytext  # slow to import, and not needed for grading

    notebook = jupytext.reads(path.read_text(encoding="utf-8-sig"), "md")
    return [Cell.read(cell.cell_type, cell.source) for cell in notebook.cells]


def _refreshed(assignment: Assignment, cell: Cell) -> str:
    if not cell.is_code:
        return _with_headings(assignment, cell.source)
    if cell.source.startswith(SETUP_MARK):
        own = re.sub(r"(?s)\A.*?\ngrader = Grader[^\n]*|\A[^\n]*", "", cell.source, count=1)
        kit, folder = assignment.kit_name, assignment.course.settings.kit_url.rstrip("/")
        download = _DOWNLOAD.format(url=f"{folder}/{kit}") if folder else ""
        loader = _SETUP.format(mark=SETUP_MARK, kit=kit, download=download, name=assignment.name)
        return f"{loader}\n\n{own.strip()}".rstrip()
    for question in assignment.questions:
        if _is_answer_cell(cell, question.id):
            stubs = [source_file(assignment.reference_file).stub(n) for n in question.answers]
            gap = "\n\n\n" if any("\n" in stub for stub in stubs) else "\n"
            return f"{answer_mark(question.id)}\n{gap.join(stubs)}"
    return cell.source


def _with_headings(assignment: Assignment, source: str) -> str:
    titles = [(q.id, q.title, assignment.points(q)) for q in assignment.questions]
    titles += [(id, written.title, written.points) for id, written in assignment.written.items()]
    for id, title, points in titles:
        if found := heading(id).search(source):
            line = f"{found[1]} {id}. {title} ({in_words(points)})"
            source = source[: found.start()] + line + source[found.end() :]
    return source


def _missing_marks(assignment: Assignment, cells: Sequence[Cell]) -> list[str]:
    code = [cell.source for cell in cells if cell.is_code]
    prose = "\n".join(cell.source for cell in cells if not cell.is_code)
    counts = {f"cell starting `{SETUP_MARK}`": sum(c.startswith(SETUP_MARK) for c in code)}
    for id in [*(question.id for question in assignment.questions), *assignment.written]:
        counts[f"heading `### {id}`"] = len(heading(id).findall(prose))
    for id in (question.id for question in assignment.questions):
        counts[f"cell starting `{answer_mark(id)}`"] = sum(_is_answer_cell(c, id) for c in cells)
        counts[f"cell `{check_line(id)}`"] = code.count(check_line(id))
    blanks = sum(cell.source == WRITE_HERE for cell in cells)
    counts[f"cell `{WRITE_HERE}` for each written question"] = blanks - len(assignment.written) + 1
    return [what for what, count in counts.items() if count != 1]
