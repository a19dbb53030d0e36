"""A judge on this machine: on its GPU, if the assignment wants one and the sandbox can use it."""

import contextlib
import platform
from collections.abc import Callable, Collection, Iterator
from importlib.metadata import version
from pathlib import Path

from gnnlab.authoring.assignment import Assignment
from gnnlab.errors import GnnlabError, SandboxError
from gnnlab.grading.judge import Judge, open_judge
from gnnlab.sandbox import gpu

Say = Callable[[str], None]


@contextlib.contextmanager
def local_judge(
    assignment: Assignment, secrets: Collection[Path], device: str, say: Say
) -> Iterator[tuple[Judge, str]]:
    """The judge, and its environment for the gradebook. `device` is auto, cpu or cuda."""
    card = gpu.card() if assignment.uses_torch and device != "cpu" else None
    with contextlib.ExitStack() as stack:
        judge, trouble = None, "PyTorch sees no GPU"
        try:
            if card:
                judge = stack.enter_context(open_judge(assignment, secrets, device="cuda:0"))
        except SandboxError as error:
            trouble = f"the sandbox cannot use the {card}: {error}"
        if judge:
            yield judge, environment(assignment, f"cuda ({card})")
            return
        if assignment.uses_torch and device == "cuda":
            raise GnnlabError(f"--device cuda was asked for, but {trouble}")
        if card:
            say(f"Grading on the CPU, since {trouble}.")
        yield stack.enter_context(open_judge(assignment, secrets)), environment(assignment)


def environment(assignment: Assignment, device: str = "cpu") -> str:
    packages = [f"{name} {version(name)}" for name in ("gnnlab", "numpy", "scipy")]
    if assignment.uses_torch:
        packages.append(f"torch {version('torch')} on {device}")
    return ", ".join([f"Python {platform.python_version()}", platform.machine(), *packages])
