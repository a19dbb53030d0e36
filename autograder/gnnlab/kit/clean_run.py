"""Running a saved notebook in a fresh Python and an empty folder, as the grader will."""

import functools
import json
import os
import pickle
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from gnnlab.kit import reports
from gnnlab.kit.cells import Cell, cells_to_run, setup_of, written_answer
from gnnlab.kit.failures import Kind
from gnnlab.kit.frozen import Kit
from gnnlab.kit.records import CellProblem, QuestionResult, with_cause
from gnnlab.kit.stopwatch import time_limit

_CHILD = (
    "import sys; sys.path.insert(0, sys.argv[1]); "
    "from gnnlab.kit.clean_run import _as_child; _as_child(sys.argv[2])"
)
_CELLS, _PLACE, _OUTCOME = "cells.pickle", "place.txt", "outcome.pickle"


class CannotRun(Exception):
    """The message is for the student."""


@dataclass(frozen=True)
class CleanRun:
    results: list[QuestionResult]
    warnings: list[str]


def read_cells(path: Path) -> list[Cell]:
    try:
        cells = json.loads(path.read_bytes())["cells"]
        return [Cell.read(cell["cell_type"], cell["source"]) for cell in cells]
    except OSError as error:
        raise CannotRun(f"{path} cannot be read: {error.strerror}.") from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise CannotRun(f"{path} is not a notebook, or was not saved whole.") from None


def run_clean(kit: Kit, cells: list[Cell]) -> CleanRun:
    seconds = 2 * kit.limits["notebook_seconds"]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        (folder / kit.file.name).write_bytes(kit.file.read_bytes())
        (folder / _CELLS).write_bytes(pickle.dumps(cells))
        (folder / _PLACE).write_text("starting", encoding="utf-8")
        try:
            subprocess.run(
                [sys.executable, "-c", _CHILD, folder / kit.file.name, kit.assignment],
                cwd=folder,
                env=os.environ | {"GNNLAB_GRADING": "1", "MPLBACKEND": "agg", "PYTHONUTF8": "1"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=seconds,
                check=False,
            )
            what = "crashed or exited"
        except subprocess.TimeoutExpired:
            what = f"was stopped after {seconds:g} seconds"
        if not (folder / _OUTCOME).exists():
            place = (folder / _PLACE).read_text(encoding="utf-8")
            raise CannotRun(f"Python {what} while {place}. Put that right, save, and try again.")
        results, warnings = pickle.loads((folder / _OUTCOME).read_bytes())
    for id in kit.written:
        warnings += reports.unanswered(id, written_answer(id, cells, kit.handout))
    return CleanRun(results, warnings)


def _as_child(assignment: str) -> None:
    from gnnlab.kit.shell import Shell

    folder, kit = Path.cwd(), Kit(assignment)
    cells = pickle.loads((folder / _CELLS).read_bytes())
    shell = Shell()
    shell.run(setup_of(kit.handout), "<setup>")
    shell.guard = functools.partial(time_limit, kit.limits["cell_seconds"])
    code, notes = cells_to_run(cells, kit.handout, kit.answers)
    problems = []
    for number, source in code.items():
        first_line = source.partition("\n")[0]
        (folder / _PLACE).write_text(f"running cell {number} (`{first_line}`)", encoding="utf-8")
        problems += [
            CellProblem(
                number, Kind(event["kind"]), event["message"], event["trace"], "skipped" in event
            )
            for event in shell.run(source, f"<cell {number}>")
        ]
    (folder / _PLACE).write_text("checking your answers", encoding="utf-8")
    results = [
        with_cause(result, question.answers, cells, problems)
        for question, result in zip(kit.exam.questions, kit.judge(shell.namespace), strict=True)
    ]
    (folder / _OUTCOME).write_bytes(pickle.dumps((results, notes + list(map(str, problems)))))
    os._exit(0)  # without waiting for threads that a cell left running
