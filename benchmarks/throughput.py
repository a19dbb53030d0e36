"""Time `gnnlab grade`, from start to exit, on distinct invented submissions."""

import contextlib
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import click
import psutil

from benchmarks.common import Command, grade_command, scores_in, timed
from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import bundled
from gnnlab.authoring.handout import as_ipynb
from gnnlab.kit.cells import Cell
from gnnlab.workflows.demo import invented_notebook

_LOOPING = "def {answer}(*args):\n    while True:\n        pass"
_TROUBLES = [
    _LOOPING,
    _LOOPING + "\n\n{answer}()",
    "while True:\n    pass",
    "def {answer}(*args):\n    import ctypes\n    ctypes.string_at(0)",
    "import os\nos._exit(0)",
]


def watched(command: Command) -> tuple[float, int]:
    """Seconds, and the peak proportional set size, which counts a shared page only once."""
    started, peak = time.perf_counter(), 0
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as grader:
        root = psutil.Process(grader.pid)
        while grader.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [root, *root.children(recursive=True)]
                peak = max(peak, sum(process.memory_full_info().pss for process in family))
            time.sleep(0.25)
    return time.perf_counter() - started, peak


@click.command(help=__doc__)
@click.argument("name", default="03-gcn")
@click.option("--size", default=200, show_default=True)
@click.option("--runs", default=3, show_default=True)
@click.option("--troubled", is_flag=True, help="Every tenth submission loops or crashes.")
@click.option("--memory", is_flag=True, help="Sample memory too, which slows the runs a little.")
def main(name: str, size: int, runs: int, troubled: bool, memory: bool) -> None:
    assignment = Assignment(bundled(), name)
    functions = [answer for answer in assignment.answers if callable(assignment.reference[answer])]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, "class")
        folder.mkdir()
        for number in range(size):
            cells = invented_notebook(assignment, number)
            if troubled and number % 10 == 9:
                trouble = _TROUBLES[number // 10 % len(_TROUBLES)]
                cells += [Cell(True, trouble.format(answer=functions[number % len(functions)]))]
            (folder / f"{number}.ipynb").write_bytes(as_ipynb(cells))
        outs = [Path(temporary, str(run)) for run in range(runs)]
        commands = [grade_command(name, folder, out) for out in outs]
        measured = [watched(command) if memory else (timed(command), 0) for command in commands]
        if any(len(scores_in(out / "grades.csv")) != size for out in outs):
            raise click.ClickException("not all were graded")
    times, peak = [seconds for seconds, _ in measured], max(size for _, size in measured)
    median = statistics.median(times)
    click.echo(
        f"{name}: {size} submissions in {median:.2f} s ({min(times):.2f} to {max(times):.2f}), "
        f"{size / median:.1f} a second" + f", peak memory {peak / 2**20:.0f} MB" * memory
    )


if __name__ == "__main__":
    main()
