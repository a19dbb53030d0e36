"""A notebook as its text alone, which is all that every editor keeps."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

SETUP_MARK = "# Setup"


@dataclass(frozen=True)
class Cell:
    is_code: bool
    source: str

    @classmethod
    def read(cls, cell_type: str, source: str | Iterable[str]) -> "Cell":
        text = "".join(source).replace("\r\n", "\n").replace("\r", "\n")
        return cls(cell_type == "code", text.lstrip("\ufeff").rstrip())

    def defines(self, name: str) -> bool:
        pattern = rf"^[ \t]*(?:(?:def|class)[ \t]+{name}\b|{name}[ \t]*(?::[^=\n]+)?=(?!=))"
        return self.is_code and bool(name in self.source and re.search(pattern, self.source, re.M))


def setup_of(handout: Sequence[Cell]) -> str:
    return next(c.source for c in handout if c.is_code and c.source.startswith(SETUP_MARK))


def heading(question: str) -> re.Pattern[str]:
    """Matches the line that opens a question, such as `### w1. Why it works (2 points)`."""
    return re.compile(rf"^(#{{1,6}})[ \t]*{re.escape(question)}(?:[.:].*)?$", re.M | re.I)


def written_answer(question: str, cells: Sequence[Cell], handout: Sequence[Cell]) -> str | None:
    """What the student added between the question's heading and the handout's next heading.

    None when the heading is gone, since the answer may then be anywhere.
    """
    given = {cell.source for cell in handout}
    prose = [line for cell in handout if not cell.is_code for line in cell.source.splitlines()]
    headings = {line.partition(".")[0] for line in prose if line.startswith("#")}
    opening = heading(question)
    prompt = _section(handout, opening, headings) or []
    found = _section(cells, opening, headings)
    if found is None:
        return None
    # Whole cells go first, so that a line the answer shares with the prompt, such as $$, stays.
    left = Counter(line.strip() for _, line in prompt)
    left -= Counter(line.strip() for cell, line in found if cell.source in given)
    lines = []
    for cell, line in found:
        if line.strip() and left[line.strip()] and cell.source not in given:
            left[line.strip()] -= 1
        elif cell.source not in given:
            lines.append(line)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _section(
    cells: Sequence[Cell], opening: re.Pattern[str], headings: set[str]
) -> list[tuple[Cell, str]] | None:
    lines: list[tuple[Cell, str]] = []
    inside = seen = False
    for cell in cells:
        if not (inside or opening.search(cell.source)):
            continue
        for line in [*cell.source.splitlines(), ""]:
            if line.startswith("#") and not cell.is_code:
                if opening.match(line):
                    inside = seen = True
                    continue
                inside = inside and line.partition(".")[0] not in headings
            if inside:
                lines.append((cell, line))
    return lines if seen else None


def last_definitions(code: Mapping[int, str], names: Iterable[str]) -> list[int]:
    """The numbers of the cells that define these names last."""
    defining = [[n for n in code if Cell(True, code[n]).defines(name)] for name in names]
    return sorted({numbers[-1] for numbers in defining if numbers})


def cells_to_run(
    cells: Sequence[Cell], handout: Sequence[Cell], answers: Sequence[str]
) -> tuple[dict[int, str], list[str]]:
    """Code by cell number, and notes. An untouched stub does not undo an answer above it."""
    code: dict[int, str] = {}
    notes = []
    given = set(handout)
    answered: set[str] = set()
    for number, cell in enumerate(cells, 1):
        if not (cell.is_code and cell.source):
            continue
        names = set(filter(cell.defines, answers))
        if cell not in given:
            answered |= names
        elif names and names <= answered:
            notes.append(f"Cell {number} was skipped: it is an untouched stub, answered above.")
            continue
        code[number] = cell.source
    return code, notes
