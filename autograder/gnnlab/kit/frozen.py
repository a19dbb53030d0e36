"""The public checks with the reference's outputs recorded, so that they run without it."""

import importlib
import importlib.util
import pkgutil
from pathlib import Path
from typing import Any

from gnnlab.kit import codec
from gnnlab.kit.calls import Namespace, in_process
from gnnlab.kit.cells import Cell
from gnnlab.kit.checks import checks_in
from gnnlab.kit.compare import alike
from gnnlab.kit.explain import Picture
from gnnlab.kit.hints import KnownMistake
from gnnlab.kit.judging import Exam
from gnnlab.kit.records import QuestionResult

RECORDING = "recording.bin"


def package_name(assignment: str) -> str:
    return "gnnlab_" + assignment.replace("-", "_")


def course_picture() -> Picture | None:
    """A course may draw failing inputs, by defining `picture` in course/pictures.py."""
    if importlib.util.find_spec("course.pictures") is None:
        return None
    picture: Picture = importlib.import_module("course.pictures").picture
    return picture


class Kit:
    """What the kit on `sys.path` knows of its assignment."""

    def __init__(self, assignment: str) -> None:
        package = package_name(assignment)
        module = importlib.import_module(f"{package}.checks")
        recording: dict[str, Any] = codec.decode(pkgutil.get_data(package, RECORDING) or b"")
        self.assignment = assignment
        self.file = Path(str(module.__file__)).parents[1]
        self.handout = [Cell(*cell) for cell in recording["handout"]]
        self.written: list[str] = recording["written"]
        self.hidden_points: dict[str, float] = recording["hidden_points"]
        self.limits: dict[str, float] = recording["limits"]
        self._uses_torch: bool = recording["uses_torch"]
        self._replies: dict[bytes, bytes] = recording["replies"]
        self.exam = Exam(
            questions=module.QUESTIONS,
            checks=checks_in(vars(module), hidden=False),
            seed="",
            reference=self._recorded,
            parameters=recording["parameters"],
            mistakes=lambda question: [
                KnownMistake(hint, hint, telltales)
                for hint, telltales in recording["mistakes"][question.id]
            ],
            picture=course_picture(),
        )
        self.answers = list(self.exam.parameters)

    def judge(self, namespace: Namespace, only: str | None = None) -> list[QuestionResult]:
        """Judge every question, or just one and those that it needs."""
        questions = self.exam.questions
        if only is not None:
            ids = [question.id for question in questions]
            if only not in ids:
                raise ValueError(f"there is no auto-graded question {only!r}: try {', '.join(ids)}")
            wanted = {only, *questions[ids.index(only)].needs}
            questions = [question for question in questions if question.id in wanted]
        ask = in_process(namespace, self._device(), self.limits["call_seconds"])
        results = self.exam.judge(ask, questions)
        return [result for result in results if only in (None, result.id)]

    def _device(self) -> str | None:
        if not self._uses_torch:
            return None
        from gnnlab.kit.device import best_device

        return best_device()

    def _recorded(self, request: bytes) -> bytes:
        if request in self._replies:
            return self._replies[request]
        # Another machine may round a check's inputs differently.
        for recorded, reply in self._replies.items():
            if alike(_inputs(request), _inputs(recorded)):
                return reply
        raise RuntimeError("this check's inputs differ from the ones recorded in the kit")


def _inputs(request: bytes) -> tuple[object, ...]:
    asked = codec.decode(request, functions=True)
    values = [*asked["args"], *asked["kwargs"].values()]
    return (*asked["names"], *map(_comparable, values))


def _comparable(value: Any) -> object:
    if hasattr(value, "initial_seed"):
        return value.initial_seed()
    return value.random() if hasattr(value, "bit_generator") else getattr(value, "__name__", value)
