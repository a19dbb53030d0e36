"""The group of commands, and the options and messages that they share."""

import functools
import os
import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gnnlab import __version__
from gnnlab.errors import GnnlabError

if TYPE_CHECKING:
    from gnnlab.authoring.assignment import Assignment
    from gnnlab.authoring.course import Course
    from gnnlab.grading.batch import Progress

FOLDER = click.Path(file_okay=False, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

course_option = click.option(
    "--course",
    type=EXISTING_FOLDER,
    help="The course folder. Default: the one you are in, else the bundled course.",
)
jobs_option = click.option(
    "--jobs", type=click.IntRange(1), help="Submissions graded at once. Default: one for each core."
)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """A graph neural network course that grades itself.

    \b
    Try it:          gnnlab demo
    Make it yours:   gnnlab init my-course && cd my-course
    Hand out:        gnnlab release 03-gcn --out release
    Grade:           gnnlab grade 03-gcn download.zip --out graded
    Mark:            gnnlab review graded
    Send back:       gnnlab export graded --into gradebook.csv --out upload.csv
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
            raise click.ClickException(harmless(str(error))) from None
        except sqlite3.Error as error:
            raise click.ClickException(f"the gradebook cannot be used: {error}") from None

    return main.command()(run)


def announced(course: "Course") -> "Course":
    from gnnlab.authoring.course import bundled

    which = "the bundled course" if course.root == bundled().root else "the course"
    click.echo(f"Using {which} in {course.root}")
    return course


def find_course(root: Path | None) -> "Course":
    from gnnlab.authoring.course import Course

    return announced(Course.find(root))


def find_assignments(root: Path | None, names: Sequence[str]) -> list["Assignment"]:
    from gnnlab.authoring.assignment import Assignment

    course = find_course(root)
    if not names and (left_out := sorted(set(course.names) - set(course.runnable))):
        click.echo(f"Leaving out {' and '.join(left_out)}: PyTorch is not installed.")
    return [Assignment(course, name) for name in names or course.runnable]


def progress_bar(label: str) -> "Progress":
    return functools.partial(click.progressbar, label=label, show_pos=True)


def harmless(text: str) -> str:
    """Without the control characters by which a student's text could drive the terminal."""
    from gnnlab.intake.files import printable

    return "\n".join(map(printable, text.split("\n")))


def show_list(heading: str, items: Sequence[str], most: int | None = None) -> None:
    if items and heading:
        click.echo(heading)
    for item in items[:most]:
        click.echo("  - " + harmless(item.strip()).replace("\n", "\n      "))
    if most and len(items) > most:
        click.echo(f"  and {len(items) - most} more")
