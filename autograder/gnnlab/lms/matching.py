"""Which row of a roster or gradebook somebody is."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

# The kind of id of a file's stem and of a plain table's `student` column: it may be any of them.
ANY = "student"
KINDS = (ANY, "canvas", "moodle", "brightspace", "username", "sid", "email")
_INTERNAL = {"canvas", "moodle", "brightspace"}
_IN_ROSTER, _AGAIN = "In a copy of the roster,", ", and grade again with that --roster"
NO_MEMBERS = (
    f"this looks like group work, and the download does not list the members. {_IN_ROSTER} add a "
    f"column `group` with each person's group{_AGAIN}"
)


@dataclass(frozen=True, eq=False)
class Person:
    name: str
    ids: dict[str, str]
    group: str = ""
    time: datetime | None = None
    row: int = 0

    def __str__(self) -> str:
        ids = ", ".join(self.ids.values())
        return f"{self.name} ({ids})" if self.name and ids else self.name or ids

    def key(self, kind: str) -> str:
        return self.ids.get(kind) or next(iter(self.ids.values()))


@dataclass(frozen=True)
class Match:
    """One person and no `doubt`, nobody, or the people that the doubt is about."""

    people: list[Person]
    doubt: str = ""


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", folded(text))


def squashed(text: str) -> str:
    return "".join(words(text))


def agree(one: str, other: str) -> bool:
    """Whether two names can be one person's, in any order and with or without spaces."""
    return any(all(w in squashed(b) for w in words(a)) for a, b in [(one, other), (other, one)])


def look_like_groups(pairs: Sequence[tuple[Person, Person]]) -> bool:
    """Canvas gives a group's name with one member's id."""
    return 2 * sum("canvas" in a.ids and not agree(a.name, b.name) for a, b in pairs) > len(pairs)


def match(claims: Sequence[Person], people: Sequence[Person]) -> list[Match]:
    index = _Index(people)
    by_id = [index.with_id(claim) for claim in claims]
    # Where ids of no stated kind place most of the class, the rest are not on the list.
    names_count = 2 * sum(crossed for _, crossed in by_id) <= len(claims)
    by_name = [
        index.with_name(claim) if names_count and not found.people else []
        for claim, (found, _) in zip(claims, by_id, strict=True)
    ]
    claimed = Counter(person for people in by_name for person in people)
    claimed.update(person for found, _ in by_id for person in found.people)
    return [
        _by_name(claim, named, claimed) if named else found
        for claim, (found, _), named in zip(claims, by_id, by_name, strict=True)
    ]


def _by_name(claim: Person, people: list[Person], claimed: Counter[Person]) -> Match:
    if len(people) == 1 and claimed[people[0]] == 1:
        return Match(people)
    kind, value = next(iter(claim.ids.items()))
    if not people[0].ids:
        cure = f"Add a column `{kind}` to this file, with {value} in the right person's row"
    elif kind == ANY:
        cure = "Name the file for the right person's id, and grade again"
    else:
        cure = f"{_IN_ROSTER} add a column `{kind}` with {value} in the right person's row{_AGAIN}"
    rows = " or ".join(map(str, people))
    return Match(people, f"only a name that is not unique ties {claim} to {rows}. {cure}")


class _Index:
    def __init__(self, people: Sequence[Person]) -> None:
        self._groups = {squashed(person.group) for person in people} - {""}
        self._ids = defaultdict(list)
        self._names = defaultdict(list)
        for person in people:
            for kind, value in person.ids.items():
                self._ids[bare(value)].append((kind, value, person))
            parts = words(person.name)
            for order in {"".join(parts[i:] + parts[:i]) for i in range(len(parts))}:
                self._names[order].append(person)

    def with_id(self, claim: Person) -> tuple[Match, bool]:
        """Ids of one kind come before those of two, and then exact ones before lost zeros."""
        ranked: defaultdict[tuple[bool, bool], dict[Person, bool]] = defaultdict(dict)
        for kind, value in claim.ids.items():
            for its_kind, its_value, person in self._ids.get(bare(value), ()):
                kinds = {kind, its_kind}
                if len(kinds) == 1 or (ANY in kinds and not _differences(claim, person) - {ANY}):
                    # Moodle numbers groups and people alike, and an LMS's own number may by
                    # chance be someone's student number.
                    weak = "moodle" in kinds or (ANY in kinds and bool(kinds & _INTERNAL))
                    rank = ranked[len(kinds) > 1, folded(value) != folded(its_value)]
                    rank[person] = rank.get(person) or not weak or self._fits(claim, person)
        if not ranked:
            return Match([]), False
        best = ranked[min(ranked)]
        people, doubt = list(best), ""
        if len(people) > 1:
            doubt = f"{claim} fits {people[0]} and {people[1]}. {_IN_ROSTER} correct that{_AGAIN}"
        elif not best[people[0]]:
            doubt = (
                f"{claim} has the number of {people[0]} but another name. {_IN_ROSTER} put that "
                f"name in the members' `group` column if it is a group's, or else correct the "
                f"name or the number{_AGAIN}"
            )
        return Match(people, doubt), min(ranked)[0]

    def with_name(self, claim: Person) -> list[Person]:
        name = squashed(claim.name or claim.ids.get(ANY, ""))
        return [person for person in self._names.get(name, ()) if not _differences(claim, person)]

    def _fits(self, claim: Person, person: Person) -> bool:
        return agree(claim.name, person.name) and squashed(claim.name) not in self._groups


def _differences(one: Person, other: Person) -> set[str]:
    shared = one.ids.keys() & other.ids.keys()
    return {kind for kind in shared if bare(one.ids[kind]) != bare(other.ids[kind])}


def bare(value: str) -> str:
    """Excel takes the leading zeros off a number."""
    return value.lstrip("0") if value.isdigit() else folded(value)
