"""Answers that are more alike than chance explains. For a person to judge; never a score."""

import builtins
import keyword
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from math import comb, log10

from rapidfuzz.distance.Indel import normalized_similarity as likeness

FRAGMENT = 12  # tokens in a row
LONGEST_ANSWER = 2000  # tokens; the rest is not read
LARGEST_RING = 20  # what more students than this write is a common form
REFERENCE_FRAGMENTS = 16  # with fewer, a good student may well write the reference's answer
LEVELS = (0.85, 0.92, 0.98)  # of likeness: edited, touched up, the same
FEWEST_QUESTIONS = 3
LEAST_STRENGTH = 3.0
MOST_PAIRS = 30

# Python's tokenizer stops at a syntax error, and Pygments is too slow for a large class.
REMARKS = re.compile(
    r'''\#.*|"""[\s\S]*?(?:"""|\Z)|\'\'\'[\s\S]*?(?:\'\'\'|\Z)'''
    r"""|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
)
HEADINGS = re.compile(
    r"\n[ \t]*+(?:(?:[%!]+[a-z]|import |from ).*"
    r"|def \w+ *\((?:[^()]++|\([^()]*+\))*+\)[^:\n]*+:)"
)
TOKENS = re.compile(r"\.?\w+(?: *\()?|[^\s(),;\\]")  # formatters add and remove ( ) , ; \


@dataclass(frozen=True)
class Pair:
    one: str
    other: str  # empty for the published reference
    questions: list[str]
    strength: float  # for ranking: 3 is about once in 1,000 classes, were answers independent


@dataclass(frozen=True)
class Matches:
    """On one question."""

    likeness: dict[tuple[str, str], float]
    possible: int  # pairs that could have matched; a blank answer could not


def similar_pairs(
    answers: Mapping[str, Mapping[str, str]],
    given: Sequence[str],
    reference: Mapping[str, str],
    natural: Mapping[str, Sequence[str]],
    groups: Mapping[str, str] | None = None,
) -> list[Pair]:
    """The pairs worth a look, strongest first.

    `answers` is code by student and question, and `given` the handout's cells. `natural` is, by
    question, code that independent people are known to write. A group's members are never a pair.
    """
    handed_out = _fragments(*map(_form, given))
    with_student, with_reference = {}, {}
    for question, code in reference.items():
        if not re.search(r"\w\(", code):
            continue  # no function and no call: a value worked by hand, the same for everyone
        forms = {student: _form(answers[student].get(question, "")) for student in sorted(answers)}
        solution, known = _form(code), [_form(way) for way in natural.get(question, ())]
        expected = handed_out | _fragments(solution, *known)
        with_student[question] = _between_students(forms, expected, groups or {})
        with_reference[question] = _with_reference(forms, solution, known, handed_out)
    found = [
        pair
        for level in LEVELS
        for matches, pairs in (
            (with_student, comb(len(answers), 2)),
            (with_reference, len(answers)),
        )
        for pair in _beyond_chance(matches, level, pairs)
    ]
    strongest: dict[tuple[str, str], Pair] = {}
    for pair in sorted(found, key=lambda pair: (-pair.strength, pair.one, pair.other)):
        strongest.setdefault((pair.one, pair.other), pair)
    return list(strongest.values())[:MOST_PAIRS]


def _form(code: str) -> str:
    """One character a token, without comments, text, signatures, layout or variables' names."""
    bare = HEADINGS.sub("\n", "\n" + REMARKS.sub(" ", code))
    return "".join(map(_symbol, TOKENS.findall(bare)[:LONGEST_ANSWER]))


@lru_cache(maxsize=2**14)
def _symbol(token: str) -> str:
    word = token.rstrip(" (")
    calls_builtin = word != token and word in vars(builtins)
    if word.isidentifier() and not (calls_builtin or keyword.iskeyword(word)):
        return "v"
    return chr(256 + zlib.crc32(word.encode(errors="replace")) % 50_000)


def _fragments(*forms: str) -> set[str]:
    return {form[i : i + FRAGMENT] for form in forms for i in range(len(form) - FRAGMENT + 1)}


def _between_students(
    forms: Mapping[str, str], expected: set[str], groups: Mapping[str, str]
) -> Matches:
    """Only answers that share a fragment which few others wrote are compared."""
    writers = defaultdict(list)
    for student, form in forms.items():
        for fragment in _fragments(form) - expected:
            writers[fragment].append(student)
    few = min(LARGEST_RING, len(forms) // 2)
    rare = {tuple(students) for students in writers.values() if len(students) <= few}
    scores = {
        (one, other): score
        for one, other in {pair for students in rare for pair in combinations(students, 2)}
        if (score := likeness(forms[one], forms[other])) >= min(LEVELS)
        and not (groups.get(one) and groups[one] == groups.get(other))
    }
    return Matches(scores, comb(len(set().union(*writers.values())), 2))


def _with_reference(
    forms: Mapping[str, str], solution: str, known: Sequence[str], handed_out: set[str]
) -> Matches:
    """Only a long solution counts, and not for an answer that is closer to another known way."""
    attempts = {student: form for student, form in forms.items() if _fragments(form) - handed_out}
    is_long = len(_fragments(solution) - handed_out) >= REFERENCE_FRAGMENTS
    scores = {
        (student, ""): score
        for student, form in attempts.items()
        if is_long
        and (score := likeness(form, solution)) >= min(LEVELS)
        and all(likeness(form, way) <= score for way in known)
    }
    return Matches(scores, len(attempts))


def _beyond_chance(questions: Mapping[str, Matches], level: float, pairs: int) -> Iterator[Pair]:
    """Weighs each pair's matches by how often this class matches as well on those questions."""
    alike = defaultdict(list)
    for question, matches in questions.items():
        for pair, score in matches.likeness.items():
            if score >= level:
                alike[pair].append(question)
    # Pairs that match on several other questions are left out, or a ring would excuse itself.
    lucky, left_out = Counter[str](), Counter[str]()
    for found in alike.values():
        (lucky if len(found) <= FEWEST_QUESTIONS else left_out).update(found)
    chance = {q: (lucky[q] + 1) / (m.possible - left_out[q] + 2) for q, m in questions.items()}
    for (one, other), found in alike.items():
        tries = pairs * comb(len(questions), len(found))
        strength = -log10(tries) - sum(log10(chance[question]) for question in found)
        if len(found) >= FEWEST_QUESTIONS and strength >= LEAST_STRENGTH:
            yield Pair(one, other, found, round(strength, 2))
