"""A TA's three steps: grade, review, export."""

import sys
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gnnlab.cli.common import (
    EXISTING_FILE,
    EXISTING_FOLDER,
    FOLDER,
    announced,
    command,
    course_option,
    find_assignments,
    jobs_option,
    progress_bar,
    show_list,
)
from gnnlab.errors import GnnlabError

if TYPE_CHECKING:
    from gnnlab.lms.download import Intake
    from gnnlab.workflows.grade import Job

_SHOWN = 15
_NEW_FILE = click.Path(dir_okay=False, path_type=Path)
graded_course_option = click.option(
    "--course", type=EXISTING_FOLDER, help="The course folder. Default: the one that graded DIR."
)


@command
@click.argument("name", metavar="ASSIGNMENT")
@click.argument(
    "paths",
    metavar="PATH...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, path_type=Path),
)
@click.option("--out", required=True, type=FOLDER, help="Where to write. Keep one per assignment.")
@click.option(
    "--roster",
    type=EXISTING_FILE,
    help="The LMS's gradebook export, or a table with the columns `student` and `name`. "
    "Absent students get a `missing` row.",
)
@click.option(
    "--pattern",
    default="",
    help="A regular expression for a site's own file names: see docs/lms.md.",
)
@click.option("--forget", metavar="STUDENT", multiple=True, help="Take this row out of the class.")
@click.option("--dry-run", is_flag=True, help="Show whose each file is, and grade nothing.")
@click.option("--all", "everyone", is_flag=True, help="Grade again even what has not changed.")
@click.option(
    "--engine",
    type=click.Choice(["local", "otter"]),
    help="gnnlab's own sandbox, or otter's Docker containers. Default: local where it holds.",
)
@click.option("--image", help="The base image for --engine otter. Default: otter's own.")
@click.option(
    "--device",
    type=click.Choice(["auto", "cpu", "cuda"]),
    default="auto",
    help="For assignments in PyTorch. Default: a GPU if the sandbox can use one, else the CPU.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster, over TLS.")
@jobs_option
@course_option
def grade(
    name: str,
    paths: Sequence[Path],
    out: Path,
    roster: Path | None,
    pattern: str,
    forget: Sequence[str],
    dry_run: bool,
    everyone: bool,
    jobs: int | None,
    course: Path | None,
    **wishes: str,
) -> None:
    """Grade submissions of ASSIGNMENT, such as 03-gcn, in the sandbox.

    PATH is the untouched download from Canvas, Moodle, Blackboard, Brightspace or Gradescope,
    nbgrader's submitted/ folder, one student's file, or a folder with a file or subfolder named
    for each student.

    Writes grades.csv, feedback/, index.html (the class report) and gradebook.db in OUT. Run it
    again to grade only what changed. Exits 1 if the grader itself failed on anyone.
    """
    from gnnlab.sandbox.launch import start_early

    perhaps_idle = dry_run or (out / "gradebook.db").exists()
    if not (perhaps_idle or wishes["scheduler"] or wishes["engine"] == "otter"):
        start_early()

    from gnnlab.grading.batch import default_jobs
    from gnnlab.lms.download import take_in
    from gnnlab.workflows.engines import Wish
    from gnnlab.workflows.grade import Job

    if any(out.resolve() == path.resolve() for path in paths):
        raise GnnlabError("--out must not be the folder of submissions")
    [assignment] = find_assignments(course, [name])
    intake = take_in(
        paths,
        roster,
        [out, roster] if roster else [out],
        assignment=assignment.name,
        pattern=pattern,
    )
    click.echo(f"Read as {intake.layout}: {len(intake.submissions)} students.")
    show_list("", intake.notes)
    unused = [f"{file}: {why}" for file, why in intake.unused]
    if dry_run:
        show_list("", _matching(intake))
        show_list("Files not graded:", unused)
        return
    job = Job(
        assignment,
        intake.submissions,
        out,
        Wish(**wishes),
        jobs or default_jobs(),
        everyone,
        forget,
    )
    run_job(job, unused)


