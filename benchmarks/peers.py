"""Time gnnlab, nbgrader and otter on the same notebooks, and check that their scores agree.

Each peer has a virtual environment of its own, and runs as many processes as there are cores.
"""

import json
import os
import statistics
import sys
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import click

from benchmarks import ordinary
from benchmarks.common import grade_command, scores_in, timed
from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import bundled
from gnnlab.grading.batch import default_jobs
from gnnlab.workflows.demo import invented_notebook

Outcome = tuple[float, dict[str, float]]
_PACKAGES = {"nbgrader": "nbgrader==0.9.6", "otter": "otter-grader[grading]==7.0.0"}
_OTTER_API = """\
import json, pathlib, sys
from otter.api import grade_submission

for path in map(pathlib.Path, sys.argv[2:]):
    total = grade_submission(str(path), sys.argv[1], quiet=True).total
    path.with_suffix(".json").write_text(json.dumps(total))
"""


def environment_of(peer: str, with_torch: bool) -> tuple[Path, dict[str, str]]:
    """Its programs' folder, made once under out/, and the variables to run them with."""
    venv = bundled().root / "out" / "peers" / peer
    uv, python = Path(sys.executable).with_name("uv"), venv / "bin" / "python"
    if not venv.exists():
        timed([uv, "venv", "--python", sys.executable, venv])
    libraries = [f"{name}=={version(name)}" for name in ("numpy", "scipy", "matplotlib")]
    timed([uv, "pip", "install", "--compile-bytecode", "-p", python, _PACKAGES[peer], *libraries])
    if with_torch:
        torch = f"torch=={version('torch').partition('+')[0]}"
        timed([sys.executable, "-m", "pip", "--python", python, "install", torch])
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    path = {"PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}"}
    return python.parent, {**os.environ, **threads, **path}


def gnnlab(assignment: Assignment, notebooks: list[Path], folder: Path) -> Outcome:
    seconds = timed(grade_command(assignment.name, notebooks[0].parent, folder))
    return seconds, scores_in(folder / "grades.csv")


def nbgrader(assignment: Assignment, notebooks: list[Path], folder: Path) -> Outcome:
    programs, env = environment_of("nbgrader", assignment.uses_torch)
    name, jobs = assignment.name, min(default_jobs(), len(notebooks))
    files = {
        f"source/{name}/{name}.ipynb": ordinary.notebook(
            assignment, assignment.handout, source=True
        ),
        f"source/{name}/{assignment.kit_name}": ordinary.kit_with_tests(assignment),
    }
    for number, path in enumerate(notebooks):
        files[f"submitted/{number % jobs}-{path.stem}/{name}/{name}.ipynb"] = path.read_bytes()
    for member, content in files.items():
        (folder / member).parent.mkdir(parents=True, exist_ok=True)
        (folder / member).write_bytes(content)
    program = programs / "nbgrader"
    timed([program, "generate_assignment", name], cwd=folder, env=env)
    shares = [[program, "autograde", name, "--student", f"{job}-*"] for job in range(jobs)]
    seconds = timed(*shares, cwd=folder, env=env)
    timed([program, "export"], cwd=folder, env=env)
    scores = scores_in(folder / "grades.csv", "student_id", "score")
    return seconds, {student.partition("-")[2]: score for student, score in scores.items()}


def otter(assignment: Assignment, notebooks: list[Path], folder: Path) -> Outcome:
    """Through its API, which is quicker than a command or a container for each."""
    programs, env = environment_of("otter", assignment.uses_torch)
    archive, script, jobs = folder / "autograder.zip", folder / "grade.py", default_jobs()
    archive.write_bytes(ordinary.otter_zip(assignment))
    if len(notebooks) == 1:
        seconds = timed([programs / "otter", "run", "-a", archive, *notebooks], cwd=folder, env=env)
        tests = json.loads((folder / "results.json").read_bytes())["tests"]
        return seconds, {notebooks[0].stem: sum(test.get("score", 0) for test in tests)}
    script.write_text(_OTTER_API, encoding="utf-8")
    shares = [[programs / "python", script, archive, *notebooks[job::jobs]] for job in range(jobs)]
    seconds = timed(*shares, env=env)
    return seconds, {p.stem: json.loads(p.with_suffix(".json").read_bytes()) for p in notebooks}


GRADERS: dict[str, Callable[[Assignment, list[Path], Path], Outcome]] = {
    "gnnlab": gnnlab,
    "nbgrader": nbgrader,
    "otter": otter,
}


def compare(assignment: Assignment, size: int, peers: tuple[str, ...]) -> float:
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        for name in ("class", *GRADERS):
            (root / name).mkdir()
        notebooks = [root / "class" / f"s{number}.ipynb" for number in range(size)]
        for number, path in enumerate(notebooks):
            path.write_bytes(ordinary.notebook(assignment, invented_notebook(assignment, number)))
        found = {n: GRADERS[n](assignment, notebooks, root / n) for n in ("gnnlab", *peers)}
    ours, scores = found["gnnlab"]
    if len(scores) != size:
        raise click.ClickException(f"gnnlab graded {len(scores)} of {size}")
    parts = [f"gnnlab {ours:.2f} s"]
    for peer in peers:
        seconds, theirs = found[peer]
        same = sum(abs(theirs.get(student, -1) - scores[student]) < 1e-6 for student in scores)
        parts.append(f"{peer} {seconds:.1f} s ({same} of {size} scores agree)")
    ratio = min(found[peer][0] for peer in peers) / ours
    click.echo(f"{assignment.name}: {', '.join(parts)}: {ratio:.1f}x")
    return ratio


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
@click.option("--size", default=200, show_default=True, help="With 1, otter is `otter run`.")
@click.option("--peer", "peers", type=click.Choice(list(_PACKAGES)), multiple=True)
def main(names: tuple[str, ...], size: int, peers: tuple[str, ...]) -> None:
    assignments = [Assignment(bundled(), name) for name in names or bundled().runnable]
    ratios = [(a, compare(a, size, peers or tuple(_PACKAGES))) for a in assignments]
    if on_cpu := [ratio for assignment, ratio in ratios if not assignment.uses_torch]:
        click.echo(
            f"Geometric mean, without the GPU track: {statistics.geometric_mean(on_cpu):.1f}x"
        )


if __name__ == "__main__":
    main()
