"""The people and the grade columns of a roster or of an LMS's gradebook file."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from gnnlab.errors import GnnlabError
from gnnlab.lms.matching import ANY, KINDS, Person, folded, squashed
from gnnlab.lms.tables import readings
from gnnlab.lms.times import read_time

NUMBER = re.compile(r"-?\d[\d.,]*")
_TITLES = {kind: kind for kind in KINDS} | {
    "username": "username sisloginid login",
    "sid": "sid id studentid studentnumber sisuserid orgdefinedid idnumber",
    "email": "email emailaddress",
    "name": "name fullname studentname vollständigername nomcomplet nombrecompleto nomecompleto",
    "first": "firstname",
    "last": "lastname",
    "group": "group groupname team gruppe groupe grupo gruppo groep grupa grupp ryhmä группа",
    "section": "section sections",
    "maximum": "maxpoints maxscore maximumgrade outof",
}
_ROLES = {word: role for role, text in _TITLES.items() for word in text.split()}
_TEST_STUDENT = ("studenttest", "teststudent")
_CANVAS_COLUMN = re.compile(r"(.*) \(\d+\)")
_PARTICIPANT = re.compile(r"\D+(\d+)")
_HEADERS = {
    "Blackboard": r"(?P<title>.*) \[[^\]\d]*(?P<max>\d[\d.,]*)?(?: Score| (?P<shown>Percentage|"
    r"Letter|Text|Complete.*)|[^\]]*)\] ?\|\d+",
    "Brightspace": r"(?P<title>.*) (?:Points Grade|(?P<shown>Grade Symbol|Text Grade))"
    r"(?: <(?:.*MaxPoints:(?P<max>[\d.,]+))?.*>)?",
}


@dataclass(frozen=True)
class Column:
    """`shown` names what the column holds, if not points."""

    index: int
    title: str
    maximum: str = ""
    shown: str = ""


class Gradebook:
    """`system` is empty for a table that is no LMS's."""

    def __init__(self, path: Path) -> None:
        headers = [
            (_likeness(table.rows[top:][:3]), table, top)
            for table in readings(path)
            for top in range(min(len(table.rows), 30))
        ]
        if not any(likeness for likeness, _, _ in headers):
            raise GnnlabError(
                f"{path} has no column headed `student` and is no LMS's gradebook, or a "
                "quotation mark in it is out of place"
            )
        _, self.table, top = max(headers, key=lambda header: header[0])
        self.header = self.table.rows[top]
        self._rows = {
            number: row + [""] * (len(self.header) - len(row))
            for number, row in enumerate(self.table.rows)
            if number > top and any(row) and row != self.header
        }
        for number, row in self._rows.items():
            if any(row[len(self.header) :]):
                raise GnnlabError(f"{path}, row {number + 1} has more cells than the header")
        self._roles: dict[str, int] = {}
        for index, title in enumerate(self.header):
            self._roles.setdefault(_ROLES.get(squashed(title), ""), index)
        self.system, self.columns = self._recognise()
        self.people = [each for number in self._rows if (each := self._person(number))]

    def cell(self, row: int, column: int | str) -> str:
        index = column if isinstance(column, int) else self._roles.get(column)
        return "" if index is None else self._rows[row][index]

    def _recognise(self) -> tuple[str, list[Column]]:
        titles = [squashed(title) for title in self.header]
        numbered = "section" in titles and any(map(_CANVAS_COLUMN.fullmatch, self.header))
        if "id" in titles and ("sisloginid" in titles or numbered):
            return "Canvas", self._canvas(titles)
        if _is_moodle(self.header, list(self._rows.values())):
            return "Moodle", self._moodle()
        for system, pattern in _HEADERS.items():
            found = [re.fullmatch(pattern, title) for title in self.header]
            if any(found):
                return system, [
                    Column(index, each["title"], each["max"] or "", each["shown"] or "")
                    for index, each in enumerate(found)
                    if each
                ]
        maxima = {title: self._constant(index) for index, title in enumerate(titles)}
        shared = self._constant(self._roles["maximum"]) if "maximum" in self._roles else ""
        return "", [
            Column(index, self.header[index], maxima.get(f"{title}maxpoints") or shared)
            for index, title in enumerate(titles)
            if title and title not in _ROLES
            if not re.search("maxpoints$|submission(time|id|count)$|lateness|^status$", title)
        ]

    def _canvas(self, titles: list[str]) -> list[Column]:
        self._roles = {role: i for role, i in self._roles.items() if role not in (ANY, "sid")}
        for role, title in [("canvas", "id"), ("name", "student"), ("sid", "sisuserid")]:
            self._roles |= {role: titles.index(title)} if title in titles else {}
        # The rows with no id, whose labels are translated: posting policy, then points possible.
        above = [row for row in self._rows.values() if not row[self._roles["canvas"]]]
        return [
            Column(index, found[1], next((r[index] for r in above if NUMBER.match(r[index])), ""))
            for index, title in enumerate(self.header)
            if (found := _CANVAS_COLUMN.fullmatch(title))
        ]

    def _moodle(self) -> list[Column]:
        """Its headers are translated, so columns are known by their places."""
        self._rows = {n: row for n, row in self._rows.items() if _PARTICIPANT.fullmatch(row[0])}
        self._roles = {role: i for role, i in self._roles.items() if i} | {"moodle": 0}
        times = _last_modified(self.header) or [len(self.header) - 1]
        for index in range(2, times[0]):
            if any(re.fullmatch(r"\S+@\S+", row[index]) for row in self._rows.values()):
                self._roles = {"name": 1, "email": index} | self._roles
        if len(times) > 1:
            self._roles["time"] = times[0]
        top = max((i for i in range(2, times[0]) if self._constant(i)), default=None)
        if top is None:
            return []
        self._roles["changeable"] = top + 1
        return [Column(top - 1, self.header[top - 1], self._constant(top))]

    def _constant(self, index: int) -> str:
        values = {row[index] for row in self._rows.values()} - {""}
        return values.pop() if len(values) == 1 and NUMBER.fullmatch(min(values)) else ""

    def _person(self, row: int) -> Person | None:
        # Brightspace writes #123, and a pass through pandas 123.0.
        cells = {kind: re.sub(r"^#|^(\d+)\.0$", r"\1", self.cell(row, kind)) for kind in KINDS}
        ids = {kind: value for kind, value in cells.items() if value}
        name = self.cell(row, "name") or f"{self.cell(row, 'first')} {self.cell(row, 'last')}"
        if self.system == "Canvas" and ("canvas" not in ids or squashed(name) in _TEST_STUDENT):
            return None
        if self.system == "Moodle":
            ids["moodle"] = _PARTICIPANT.sub(r"\1", self.cell(row, 0))
        if "@" in ids.get("username", ""):
            ids.setdefault("email", ids["username"])
        if folded(ids.get(ANY, "")) == ANY or not (ids or name.strip()):
            return None
        time = read_time(self.cell(row, "time")) if "time" in self._roles else None
        return Person(name.strip(), ids, self.cell(row, "group"), time, row)


