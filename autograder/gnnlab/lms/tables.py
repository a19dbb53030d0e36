"""A table's cells, and the same file with some of them changed."""

import codecs
import contextlib
import csv
import io
import json
import re
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from gnnlab.errors import GnnlabError
from gnnlab.intake.files import printable

MAX_TABLE_BYTES = 20 << 20
MAX_ROWS = 100_000


class Text:
    """Bytes that are not Unicode are kept as they are, and read as U+FFFD."""

    def __init__(self, data: bytes, separator: str) -> None:
        self.separator = separator
        self._big_endian = data.startswith(codecs.BOM_UTF16_BE)
        self._encoding = json.detect_encoding(data)
        lines = list(io.StringIO(data.decode(self._encoding, "surrogateescape"), newline=""))
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        self.rows, self._records, start = [], [], 0
        for row in reader:
            self.rows.append(_tidy(row))
            self._records.append("".join(lines[start : reader.line_num]))
            start = reader.line_num

    def changed(self, column: int, numbers: Mapping[int, str], decimal_mark: str) -> bytes:
        records = list(self._records)
        for row, number in numbers.items():
            records[row] = self._with(records[row], column, number.replace(".", decimal_mark))
        if self._big_endian:
            return codecs.BOM_UTF16_BE + "".join(records).encode("utf-16-be")
        return "".join(records).encode(self._encoding, "surrogateescape")

    def _with(self, record: str, column: int, text: str) -> str:
        body, separator = record.rstrip("\r\n"), re.escape(self.separator)
        cells = re.findall(rf'( *"(?:[^"]|"")*"|[^{separator}]*){separator}', body + self.separator)
        cells += [""] * (column + 1 - len(cells))
        quoted = cells[column].startswith('"') or self.separator in text
        cells[column] = f'"{text}"' if quoted else text
        return self.separator.join(cells) + record[len(body) :]


class Sheet:
    separator = ""

    def __init__(self, data: bytes, title: str, rows: Iterable[Iterable[object]]) -> None:
        self._data, self._title = data, title
        self.rows = [_tidy("" if cell is None else str(cell) for cell in row) for row in rows]

    def changed(self, column: int, numbers: Mapping[int, str], decimal_mark: str) -> bytes:
        import openpyxl

        book, saved = openpyxl.load_workbook(io.BytesIO(self._data)), io.BytesIO()
        for row, number in numbers.items():
            book[self._title].cell(row + 1, column + 1, float(number))
        book.save(saved)
        return saved.getvalue()


def readings(path: Path) -> list[Text | Sheet]:
    """The tables that the file may be: one for each sheet, or for each separator."""
    _limit(path, path.stat().st_size)
    data = path.read_bytes()
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise GnnlabError(f"{path} is an old or locked Excel file: save it as .xlsx or CSV UTF-8")
    if data.startswith(b"PK\x03\x04"):
        return [*_sheets(path, data)]
    if max(data.count(b"\n"), data.count(b"\r")) > MAX_ROWS:
        raise GnnlabError(f"{path} is past the limit of {MAX_ROWS:,} lines")
    csv.field_size_limit(MAX_TABLE_BYTES)  # Moodle's worksheet holds whole essays
    tables: list[Text | Sheet] = []
    for separator in [mark for mark in ",;\t|" if mark.encode() in data] or [","]:
        with contextlib.suppress(csv.Error, UnicodeError):
            tables.append(Text(data, separator))
    return tables


def _sheets(path: Path, data: bytes) -> list[Sheet]:
    import openpyxl

    try:
        _limit(path, sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()))
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        for sheet in book:
            sheet.reset_dimensions()
        return [Sheet(data, sheet.title, sheet.values) for sheet in book]
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, TypeError, ValueError) as error:
        raise GnnlabError(f"{path} is not an .xlsx workbook ({error})") from None


def _limit(path: Path, size: int) -> None:
    if size > MAX_TABLE_BYTES:
        raise GnnlabError(f"{path} is past the limit of {MAX_TABLE_BYTES >> 20} MB for a table")


def _tidy(cells: Iterable[str]) -> list[str]:
    return [printable(" ".join(cell.split())) if cell else "" for cell in cells]
