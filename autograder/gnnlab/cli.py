"""The command line. Each command imports what it needs, so that --help is quick."""

import functools
import os
import sqlite3
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gnnlab import __version__
from gnnlab.errors import GnnlabError

if TYPE_CHECKING:
    from gnnlab.authoring.assignment import Assignment
    from gnnlab.authoring.course import Course
    from gnnlab.intake.students import Submission

_FOLDER = click.Path(file_okay=False, path_type=Path)
_CONCERNS_SHOWN = 15
_FAULTS_SHOWN = 30

course_option = click.option(
    "--course",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The course folder. Default: the one you are in, else the bundled course.",
)
jobs_option = click.option(
    "--jobs", type=click.IntRange(1), help="Submissions graded at once. Default: one for each core."
)
assignments_argument = click.argument("names", metavar="[ASSIGNMENT]...", nargs=-1)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """A graph neural network course that grades itself.

    \b
    Try it:          gnnlab demo
    Make it yours:   gnnlab init my-course && cd my-course
    Hand out:        gnnlab release 03-gcn --out release
    Grade:           gnnlab grade 03-gcn submissions/ --out graded
    """
    # The judge's arrays are tiny, and its processes fork.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def command(function: Callable[..., None]) -> click.Command:
    @functools.wraps(function)
    def run(**options: Any) -> None:
        try:
            function(**options)
        except BrokenPipeError:
            raise
        except (GnnlabError, OSError) as error:
            raise click.ClickException(str(error)) from None
        except sqlite3.Error as error:
            raise click.ClickException(f"the gradebook cannot be used: {error}") from None

    return main.command()(run)


@command
@click.argument("folder", metavar="DIR", type=_FOLDER)
@course_option
def init(folder: Path, course: Path | None) -> None:
    """Copy the course to DIR for staff to edit, with a fresh seed.

    The seed decides the hidden checks' inputs. Keep DIR away from students.
    """
    from gnnlab.authoring.course import Course

    source = Course.find(course)
    source.copy_to(folder)
    click.echo(f"Copied the course in {source.root} to {folder}, with a fresh seed.")


@command
@click.argument("name", metavar="ASSIGNMENT")
@course_option
def new(name: str, course: Path | None) -> None:
    """Start an assignment, such as 04-trees, with an example question that already verifies."""
    from gnnlab.authoring.course import Course
    from gnnlab.workflows.new import new_assignment

    found = Course.find(course)
    if not (course or Path.cwd().resolve().is_relative_to(found.root)):
        raise GnnlabError("this folder is in no course: make one with `gnnlab init DIR`")
    for path in new_assignment(found, name):
        click.echo(f"Wrote {path}")
    click.echo(f"Edit these, then run `gnnlab sync {name}` and `gnnlab verify {name}`.")


@command
@click.argument("notebook", type=click.Path(exists=True, path_type=Path))
@course_option
def check(notebook: Path, course: Path | None) -> None:
    """Run NOTEBOOK from a clean start, in the sandbox, then its visible checks.

    Exits 1 unless they all pass. Students can do the same without gnnlab, on any platform, by
    running their kit: python 03-gcn.pyz NOTEBOOK
    """
    from gnnlab.intake.files import printable
    from gnnlab.workflows.check import check

    report, passed = check(_course(course), notebook)
    click.echo("\n".join(map(printable, report.split("\n"))))
    sys.exit(0 if passed else 1)


@command
@assignments_argument
@course_option
def sync(names: Sequence[str], course: Path | None) -> None:
    """Update notebooks after an edit.

    Rewrites stubs, headings and points from the reference and the checks, in both the .md file
    and the .ipynb. The newer of the two supplies the rest.
    """
    from gnnlab.authoring import handout

    for assignment in _assignments(course, names):
        rewritten = ", ".join(path.name for path in handout.sync(assignment))
        click.echo(f"{assignment.name}: " + (f"wrote {rewritten}" if rewritten else "up to date"))


