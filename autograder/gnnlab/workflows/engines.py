"""The ways of grading a batch, and which to take."""

import contextlib
import functools
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from gnnlab.authoring.assignment import Assignment
from gnnlab.errors import GnnlabError, SandboxError
from gnnlab.grading.batch import Results, in_judges
from gnnlab.grading.judge import Judge
from gnnlab.grading.local import Say, local_judge
from gnnlab.intake.students import Submission
from gnnlab.peers import otter_engine
from gnnlab.peers.cluster import open_cluster


@dataclass(frozen=True)
class Wish:
    """What was asked for on the command line."""

    engine: str | None = None
    image: str | None = None
    device: str = "auto"
    scheduler: str | None = None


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
    if wish.engine == "otter" and (wish.scheduler or wish.device == "cuda"):
        raise GnnlabError("--engine otter grades on this machine's CPU alone")
    with contextlib.ExitStack() as stack:
        engine, refusal = None, ""
        if wish.scheduler:
            cluster = stack.enter_context(open_cluster(wish.scheduler, assignment, wish.device))
            engine = Engine(cluster.environment, cluster.grade)
        elif wish.engine != "otter":
            try:
                engine = _local(
                    *stack.enter_context(local_judge(assignment, secrets, wish.device, say))
                )
            except SandboxError as error:
                refusal = f"Student code cannot be confined here: {error}. "
        yield engine or _in_containers(assignment, wish, refusal, say)


def _local(judge: Judge, environment: str) -> Engine:
    def grade(submissions: Sequence[Submission], jobs: int) -> Results:
        # The cap on a GPU is PyTorch's, not the kernel's, so code could lift it and fail another's.
        return in_judges(judge.grade, submissions, 1 if judge.sandbox.on_gpu else jobs)

    return Engine(environment, grade)


def _in_containers(assignment: Assignment, wish: Wish, refusal: str, say: Say) -> Engine:
    if wish.engine == "local":
        raise SandboxError(f"{refusal}Use Linux 5.13 or later with Landlock, or --engine otter")
    if missing := otter_engine.missing_parts():
        raise SandboxError(f"{refusal}To grade in otter's containers, {' and '.join(missing)}")
    say(f"{refusal}Grading in otter's containers.")
    built = otter_engine.build(assignment, wish.image or otter_engine.DEFAULT_IMAGE)
    return Engine(built, functools.partial(otter_engine.grade_in_containers, assignment, built))
