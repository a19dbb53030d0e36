"""What the benchmarks share: running and timing commands, and reading their grades."""

import csv
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from gnnlab.authoring.course import bundled

GNNLAB = Path(sys.executable).with_name("gnnlab")
Command = Sequence[object]


def timed(
    *commands: Command, cwd: Path | None = None, env: Mapping[str, str] | None = None
) -> float:
    """Seconds from starting all the commands at once until the last has ended."""
    started = time.perf_counter()
    quiet = subprocess.DEVNULL
    running = [
        subprocess.Popen(list(map(str, command)), cwd=cwd, env=env, stdout=quiet, stderr=quiet)
        for command in commands
    ]
    statuses = [process.wait() for process in running]
    if any(statuses):
        raise click.ClickException(f"this failed: {' '.join(map(str, commands[0]))}")
    return time.perf_counter() - started


def grade_command(name: str, folder: Path, out: Path, *options: object) -> Command:
    return [GNNLAB, "grade", name, folder, "--out", out, "--course", bundled().root, *options]


def scores_in(table: Path, student: str = "student", score: str = "auto_score") -> dict[str, float]:
    with table.open(encoding="utf-8") as file:
        return {row[student]: float(row[score]) for row in csv.DictReader(file) if row[score]}