@command
@assignments_argument
@click.option("--seeds", type=click.IntRange(0), default=0, help="Repeat under N other seeds.")
@jobs_option
@course_option
def verify(names: Sequence[str], seeds: int, jobs: int | None, course: Path | None) -> None:
    """Prove the checks of the assignments named, or of all.

    Grades the solution, the blank handout, every alternative and known mistake, and junk answers,
    in the real sandbox. Exits 1 if any gets a score or a hint that it should not.
    """
    passed = [_verified(assignment, seeds, jobs) for assignment in _assignments(course, names)]
    sys.exit(0 if all(passed) else 1)


@command
@assignments_argument
@click.option("--out", required=True, type=_FOLDER, help="Where to write.")
@jobs_option
@course_option
def release(names: Sequence[str], out: Path, jobs: int | None, course: Path | None) -> None:
    """Verify the assignments named, or all, and write their handouts.

    Give students OUT/ASSIGNMENT/student/ and nothing else. Beside it are the solution and
    autograder.zip, for otter and Gradescope. OUT/nbgrader/ is an nbgrader course folder.
    """
    _release(_assignments(course, names), out, jobs)


@command
@click.argument("name", metavar="ASSIGNMENT")
@click.argument(
    "paths",
    metavar="PATH...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, path_type=Path),
)
@click.option("--out", required=True, type=_FOLDER, help="Where to write. Keep one per assignment.")
@click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A CSV file with the columns `student` and `name`. Absent students get a `missing` row.",
)
@click.option(
    "--engine",
    type=click.Choice(["local", "otter"]),
    help="gnnlab's own sandbox, or otter's Docker containers. Default: local where it holds.",
)
@click.option(
    "--device",
    type=click.Choice(["auto", "cpu", "cuda"]),
    default="auto",
    help="For assignments in PyTorch. Default: a GPU if the sandbox can use one, else the CPU.",
)
@click.option("--image", help="The base image for --engine otter. Default: otter's own.")
@jobs_option
@course_option
def grade(
    name: str,
    paths: Sequence[Path],
    out: Path,
    roster: Path | None,
    engine: str | None,
    device: str,
    image: str | None,
    jobs: int | None,
    course: Path | None,
) -> None:
    """Grade submissions of ASSIGNMENT, such as 03-gcn, in the sandbox.

    PATH is one student's file, or a folder with a notebook, script, zip or subfolder for each
    student, who is known by its name.

    Writes grades.csv, feedback/, index.html (the class report) and gradebook.db in OUT. Grading
    into the same OUT again adds to the class. Exits 1 if the grader itself failed on anyone.
    """
    from gnnlab.intake.students import find_submissions, read_roster

    if any(out.resolve() == path.resolve() for path in paths):
        raise GnnlabError("--out must not be the folder of submissions")
    [assignment] = _assignments(course, [name])
    names = read_roster(roster) if roster else {}
    submissions = find_submissions(paths, names, ignore=[out, roster] if roster else [out])
    _grade(assignment, submissions, out, jobs, engine, image, device)


@command
@click.option("--out", type=_FOLDER, default="gnnlab-demo", show_default=True)
@jobs_option
@course_option
def demo(out: Path, jobs: int | None, course: Path | None) -> None:
    """Release an assignment, invent a class of 30, and grade it."""
    from gnnlab.authoring.course import Course
    from gnnlab.intake.students import find_submissions
    from gnnlab.workflows.demo import invent_class

    # The third is far enough in to be typical.
    [assignment] = _assignments(course, Course.find(course).names[:3][-1:])
    _release([assignment], out / "release", jobs)
    invent_class(assignment, out / "submissions")
    click.echo(f"Invented a class in {out / 'submissions'}")
    _grade(assignment, find_submissions([out / "submissions"], {}), out, jobs)


