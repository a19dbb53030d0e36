"""Time stock `otter grade` with gnnlab's zip and with an ordinary one, on the same notebooks.

BASE_IMAGE is a prepared image (see docs/otter.md), so that both have the same libraries.
"""

import sys
import tempfile
from pathlib import Path

import click

from benchmarks import ordinary
from benchmarks.common import scores_in, timed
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
    seconds = timed([*command, *options, *paths])
    totals = list(scores_in(out / "final_grades.csv", "file", "total_points_earned").values())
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
    cells = [cell for cell in solution if cell.source not in assignment.idle_cells]
    zips = {
        "bench-gnnlab": autograder_zip(assignment),
        "bench-ordinary": ordinary.otter_zip(assignment),
    }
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
