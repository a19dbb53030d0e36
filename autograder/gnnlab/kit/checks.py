"""Questions and checks, as authors write them."""

import hashlib
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from gnnlab.kit.student import Student

CheckFunction = Callable[["Student", "np.random.Generator"], None]


@dataclass(frozen=True)
class Question:
    """An auto-graded question. Its points are the sum of its checks'.

    answers: the names that the student defines.
    needs: questions whose answers this one's must call.
    without: modules whose routines would do the task for the student.
    """

    id: str
    title: str
    answers: tuple[str, ...]
    needs: tuple[str, ...] = ()
    without: tuple[str, ...] = ()


@dataclass(frozen=True)
class Check:
    question: str
    name: str
    title: str
    points: float
    hint: str
    function: CheckFunction
    heavy: bool = False
    hidden: bool = False

    def generator(self, seed: str) -> "np.random.Generator":
        """Public checks ship to students, so they never see the course's seed."""
        words = f"{seed if self.hidden else ''}/{self.question}/{self.name}"
        return np.random.default_rng(int.from_bytes(hashlib.sha256(words.encode()).digest()))


def check(
    question: str, *, points: float, hint: str = "", heavy: bool = False
) -> Callable[[CheckFunction], Check]:
    """Make a function a check. Its docstring is its title; `hint` is shown when it fails.

    The calls of a `heavy` check are too costly to repeat in order to recognise a mistake.
    """

    def decorate(function: CheckFunction) -> Check:
        title = " ".join((inspect.getdoc(function) or "").split())
        if not title or not points > 0:
            raise ValueError(f"check {function.__name__} needs a docstring and points above 0")
        return Check(question, function.__name__, title, float(points), hint, function, heavy)

    return decorate


def checks_in(names: Mapping[str, object], *, hidden: bool) -> list[Check]:
    return [replace(value, hidden=hidden) for value in names.values() if isinstance(value, Check)]
