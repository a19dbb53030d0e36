"""The ways of grading a batch, and which to take."""

import contextlib
import functools
import platform
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from gnnlab.authoring.assignment import Assignment
from gnnlab.errors import SandboxError
from gnnlab.grading.batch import Results, in_judges
from gnnlab.grading.judge import open_judge
from gnnlab.intake.students import Submission
from gnnlab.peers import otter_engine
from gnnlab.sandbox import gpu

Say = Callable[[str], None]


@dataclass(frozen=True)
class Wish:
    """What was asked for on the command line."""

    engine: str | None = None
    image: str | None = None
    device: str = "auto"


@dataclass(frozen=True)
class Engine:
    """A way of grading that is ready to go. `environment` is for the gradebook."""

    environment: str
    grade: Callable[[Sequence[Submission], int], Results]


@contextlib.contextmanager
def open_engine(
    assignment: Assignment, secrets: Collection[Path], wish: Wish, say: Say
) -> Iterator[Engine]:
    """The engine wished for, or else the local one, or containers where its probe fails."""
    on_gpu = assignment.uses_torch and wish.device != "cpu"
    card = gpu.card() if on_gpu and wish.engine != "otter" else None
    if on_gpu and wish.device == "cuda" and not card:
        raise SandboxError("--device cuda needs the local engine, and a GPU that PyTorch can see")
    with contextlib.ExitStack() as stack:
        engine, refusal = None, ""
        try:
            engine = _on_gpu(stack, assignment, secrets, card) if card else None
        except SandboxError as error:
            if wish.device == "cuda":
                raise
            say(f"The sandbox cannot use the {card}: {error}. Grading on the CPU.")
        try:
            if not engine and wish.engine != "otter":
                judge = stack.enter_context(open_judge(assignment, secrets))
                engine = Engine(environment(assignment), functools.partial(in_judges, judge.grade))
        except SandboxError as error:
            refusal = f"Student code cannot be confined here: {error}. "
        yield engine or _in_containers(assignment, wish, refusal, say)


def environment(assignment: Assignment, device: str = "cpu") -> str:
    packages = [f"{name} {version(name)}" for name in ("gnnlab", "numpy", "scipy")]
    if assignment.uses_torch:
        packages.append(f"torch {version('torch')} on {device}")
    return ", ".join([f"Python {platform.python_version()}", platform.machine(), *packages])


def _on_gpu(
    stack: contextlib.ExitStack, assignment: Assignment, secrets: Collection[Path], card: str
) -> Engine:
    judge = stack.enter_context(open_judge(assignment, secrets, device="cuda:0"))
    # One at a time. The cap on a GPU is PyTorch's, not the kernel's, so code could lift it.
    return Engine(
        environment(assignment, f"cuda ({card})"), lambda batch, _: in_judges(judge.grade, batch, 1)
    )


def _in_containers(assignment: Assignment, wish: Wish, refusal: str, say: Say) -> Engine:
    if wish.engine == "local":
        raise SandboxError(f"{refusal}Use Linux 5.13 or later with Landlock, or --engine otter")
    if missing := otter_engine.missing_parts():
        raise SandboxError(f"{refusal}To grade in otter's containers, {' and '.join(missing)}")
    say(f"{refusal}Grading in otter's containers.")
    built = otter_engine.build(assignment, wish.image or otter_engine.DEFAULT_IMAGE)
    return Engine(built, functools.partial(otter_engine.grade_in_containers, assignment, built))
