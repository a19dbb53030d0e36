"""Time `grader.check` in a real kernel, and the import of the kit."""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import click
from jupyter_client.manager import start_new_kernel

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import bundled
from gnnlab.authoring.packing import student_kit
from gnnlab.authoring.solution import answer_code

_IMPORT = """
import sys, time, numpy
started = time.perf_counter()
sys.path.insert(0, sys.argv[1])
from gnnlab.kit import Grader
print(1000 * (time.perf_counter() - started))
"""
_CHECK = """
import time
started = time.perf_counter()
grader.check({id!r})
times.append(1000 * (time.perf_counter() - started))
"""


def check_times(assignment: Assignment, folder: Path) -> tuple[list[float], list[float]]:
    """Milliseconds for each right answer, then each known mistake, in one fresh kernel."""
    right = [(q.id, answer_code(assignment, q)) for q in assignment.questions]
    wrong = [
        (question.id, answer_code(assignment, question, mistake))
        for mistake in assignment.mistakes
        for question in [assignment.question_of(mistake)]
    ]
    cells = [assignment.setup, "times = []"]
    cells += [cell for id, code in right + wrong for cell in (code, _CHECK.format(id=id))]
    manager, client = start_new_kernel(cwd=str(folder))
    try:
        for cell in [*cells, "Path('times.json').write_text(str(times))"]:
            client.execute_interactive(cell, output_hook=lambda message: None)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    times = json.loads((folder / "times.json").read_text())
    return times[: len(right)], times[len(right) :]


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
def main(names: tuple[str, ...]) -> None:
    for name in names or bundled().names:
        assignment = Assignment(bundled(), name)
        with tempfile.TemporaryDirectory() as folder:
            kit = Path(folder, assignment.kit_name)
            kit.write_bytes(student_kit(assignment))
            command = [sys.executable, "-c", _IMPORT, str(kit)]
            imports = [float(subprocess.check_output(command)) for _ in range(7)]
            passing, failing = check_times(assignment, Path(folder))
        figures = [
            f"{label} {statistics.median(times):.0f} ms (slowest {max(times):.0f})"
            for label, times in [("passing", passing), ("failing", failing), ("import", imports)]
        ]
        click.echo(f"{name}: {', '.join(figures)}")


if __name__ == "__main__":
    main()