def _likeness(rows: list[list[str]]) -> int:
    """How much the first of these rows looks like a header."""
    roles = {_ROLES.get(squashed(title)) for title in rows[0]} - {None, "section", "group"}
    return 2 * len(roles) + bool(roles and rows[0][1:]) + 9 * _is_moodle(rows[0], rows[1:])


def _is_moodle(header: list[str], rows: list[list[str]]) -> bool:
    return (
        len(header) > 4
        and squashed(header[0]) != ANY
        and (squashed(header[0]) == "identifier" or bool(_last_modified(header)))
        and any(_PARTICIPANT.fullmatch(row[0]) for row in rows if row)
    )


def _last_modified(header: list[str]) -> list[int]:
    """Where `Last modified (submission)` and `Last modified (grade)` are, in any language."""
    found = [re.fullmatch(r"(\D{4,})\(\D+\)", folded(title)) for title in header]
    starts = Counter(each[1] for each in found if each)
    return [index for index, each in enumerate(found) if each and starts[each[1]] == 2]


def read_roster(path: Path) -> list[Person]:
    people = Gradebook(path).people
    if not people:
        raise GnnlabError(f"{path} lists nobody")
    seen = set()
    for person in people:
        place = f"{path}, row {person.row + 1}"
        if "\ufffd" in str(person) + person.group:
            raise GnnlabError(f"{place} is not plain Unicode text: save the file as CSV UTF-8")
        if not person.ids:
            raise GnnlabError(f"{place} has no id in a column like `student`")
        kind, value = next(iter(person.ids.items()))
        if (kind, folded(value)) in seen:
            raise GnnlabError(f"the roster lists {value} twice")
        seen.add((kind, folded(value)))
    return people
