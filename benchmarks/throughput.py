"""Time `gnnlab grade`, from start to exit, on distinct invented submissions."""

import contextlib
import csv
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import psutil

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import bundled
from gnnlab.authoring.handout import as_ipynb
from gnnlab.workflows.demo import invented_notebook

GNNLAB = Path(sys.executable).with_name("gnnlab")


def memory_of(root: psutil.Process) -> int:
    """Proportional set size, which counts a page that forks share only once."""
    total = 0
    with contextlib.suppress(psutil.Error):
        for process in [root, *root.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total


def grade(name: str, folder: Path, size: int, watch_memory: bool) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as out:
        command = [GNNLAB, "grade", name, folder, "--out", out, "--course", bundled().root]
        started, peak = time.perf_counter(), 0
        with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as grader:
            root = psutil.Process(grader.pid)
            while watch_memory and grader.poll() is None:
                peak = max(peak, memory_of(root))
                time.sleep(0.05)
        seconds = time.perf_counter() - started
        with Path(out, "grades.csv").open(encoding="utf-8") as table:
            graded = sum(row["status"] == "graded" for row in csv.DictReader(table))
        if graded != size or len(list(Path(out, "feedback").iterdir())) != size:
            raise click.ClickException(f"only {graded} of {size} were graded")
    return seconds, peak


@click.command(help=__doc__)
@click.argument("name", default="03-gcn")
@click.option("--size", default=200, show_default=True)
@click.option("--runs", default=3, show_default=True)
def main(name: str, size: int, runs: int) -> None:
    assignment = Assignment(bundled(), name)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for number in range(size):
            (folder / f"{number}.ipynb").write_bytes(
                as_ipynb(invented_notebook(assignment, number))
            )
        # Sampling memory takes a good part of a core, so it has a run of its own.
        _, peak = grade(name, folder, size, watch_memory=True)
        times = [grade(name, folder, size, watch_memory=False)[0] for _ in range(runs)]
    median = statistics.median(times)
    click.echo(
        f"{name}: {size} submissions in {median:.2f} s ({min(times):.2f} to {max(times):.2f}), "
        f"{size / median:.1f} a second, peak memory {peak / 2**20:.0f} MB"
    )


if __name__ == "__main__":
    main()
