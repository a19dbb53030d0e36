"""Other answers than the reference's: known mistakes, and alternatives that are just as right.

Each is a class whose body is what a student would have typed.
"""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Variant:
    """A mistake has a hint; an alternative has none."""

    name: str
    answers: dict[str, object]
    hint: str = ""


def mistake(hint: str) -> Callable[[type], Variant]:
    if not isinstance(hint, str) or not hint:
        raise TypeError('a mistake needs a hint: @mistake("...")')
    return lambda body: Variant(body.__name__, _members(body), " ".join(hint.split()))


def alternative(body: type) -> Variant:
    return Variant(body.__name__, _members(body))


def _members(body: type) -> dict[str, object]:
    return {name: value for name, value in vars(body).items() if not name.startswith("__")}
