"""Time stock `otter grade` with gnnlab's zip and with an ordinary one, on the same notebooks.

BASE_IMAGE is a prepared image (see docs/otter.md), so that both have the same libraries.
"""

import csv
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

from benchmarks.ordinary_otter import ordinary_zip
from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import bundled
from gnnlab.authoring.handout import as_ipynb
from gnnlab.authoring.solution import filled, right_answers
from gnnlab.kit.cells import Cell
from gnnlab.peers.otter_zip import autograder_zip

OTTER = Path(sys.executable).with_name("otter")


def otter_grade(zip_file: Path, image: str, paths: list[Path], points: float) -> float:
    out = zip_file.parent
    command = [OTTER, "grade", "-n", zip_file.stem, "-a", zip_file, "-o", out, "--image", image]
    options = ["--no-network", "--containers", "2"]
    started = time.perf_counter()
    subprocess.run([*map(str, command), *options, *paths], check=True, capture_output=True)
    seconds = time.perf_counter() - started
    with (out / "final_grades.csv").open(encoding="utf-8") as table:
        totals = [float(row["total_points_earned"]) for row in csv.DictReader(table)]
    if totals != [points] * (len(paths) + 1):
        raise click.ClickException(f"{zip_file.name} gave {totals}")
    return seconds


@click.command(help=__doc__)
@click.argument("base_image")
@click.option("--assignment", "name", default="03-gcn", show_default=True)
@click.option("--size", default=20, show_default=True)
def main(base_image: str, name: str, size: int) -> None:
    assignment = Assignment(bundled(), name)
    points = sum(map(assignment.points, assignment.questions))
    # gnnlab would skip the experiments and visible checks, so nobody gets them.
    solution = filled(assignment, right_answers(assignment))
    cells = [cell for cell in solution if not (cell.is_code and "grader." in cell.source)]
    zips = {"bench-gnnlab": autograder_zip(assignment), "bench-ordinary": ordinary_zip(assignment)}
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.ipynb") for number in range(size)]
        for number, path in enumerate(paths):
            path.write_bytes(as_ipynb([*cells, Cell(True, f"student = {number}")]))
        for label, content in zips.items():
            zip_file = Path(folder, f"{label}.zip")
            zip_file.write_bytes(content)
            otter_grade(zip_file, base_image, paths[:1], points)  # builds the image
            seconds = otter_grade(zip_file, base_image, paths, points)
            click.echo(f"{label}: {seconds:.1f} s for {size}, {seconds / size:.2f} s each")


if __name__ == "__main__":
    main()
