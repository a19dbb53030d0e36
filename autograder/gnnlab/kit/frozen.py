"""The public checks with the reference's outputs recorded, so that they run without it."""

import importlib
import importlib.resources
import importlib.util
from typing import Any

from gnnlab.kit import codec
from gnnlab.kit.checks import checks_in
from gnnlab.kit.compare import alike
from gnnlab.kit.explain import Picture
from gnnlab.kit.hints import KnownMistake
from gnnlab.kit.judging import Exam

RECORDING = "recording.bin"


def package_name(assignment: str) -> str:
    return "gnnlab_" + assignment.replace("-", "_")


def course_picture() -> Picture | None:
    """A course may draw failing inputs, by defining `picture` in course/pictures.py."""
    if importlib.util.find_spec("course.pictures") is None:
        return None
    picture: Picture = importlib.import_module("course.pictures").picture
    return picture


def load_recording(assignment: str) -> dict[str, Any]:
    data = (importlib.resources.files(package_name(assignment)) / RECORDING).read_bytes()
    recording: dict[str, Any] = codec.decode(data)
    return recording


def load_exam(assignment: str, recording: dict[str, Any]) -> Exam:
    module = importlib.import_module(f"{package_name(assignment)}.checks")
    replies: dict[bytes, bytes] = recording["replies"]

    def reference(request: bytes) -> bytes:
        if request in replies:
            return replies[request]
        # Another machine may round a check's inputs differently.
        for recorded, reply in replies.items():
            if alike(_inputs(request), _inputs(recorded)):
                return reply
        raise RuntimeError("this check's inputs differ from the ones recorded in the kit")

    return Exam(
        questions=module.QUESTIONS,
        checks=checks_in(vars(module), hidden=False),
        seed="",
        reference=reference,
        parameters=recording["parameters"],
        mistakes=lambda question: [
            KnownMistake(hint, hint, telltales)
            for hint, telltales in recording["mistakes"][question.id]
        ],
        picture=course_picture(),
    )


def _inputs(request: bytes) -> tuple[object, ...]:
    asked = codec.decode(request, functions=True)
    values = [*asked["args"], *asked["kwargs"].values()]
    return (*asked["names"], *(getattr(value, "__name__", value) for value in values))
