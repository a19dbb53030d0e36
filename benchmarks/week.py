"""Time each step of a TA's week, as commands and pages, on an invented Canvas class."""

import re
import statistics
import subprocess
import tempfile
import time
import urllib.request
import zipfile
from pathlib import Path

import click

from benchmarks.common import GNNLAB, grade_command, timed
from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import bundled
from gnnlab.authoring.handout import as_ipynb
from gnnlab.grading.gradebook import Gradebook
from gnnlab.grading.marks import Mark
from gnnlab.workflows.demo import invented_notebook


def invent(assignment: Assignment, size: int, download: Path, book: Path) -> None:
    rows = [f"Student,ID,Section,{assignment.name} (1)"]
    with zipfile.ZipFile(download, "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(size):
            content = as_ipynb(invented_notebook(assignment, number))
            archive.writestr(f"invented_{1000 + number}_{900000 + number}_work.ipynb", content)
            rows.append(f'"Invented, {number}",{1000 + number},A,')
    book.write_text("\n".join(rows), encoding="utf-8")


def time_pages(out: Path) -> None:
    """With all but one answer to each question marked, which is when there is most to load."""
    with Gradebook(out) as gradebook:
        entries, [question, *_] = gradebook.entries(), gradebook.outline.written
        for id in gradebook.outline.written:
            for answer in {entry.summary.answers[id] for entry in entries[1:]}:
                gradebook.marks.put(id, answer, Mark([1], "Say why."), 0, "benchmark")
    answer = f"mark/{question}/{entries[0].summary.answers[question]}"
    pages = {
        "questions": ("", None),
        "an answer": (answer, None),
        "save a mark and load the next page": (answer, b"item=1"),
        "rubric": (f"rubric/{question}", None),
        "students": ("students", None),
        "one student": (f"student?id={entries[-1].student}", None),
    }
    with subprocess.Popen([GNNLAB, "review", out], stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(m[0] for x in server.stdout or () if (m := re.search(r"http://\S+", x)))
            for label, (path, form) in pages.items():
                times = []
                for _ in range(20):
                    started = time.perf_counter()
                    with urllib.request.urlopen(address + path, form) as response:
                        response.read()
                    times.append(1000 * (time.perf_counter() - started))
                click.echo(f"{label}: {statistics.median(times):.0f} ms, at most {max(times):.0f}")
        finally:
            server.terminate()


@click.command(help=__doc__)
@click.argument("name", default="03-gcn")
@click.option("--size", default=1000, show_default=True)
def main(name: str, size: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        download, book, out = (Path(folder, part) for part in ("work.zip", "book.csv", "out"))
        invent(Assignment(bundled(), name), size, download, book)
        grade = grade_command(name, download, out, "--roster", book)
        export = [GNNLAB, "export", out, "--partial", "--into", book, "--out", out / "upload.csv"]
        steps = {
            "--help": [GNNLAB, "--help"],
            "verify": [GNNLAB, "verify", name, "--course", bundled().root],
            "release": [GNNLAB, "release", name, "--course", bundled().root, "--out", out / "r"],
            "intake (--dry-run)": [*grade, "--dry-run"],
            "grade": grade,
            "grade again, with the report": grade,
        }
        for label, command in steps.items():
            click.echo(f"{label}: {timed(command):.2f} s")
        time_pages(out)
        click.echo(f"export, with the report: {timed(export):.2f} s")


if __name__ == "__main__":
    main()