@command
@click.argument("folder", metavar="DIR", type=EXISTING_FOLDER)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free one.")
@click.option("--browser/--no-browser", default=True, help="Whether to open the page.")
@graded_course_option
def review(folder: Path, port: int, browser: bool, course: Path | None) -> None:
    """Mark written answers and override scores, on a web page served to this machine only.

    DIR is the --out of `gnnlab grade`. Each mark is saved at once. Stop with Ctrl-C, which brings
    grades.csv and the feedback pages up to date.
    """
    from gnnlab.grading.gradebook import Gradebook
    from gnnlab.review.server import serve
    from gnnlab.workflows.publish import course_of

    def ready(address: str) -> None:
        click.echo(f"Mark at {address}\nWhoever has this address can mark. Stop with Ctrl-C.")
        if browser and sys.stdout.isatty():
            click.launch(address)

    with Gradebook(folder) as gradebook:
        root = announced(course_of(gradebook, course)).root
    serve(folder, root, port, ready)


@command
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=EXISTING_FOLDER)
@click.option(
    "--into",
    type=EXISTING_FILE,
    help="The gradebook file as you downloaded it from the LMS, or nbgrader's gradebook.db.",
)
@click.option("--out", type=_NEW_FILE, help="Where to write the file to upload.")
@click.option("--feedback", type=_NEW_FILE, help="Also write the zip that Canvas or Moodle takes.")
@click.option("--column", help="The heading to fill. Default: the one that fits the assignment.")
@click.option("--scale", is_flag=True, help="Scale scores to the maximum that the LMS has.")
@click.option("--partial", is_flag=True, help="Go on with written answers unmarked, as 0.")
@graded_course_option
def export(
    folders: Sequence[Path],
    into: Path | None,
    out: Path | None,
    feedback: Path | None,
    column: str | None,
    scale: bool,
    partial: bool,
    course: Path | None,
) -> None:
    """Fill one column of the LMS's own file with the scores in DIR, less late penalties.

    A submission without a score is listed and its cell left alone, never set to 0.
    Without --into, writes a table of every DIR given, with a row for each student.
    """
    from gnnlab.workflows import export

    if not out and (into or not feedback):
        raise click.UsageError("give --out")
    if len(folders) > 1 and (into or feedback):
        raise click.UsageError("--into and --feedback take one DIR at a time")
    works = [export.finished(folder, course, partial) for folder in folders]
    for root in dict.fromkeys(work.standings.course.root for work in works):
        click.echo(f"Using the course in {root}")
    notes = [note for work in works for note in work.notes]
    if feedback:
        export.write_feedback(works[0], feedback)
        click.echo(f"Wrote {feedback}")
    if into and out:
        done, more = export.into_lms(works[0], into, out, column, scale)
        notes += more
        click.echo(done)
    elif out:
        export.write_course_table(works, out)
        click.echo(f"Wrote {out}")
    show_list("Needs a look:", notes)


def run_job(job: "Job", unused: Sequence[str]) -> None:
    from gnnlab.pages.report import concerns
    from gnnlab.records import Status
    from gnnlab.workflows.grade import grade

    started = time.monotonic()
    plan, standings, students = grade(
        job, click.echo, progress_bar(f"Grading {job.assignment.name}")
    )
    statuses = Counter(standing.entry.summary.status for standing in students)
    counts = ", ".join(f"{statuses[status]} {status}" for status in Status if statuses[status])
    kept = f" Unchanged, and not run again: {plan.unchanged}." if plan.unchanged else ""
    click.echo(f"Done in {time.monotonic() - started:.1f} s: {counts}.{kept}")
    if scores := [s.auto_score for s in students if s.auto_score is not None]:
        click.echo(
            f"Mean {sum(scores) / len(scores):.1f} of {standings.auto_max:g} automatic points."
        )
    show_list("Scores that moved:", sorted(plan.moves))
    show_list("Files not graded (--dry-run lists all):", unused, _SHOWN)
    looks = [f"{s.entry.student}: {text}" for s in students for text in concerns(s)]
    show_list("Needs a look:", standings.notices + looks, _SHOWN)
    if unmarked := sum(len(standing.unmarked) for standing in students):
        click.echo(f"Written answers to mark: {unmarked}. Run: gnnlab review {job.out}")
    click.echo(f"Grades: {job.out / 'grades.csv'}\nReport: {(job.out / 'index.html').resolve()}")
    sys.exit(1 if statuses[Status.GRADER_ERROR] else 0)


def _matching(intake: "Intake") -> list[str]:
    lines = []
    for submission in intake.submissions:
        receipt = submission.receipt
        facts = [submission.name, receipt.group, receipt.time, receipt.late and "late"]
        known = ", ".join(str(fact) for fact in facts if fact)
        files = ", ".join(map(str, submission.paths))
        found = "; ".join(filter(None, [files, submission.doubt])) or "missing"
        lines.append(f"{submission.student}{f' ({known})' if known else ''}: {found}")
    return lines
