"""Commands for writing and releasing assignments."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gnnlab.cli.common import (
    FOLDER,
    command,
    course_option,
    find_assignments,
    find_course,
    harmless,
    jobs_option,
    progress_bar,
    show_list,
)
from gnnlab.cli.teaching_assistant import run_job
from gnnlab.errors import GnnlabError

if TYPE_CHECKING:
    from gnnlab.authoring.assignment import Assignment

_FAULTS_SHOWN = 30
assignments_argument = click.argument("names", metavar="[ASSIGNMENT]...", nargs=-1)


@command
@click.argument("folder", metavar="DIR", type=FOLDER)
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
    from gnnlab.workflows.check import check

    report, passed = check(find_course(course), notebook)
    click.echo(harmless(report))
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

    for assignment in find_assignments(course, names):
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
    passed = [_verified(assignment, seeds, jobs) for assignment in find_assignments(course, names)]
    sys.exit(0 if all(passed) else 1)


@command
@assignments_argument
@click.option("--out", required=True, type=FOLDER, help="Where to write.")
@jobs_option
@course_option
def release(names: Sequence[str], out: Path, jobs: int | None, course: Path | None) -> None:
    """Verify the assignments named, or all, and write their handouts.

    Give students OUT/ASSIGNMENT/student/ and nothing else. Beside it are the solution and
    autograder.zip, for otter and Gradescope. OUT/nbgrader/ is an nbgrader course folder.
    """
    _release(find_assignments(course, names), out, jobs)


@command
@click.option("--out", type=FOLDER, default="gnnlab-demo", show_default=True)
@jobs_option
@course_option
def demo(out: Path, jobs: int | None, course: Path | None) -> None:
    """Release an assignment, invent a class of 30, and grade it."""
    from gnnlab.authoring.course import Course
    from gnnlab.grading.batch import default_jobs
    from gnnlab.lms.download import take_in
    from gnnlab.workflows.demo import invent_class
    from gnnlab.workflows.engines import Wish
    from gnnlab.workflows.grade import Job

    # The third is far enough in to be typical.
    [assignment] = find_assignments(course, Course.find(course).names[:3][-1:])
    _release([assignment], out / "release", jobs)
    invent_class(assignment, out / "submissions")
    click.echo(f"Invented a class in {out / 'submissions'}")
    submissions = take_in([out / "submissions"], None, assignment=assignment.name).submissions
    run_job(Job(assignment, submissions, out, Wish(), jobs or default_jobs(), everyone=True), [])


def _verified(assignment: "Assignment", seeds: int, jobs: int | None) -> bool:
    from gnnlab.grading.batch import default_jobs
    from gnnlab.workflows.verify import verify

    bar = progress_bar(f"Verifying {assignment.name}")
    faults = verify(assignment, seeds, jobs or default_jobs(), bar)
    counts = (
        f"{len(assignment.questions)} questions, {len(assignment.checks)} checks, "
        f"{len(assignment.mistakes)} mistakes, {len(assignment.alternatives)} alternatives"
    )
    click.echo(f"{assignment.name}: {'FAILED' if faults else 'verified'} ({counts})")
    show_list("", faults, _FAULTS_SHOWN)
    return not faults


def _release(assignments: Sequence["Assignment"], out: Path, jobs: int | None) -> None:
    from gnnlab.workflows.release import release

    if not all([_verified(assignment, 0, jobs) for assignment in assignments]):  # noqa: C419
        raise GnnlabError("nothing was released")
    for assignment in assignments:
        release(assignment, out)
        click.echo(f"Give students {out / assignment.name / 'student'}")
