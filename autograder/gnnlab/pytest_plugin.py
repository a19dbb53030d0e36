"""Each hidden check as a pytest test, of the reference or, with --notebook, of a submission."""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import Course
from gnnlab.authoring.key import Key
from gnnlab.errors import Ambiguous, GnnlabError, Unreadable
from gnnlab.grading.judge import find_work, open_judge
from gnnlab.intake.files import on_disk
from gnnlab.intake.students import Submission
from gnnlab.kit import text
from gnnlab.kit.records import QuestionResult
from gnnlab.records import Status

__all__ = ["pytest_addoption", "pytest_collect_file", "pytest_collection_finish"]
_REFUSALS = pytest.StashKey[list[str]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--notebook", type=Path, help="run the checks on this file, in the sandbox")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.name == "checks.py" and file_path.parents[1].name == "hidden_tests":
        return HiddenChecks.from_parent(parent, path=file_path)
    return None


def pytest_collection_finish(session: pytest.Session) -> None:
    refusals = session.config.stash.get(_REFUSALS, [])
    if refusals and not session.items:
        raise pytest.UsageError("; ".join(dict.fromkeys(refusals)))


class HiddenChecks(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        course, name = Course(self.path.parents[2]), self.path.parent.name
        if name not in course.runnable:
            pytest.skip(f"{name} needs PyTorch")
        self.assignment = Assignment(course, name)
        notebook = self.config.getoption("notebook", None)
        self.submission = Submission(notebook.stem, (notebook.absolute(),)) if notebook else None
        if self.submission:
            try:
                find_work(self.assignment, self.submission)
            except (Unreadable, Ambiguous) as error:
                self.config.stash.setdefault(_REFUSALS, []).append(str(error))
                return
        for check in self.assignment.checks:
            if check.hidden:
                yield HiddenCheck.from_parent(self, name=f"{check.question}-{check.name}")

    @functools.cached_property
    def results(self) -> list[QuestionResult]:
        assignment = self.assignment
        if self.submission is None:
            key = Key(assignment, assignment.course.settings.seed)
            return key.exam.judge(key.answering_rightly())
        with open_judge(assignment, on_disk(self.submission.paths)) as judge:
            result = judge.grade(self.submission)
        if result.status is not Status.GRADED:
            raise GnnlabError(f"{result.status}: {result.reason}")
        return result.questions


class HiddenCheck(pytest.Item):
    def runtest(self) -> None:
        assert isinstance(self.parent, HiddenChecks)
        [(question, check)] = [
            (question, check)
            for question in self.parent.results
            for check in question.checks
            if f"{question.id}-{check.name}" == self.name
        ]
        if check.problem:
            parts = [check.title, question.cause, text.problem(check.problem), question.hint]
            pytest.fail("\n".join(filter(None, parts)), pytrace=False)

    def reportinfo(self) -> tuple[Any, int, str]:
        return self.path, 0, self.name
