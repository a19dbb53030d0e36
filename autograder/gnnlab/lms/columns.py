"""Which column of a gradebook to fill, and with what kind of number."""

import math
import re
from collections.abc import Sequence

from gnnlab.errors import GnnlabError
from gnnlab.lms.gradebooks import Column, Gradebook
from gnnlab.lms.matching import folded, words

_DECIMAL = re.compile(r"-?[\d.,]*([.,])(?:\d\d?|\d{4,})")
_GRADE_WORDS = frozenset({"grade", "mark", "points", "score"})
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def pick(book: Gradebook, asked: str | None, names: Sequence[str]) -> Column:
    if not book.columns and book.system == "Moodle":
        raise GnnlabError("the worksheet has no one number as its maximum grade: is it a scale?")
    if not book.columns:
        raise GnnlabError("the file has no column that takes points: add one, and try again")
    if asked is not None:
        wanted = folded(" ".join(asked.split()))
        fits = [c for c in book.columns if wanted in map(folded, (c.title, book.header[c.index]))]
    else:
        fits = [c for c in book.columns if any(_mentions(c.title, name) for name in names)]
        possible = [c for c in book.columns if book.system or _is_for_grades(book, c)]
        # The only column may be another assignment's, whose grades must not be replaced.
        if not fits and len(possible) == 1 and _is_free(book, possible[0]):
            fits = possible
    if len(fits) != 1:
        choices = "".join(f"\n  {book.header[c.index]}" for c in fits or book.columns)
        raise GnnlabError(
            f"{'more than one' if fits else 'no'} column fits `{asked or names[0]}`. "
            f"Give one of these as --column:{choices}"
        )
    if fits[0].shown:
        raise GnnlabError(f"`{fits[0].title}` is a {fits[0].shown} column, and takes no points")
    return fits[0]


def _mentions(title: str, name: str) -> bool:
    """`HW 3: GCN` mentions `03-gcn`, and `HW 13: GCN` does not."""
    whole, part = (" ".join(word.lstrip("0") for word in words(text)) for text in (title, name))
    return bool(part) and f" {part} " in f" {whole} "


def _is_for_grades(book: Gradebook, column: Column) -> bool:
    """In a plain table, a column that is in use may hold anything."""
    return bool(column.maximum or _GRADE_WORDS & set(words(column.title))) or _is_empty(
        book, column
    )


def _is_free(book: Gradebook, column: Column) -> bool:
    unnamed = book.system == "Moodle" or not _GRADE_WORDS.isdisjoint(words(column.title))
    return unnamed or _is_empty(book, column)


def _is_empty(book: Gradebook, column: Column) -> bool:
    return not any(book.cell(person.row, column.index) for person in book.people)


def factor(column: Column, out_of: float, scale: bool) -> float:
    """What the scores are multiplied by."""
    if not column.maximum:
        return 1
    *whole, fraction = re.split("[.,]", re.sub(r"[^\d.,]", "", column.maximum))
    maximum = float(f"0{''.join(whole)}.{fraction}" if whole else fraction)
    if math.isclose(maximum, out_of):
        return 1
    differ = f"`{column.title}` is out of {column.maximum}, and the grades are out of {out_of:g}"
    if _THOUSANDS.fullmatch(column.maximum):
        raise GnnlabError(f"{differ}. The first can be read in two ways: give it two decimals")
    if not (maximum and out_of):
        raise GnnlabError(f"{differ}. Set its points in the LMS, and download the file again")
    if not scale:
        raise GnnlabError(f"{differ}. Change it in the LMS, or convert them with --scale")
    return maximum / out_of


def decimal_mark(book: Gradebook, chosen: Column) -> str:
    """That of the file's own numbers. Failing those, semicolons go with decimal commas."""
    for column in [chosen, *book.columns]:
        for text in [column.maximum, *(book.cell(each.row, column.index) for each in book.people)]:
            if number := _DECIMAL.fullmatch(text):
                return number[1]
    return "," if book.table.separator == ";" else "."
