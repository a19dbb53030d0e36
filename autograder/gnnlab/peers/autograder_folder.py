"""Grading the submission in an autograder folder, as otter and Gradescope lay it out."""

from collections.abc import Collection
from pathlib import Path

from gnnlab.errors import GnnlabError
from gnnlab.grading.judge import open_judge
from gnnlab.intake.files import is_clutter
from gnnlab.intake.students import Submission
from gnnlab.peers import snapshot
from gnnlab.peers.otter_zip import COURSE
from gnnlab.records import Result, Status


def grade_folder(root: Path, name: str, not_students: Collection[str] = ()) -> Result:
    paths = [
        path
        for path in sorted((root / "submission").iterdir())
        if not is_clutter(path.name) and path.name not in not_students
    ]
    secrets = [root / part for part in ("source/tests", "results", "submission")]
    try:
        with (
            snapshot.opened(root / "source" / COURSE, name) as assignment,
            open_judge(assignment, [*secrets, root]) as judge,
        ):
            return judge.grade(Submission("submission", tuple(paths)))
    except GnnlabError as error:
        return Result("submission", Status.GRADER_ERROR, reason=str(error))
