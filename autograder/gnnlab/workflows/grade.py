"""Grading a class into an output folder."""

import contextlib
import functools
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from gnnlab.authoring.assignment import Assignment
from gnnlab.errors import SandboxError
from gnnlab.grading.batch import Results, in_judges
from gnnlab.grading.gradebook import Gradebook, this_environment
from gnnlab.grading.judge import open_judge
from gnnlab.intake.students import Submission
from gnnlab.pages.feedback import feedback_page
from gnnlab.pages.grades import grades_csv
from gnnlab.pages.rendering import feedback_name, write
from gnnlab.pages.report import ClassReport
from gnnlab.peers import otter_engine
from gnnlab.records import Result
from gnnlab.sandbox import gpu


@dataclass(frozen=True)
class Engine:
    """A way of grading that is ready to go. `environment` is for the gradebook."""

    environment: str
    grade: Callable[[Sequence[Submission], int], Results]


@contextlib.contextmanager
def open_engine(
    assignment: Assignment,
    secrets: Collection[Path],
    choice: str | None,
    image: str | None,
    device: str,
    say: Callable[[str], None],
) -> Iterator[Engine]:
    """The engine chosen, or else the local one, or containers where its probe fails."""
    with contextlib.ExitStack() as stack:
        if on_gpu := _on_gpu(stack, assignment, secrets, choice, device, say):
            yield on_gpu
            return
        judge, refusal = None, ""
        try:
            if choice != "otter":
                judge = stack.enter_context(open_judge(assignment, secrets))
        except SandboxError as error:
            refusal = f"Student code cannot be confined here: {error}. "
        if judge:
            yield Engine(
                this_environment("cpu" if assignment.uses_torch else None),
                functools.partial(in_judges, judge.grade),
            )
            return
    if choice == "local":
        raise SandboxError(f"{refusal}Use Linux 5.13 or later with Landlock, or --engine otter")
    if missing := otter_engine.missing_parts():
        raise SandboxError(f"{refusal}To grade in otter's containers, {' and '.join(missing)}")
    say(f"{refusal}Grading in otter's containers.")
    built = otter_engine.build(assignment, image or otter_engine.DEFAULT_IMAGE)
    yield Engine(built, functools.partial(otter_engine.grade_in_containers, assignment, built))


def _on_gpu(
    stack: contextlib.ExitStack,
    assignment: Assignment,
    secrets: Collection[Path],
    choice: str | None,
    device: str,
    say: Callable[[str], None],
) -> Engine | None:
    if device == "cpu" or not assignment.uses_torch:
        return None
    card = gpu.card() if choice != "otter" else None
    if card is None:
        if device == "cuda":
            raise SandboxError("--device cuda needs the local engine, and a GPU that PyTorch sees")
        return None
    try:
        judge = stack.enter_context(open_judge(assignment, secrets, device="cuda:0"))
    except SandboxError as error:
        if device == "cuda":
            raise
        say(f"The sandbox cannot use the {card}: {error}. Grading on the CPU.")
        return None
    say(f"Grading on the {card}, one submission at a time.")
    # Only then can none take another's memory: the cap on a GPU is PyTorch's, not the kernel's.
    return Engine(this_environment(card), lambda batch, _: in_judges(judge.grade, batch, 1))


def secrets_of(submissions: Sequence[Submission], out: Path) -> list[Path]:
    paths = [path for submission in submissions for path in submission.paths]
    return [out, *paths[:1], *sorted({path.parent for path in paths})]


def grade(
    assignment: Assignment,
    submissions: Sequence[Submission],
    engine: Engine,
    gradebook: Gradebook,
    jobs: int,
) -> Iterator[Result]:
    """Each result, once it is safe in the gradebook."""
    run = gradebook.start_run(assignment.name, assignment.checks_hash, engine.environment)
    with contextlib.closing(engine.grade(submissions, jobs)) as results:
        for result in results:
            gradebook.save(run, result)
            yield result


def publish(assignment: Assignment, gradebook: Gradebook, out: Path) -> ClassReport:
    """Write the table and the pages afresh, from all the results that the gradebook holds."""
    (out / "feedback").mkdir(exist_ok=True)
    report = ClassReport(assignment)

    def each_result() -> Iterator[Result]:
        for result, checks_hash in gradebook.latest():
            report.add(result, checks_hash)
            page = feedback_page(assignment.title, result)
            write(out / "feedback" / feedback_name(result.student), page)
            yield result

    write(out / "grades.csv", grades_csv(assignment, each_result()))
    write(out / "index.html", report.page())
    return report
