"""Reading a notebook leniently: cell text is kept and everything else is ignored."""

import ast
import codecs
import json
import re
import warnings

import msgspec

from gnnlab.errors import Unreadable
from gnnlab.kit.cells import Cell

MAX_CELLS = 2000
MAX_CELL_CODE = 300_000
MAX_TEXT = 4_000_000
_CHUNK = 1 << 20
_FIRST_LINE = "pass  # not a header"
_NOT_NOTEBOOKS = {
    b"%pdf": "a PDF file",
    b"<": "an HTML page",
    b"pk\x03\x04": "a zip archive or an office document",
}


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] | None = None


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def read_notebook(data: bytes) -> list[Cell]:
    chunks = (data[start : start + _CHUNK] for start in range(0, len(data), _CHUNK))
    utf8 = bytearray()
    # By the chunk, since one emoji would make a 200 MB notebook an 800 MB string.
    for text in codecs.iterdecode(chunks, json.detect_encoding(data), "replace"):
        utf8 += text.encode(errors="replace")
    try:
        notebook = msgspec.json.decode(utf8, type=_Notebook)
    except (msgspec.DecodeError, RecursionError) as error:
        raise Unreadable(_why_not(bytes(utf8[:1024]), error)) from None
    _limit_count(len(notebook.cells))
    return _limited([Cell.read(cell.cell_type, cell.source or "") for cell in notebook.cells])


def read_script(data: bytes) -> list[Cell]:
    """A notebook exported as .py, by Jupyter, VS Code, Colab or jupytext."""
    import jupytext  # slow to import, and seldom needed

    if len(data) > MAX_CELL_CODE:
        raise Unreadable(f"it is past the limit of {MAX_CELL_CODE:,} bytes for a script")
    text = Cell.read("code", data.decode(json.detect_encoding(data), "replace")).source
    text = re.sub(r"(?m)^# In\[.*\]:$", "", _COLAB_MAGIC_CELL.sub(_uncommented, text))
    form = "py:percent" if re.search(r"(?m)^# %%(?!\w)", text) else "py:light"
    cells: list[Cell] = []
    # The leading line keeps jupytext from taking the student's first comment for a header.
    for found in jupytext.reads(f"{_FIRST_LINE}\n\n{text}\n", form).cells:
        cell = Cell.read(found.cell_type, found.source.removeprefix(_FIRST_LINE))
        if cells and cell.is_code and re.match(r"(else|elif|except|finally)\b", cell.source):
            cell = Cell(True, f"{cells.pop().source}\n{cell.source}")
        cells.append(_as_prose(cell) or cell)
    _limit_count(len(cells))
    return cells


_COLAB_MAGIC_CELL = re.compile(r"(?m)^# Commented out IPython magic.*\n(# %%\w.*\n(?:#.*\n?)*)")


def _uncommented(match: re.Match[str]) -> str:
    magic, _, body = re.sub(r"(?m)^# ?", "", match[1]).partition("\n")
    return body if re.match(r"%%(time|capture|prun)\b", magic) else ""


def _as_prose(cell: Cell) -> Cell | None:
    """Colab exports Markdown as bare strings."""
    if not (cell.is_code and cell.source.startswith('"""') and cell.source.endswith('"""')):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.literal_eval("r" + cell.source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return Cell(False, cell.source[3:-3].strip())


def _limit_count(cells: int) -> None:
    if cells > MAX_CELLS:
        raise Unreadable(f"it is past the limit of {MAX_CELLS:,} cells")


def _limited(cells: list[Cell]) -> list[Cell]:
    if any(cell.is_code and len(cell.source) > MAX_CELL_CODE for cell in cells):
        raise Unreadable(f"a code cell is past the limit of {MAX_CELL_CODE:,} characters")
    # Colab pastes pictures into the text itself.
    pasted = re.compile(r"data:image/\w+;base64,[\w+/=]+")
    cells = [
        c if c.is_code else Cell(False, pasted.sub("a pasted picture", c.source)) for c in cells
    ]
    if sum(len(cell.source) for cell in cells) > MAX_TEXT:
        raise Unreadable(f"its cells are past the limit of {MAX_TEXT:,} characters")
    return cells


def _why_not(start: bytes, error: Exception) -> str:
    start = start.lstrip().lower()
    if not start:
        return "it is empty"
    for signature, what in _NOT_NOTEBOOKS.items():
        if start.startswith(signature):
            return f"it is {what}, not a notebook"
    if isinstance(error, RecursionError):
        return "it is nested past the JSON reader's limit"
    if "truncated" in str(error):
        return "it is cut short, perhaps by a failed upload"
    return f"it is not a valid notebook ({error})"