def _course(root: Path | None) -> "Course":
    from gnnlab.authoring.course import Course, bundled

    course = Course.find(root)
    which = "the bundled course" if course.root == bundled().root else "the course"
    click.echo(f"Using {which} in {course.root}")
    return course


def _assignments(root: Path | None, names: Sequence[str]) -> list["Assignment"]:
    from gnnlab.authoring.assignment import Assignment

    course = _course(root)
    if not names and (left_out := sorted(set(course.names) - set(course.runnable))):
        click.echo(f"Leaving out {' and '.join(left_out)}: PyTorch is not installed.")
    return [Assignment(course, name) for name in names or course.runnable]


def _verified(assignment: "Assignment", seeds: int, jobs: int | None) -> bool:
    from gnnlab.grading.batch import default_jobs
    from gnnlab.workflows.verify import verify

    bar = functools.partial(click.progressbar, label=f"Verifying {assignment.name}", show_pos=True)
    faults = verify(assignment, seeds, jobs or default_jobs(), bar)
    counts = (
        f"{len(assignment.questions)} questions, {len(assignment.checks)} checks, "
        f"{len(assignment.mistakes)} mistakes, {len(assignment.alternatives)} alternatives"
    )
    click.echo(f"{assignment.name}: {'FAILED' if faults else 'verified'} ({counts})")
    _list(faults, _FAULTS_SHOWN)
    return not faults


def _release(assignments: Sequence["Assignment"], out: Path, jobs: int | None) -> None:
    from gnnlab.workflows.release import release

    if not all([_verified(assignment, 0, jobs) for assignment in assignments]):  # noqa: C419
        raise GnnlabError("nothing was released")
    for assignment in assignments:
        release(assignment, out)
        click.echo(f"Give students {out / assignment.name / 'student'}")


def _grade(
    assignment: "Assignment",
    submissions: Sequence["Submission"],
    out: Path,
    jobs: int | None,
    engine: str | None = None,
    image: str | None = None,
    device: str = "auto",
) -> None:
    from gnnlab.grading.batch import default_jobs
    from gnnlab.grading.gradebook import Gradebook
    from gnnlab.records import Status
    from gnnlab.workflows.grade import grade, open_engine, publish, secrets_of

    started = time.monotonic()
    out.mkdir(parents=True, exist_ok=True)
    with Gradebook(out / "gradebook.db") as gradebook:
        with open_engine(
            assignment, secrets_of(submissions, out), engine, image, device, click.echo
        ) as ready:
            results = grade(assignment, submissions, ready, gradebook, jobs or default_jobs())
            label = f"Grading {assignment.name}"
            with click.progressbar(results, len(submissions), label, show_pos=True) as bar:
                for _ in bar:
                    pass
        report = publish(assignment, gradebook, out)
    statuses = Counter(row.status for row in report.rows)
    counts = ", ".join(f"{statuses[status]} {status}" for status in Status if statuses[status])
    click.echo(f"Done in {time.monotonic() - started:.1f} s: {counts}.")
    if scores := report.scores:
        click.echo(f"Mean {sum(scores) / len(scores):.1f} of {report.auto_max:g} automatic points.")
        if assignment.written:
            click.echo("Written answers wait for their marks, so `total` is empty.")
    if concerns := [f"{row.student}: {text}" for row in report.rows for text in row.concerns]:
        click.echo("Needs a look:")
        _list(concerns, _CONCERNS_SHOWN)
    click.echo(f"Grades: {out / 'grades.csv'}\nReport: {(out / 'index.html').resolve()}")
    sys.exit(1 if statuses[Status.GRADER_ERROR] else 0)


def _list(items: Sequence[str], most: int) -> None:
    from gnnlab.intake.files import printable

    for item in items[:most]:
        click.echo("  - " + "\n      ".join(map(printable, item.strip().split("\n"))))
    if len(items) > most:
        click.echo(f"  and {len(items) - most} more")
