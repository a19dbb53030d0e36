"""The classes that nbgrader_config.py plugs in. Other assignments in the course pass through."""

import atexit
import contextlib
import functools
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbformat import NotebookNode
from nbgrader import preprocessors as stock
from nbgrader.converters import Autograde, GenerateAssignment
from nbgrader.plugins import CsvExportPlugin

from gnnlab.errors import GnnlabError
from gnnlab.grading.judge import Judge, find_work, open_judge
from gnnlab.intake.files import on_disk
from gnnlab.intake.students import Submission
from gnnlab.peers import snapshot
from gnnlab.peers.nbgrader_folder import CHECKS, STUB_KEY
from gnnlab.peers.nbgrader_notebook import add_verdicts, rebuilt
from gnnlab.records import Status

Resources = dict[str, Any]
_judges = contextlib.ExitStack()
atexit.register(_judges.close)


def configure(config: Any) -> None:
    def swapped(steps: Any, old: type, new: type) -> list[type]:
        return [new if step is old else step for step in steps.default()]

    config.GenerateAssignment.preprocessors = swapped(
        GenerateAssignment.preprocessors, stock.ClearSolutions, ClearSolutions
    )
    config.Autograde.exporter_class = SubmissionReader
    config.Autograde.autograde_preprocessors = swapped(
        Autograde.autograde_preprocessors, stock.Execute, Execute
    )
    config.ExportApp.plugin_class = CsvExport


class ClearSolutions(stock.ClearSolutions):
    """Leaves the handout's own stubs, which run without a traceback."""

    def preprocess_cell(
        self, cell: NotebookNode, resources: Resources, cell_index: int
    ) -> tuple[NotebookNode, Resources]:
        cell, resources = super().preprocess_cell(cell, resources, cell_index)
        cell.source = cell.metadata.pop(STUB_KEY, cell.source)
        return cell, resources


class SubmissionReader(NotebookExporter):
    """Reads a submission as `gnnlab grade` does, where nbformat would refuse it."""

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        converter: Any = self.parent
        ours = _ours(converter.coursedir, resources)
        if ours is None or not Path(filename).parent.samefile(on_disk(ours[1].paths)[0]):
            return super().from_filename(filename, resources, **options)
        assignment = ours[0].assignment
        notebook = rebuilt(assignment, find_work(assignment, ours[1]))
        return self.from_notebook_node(notebook, resources, **options)  # type: ignore[no-untyped-call]


class Execute(stock.Execute):
    """Fills in the test cells from the judge, and starts no kernel."""

    def preprocess(self, nb: NotebookNode, resources: Any = None, km: Any = None) -> Any:
        ours = _ours(self.parent.parent.coursedir, resources)
        if ours is None:
            return super().preprocess(nb, resources, km)
        judge, submission = ours
        result = judge.grade(submission)
        if result.status is not Status.GRADED:
            raise GnnlabError(f"{result.status}: {result.reason}")
        add_verdicts(nb, result)
        return nb, resources


class CsvExport(CsvExportPlugin):
    """Leaves the score empty, where nbgrader writes 0, when a submission could not be graded."""

    def export(self, gradebook: Any) -> None:
        super().export(gradebook)
        ungraded = {
            (submission.assignment.name, submission.student.id)
            for assignment in gradebook.assignments
            for submission in assignment.submissions
            if not any(map(_has_a_score, submission.notebooks))
        }
        path = Path(self.to or "grades.csv")
        rows = [line.split(",") for line in path.read_text().splitlines()]
        for row in rows:
            if len(row) > 4 and (row[0], row[3]) in ungraded:
                row[-4:-1] = ["", "", ""]  # from the end, since nbgrader does not quote names
        path.write_text("".join(",".join(row) + "\n" for row in rows))


def _has_a_score(notebook: Any) -> bool:
    return any({grade.auto_score, grade.manual_score} != {None} for grade in notebook.grades)


def _ours(coursedir: Any, resources: Resources) -> tuple[Judge, Submission] | None:
    student, name = (resources["nbgrader"][key] for key in ("student", "assignment"))
    source = Path(coursedir.format_path(coursedir.source_directory, ".", name))
    checks = Path(coursedir.root, CHECKS, f"{name}.zip")
    # Either sign will do: losing one must not send student code to an open kernel.
    if not (checks.exists() or (source / f"{name}.pyz").exists()):
        return None
    folder = Path(coursedir.format_path(coursedir.submitted_directory, student, name))
    return _judge(checks, checks.stat().st_mtime_ns), Submission(student, (folder,))


@functools.lru_cache(maxsize=1)
def _judge(checks: Path, modified: int) -> Judge:
    _judges.close()
    assignment = _judges.enter_context(snapshot.opened(checks, checks.stem))
    course = checks.parents[1]
    secrets = [checks, *(course / part for part in ("gradebook.db", "source", "submitted")), course]
    return _judges.enter_context(open_judge(assignment, secrets))
