"""Recognising a known mistake by what it returns."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

from gnnlab.kit.compare import alike
from gnnlab.kit.failures import TENSOR_RULES, Failure, Stopped
from gnnlab.kit.student import Ask, read_reply

_REMEMBERED_BYTES = 8000


@dataclass(frozen=True)
class KnownMistake:
    """`telltales` maps each request on which it differs from the reference to its reply."""

    name: str
    hint: str
    telltales: dict[bytes, bytes]


def same_reply(one: bytes, other: bytes) -> bool:
    if one == other:
        return True
    small = len(one) + len(other) < _REMEMBERED_BYTES
    return (_remembered if small else _alike)(one, other)


def _alike(one: bytes, other: bytes) -> bool:
    return alike(_outcome(one), _outcome(other))


_remembered = functools.lru_cache(4096)(_alike)  # a class repeats its mistakes


def recognise(mistakes: Sequence[KnownMistake], ask: Ask) -> KnownMistake | None:
    """The one mistake that explains the answer best, if it explains most of what it should."""
    requests = dict.fromkeys(request for mistake in mistakes for request in mistake.telltales)
    try:
        replies = {request: ask(request) for request in requests}
    except Stopped:
        return None

    def fit(mistake: KnownMistake) -> tuple[float, int]:
        count, misses = len(mistake.telltales), 0
        for asked, told in mistake.telltales.items():
            misses += not same_reply(replies[asked], told)
            if 2 * misses >= count:
                return 0, 0
        return 1 - misses / count, count - misses

    fits = [fit(mistake) for mistake in mistakes]
    best = max(fits, default=(0, 0))
    return mistakes[fits.index(best)] if best[0] and fits.count(best) == 1 else None


def _outcome(reply: bytes) -> tuple[object, ...]:
    try:
        value, changed = read_reply(reply)
    except Failure as failure:
        # Two answers that break a budget the same way seldom do so by the same amount.
        return "failed", failure.kind if failure.kind in TENSOR_RULES else str(failure)
    return "changed" if changed else "returned", value
