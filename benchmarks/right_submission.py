"""The CPU time that grading one right submission takes, judge and worker together."""

import tempfile
import time
from pathlib import Path

import click
import psutil

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import bundled
from gnnlab.authoring.handout import as_ipynb
from gnnlab.authoring.solution import filled, right_answers
from gnnlab.grading.judge import open_judge
from gnnlab.intake.students import Submission

_REPEATS = 10


def cpu_seconds() -> float:
    """Of this process, the fork server, and the workers that have ended."""
    servers = psutil.Process().children()
    return time.process_time() + float(sum(sum(server.cpu_times()[:4]) for server in servers))


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
def main(names: tuple[str, ...]) -> None:
    for name in names or bundled().names:
        assignment = Assignment(bundled(), name)
        with tempfile.TemporaryDirectory() as folder, open_judge(assignment) as judge:
            path = Path(folder, "right.ipynb")
            path.write_bytes(as_ipynb(filled(assignment, right_answers(assignment))))
            before = cpu_seconds()
            results = [judge.grade(Submission("right", (path,))) for _ in range(_REPEATS)]
            seconds = (cpu_seconds() - before) / _REPEATS
        if any(result.auto_score != result.auto_max for result in results):
            raise click.ClickException(f"the solution of {name} lost points")
        click.echo(f"{name}: {seconds:.2f} CPU-seconds")


if __name__ == "__main__":
    main()
