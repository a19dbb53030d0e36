"""Which submissions need grading, and whose score moved."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from gnnlab.grading.gradebook import Entry, Gradebook
from gnnlab.grading.summary import Summary
from gnnlab.intake.files import fingerprint
from gnnlab.intake.students import Submission
from gnnlab.records import Receipt, Result, Status


class Plan:
    """`method` stands for all that decides a result, apart from the submission."""

    def __init__(
        self, gradebook: Gradebook, submissions: Sequence[Submission], method: str, everyone: bool
    ) -> None:
        self._gradebook = gradebook
        self._before = {entry.student: entry for entry in gradebook.entries()}
        self._bases: dict[str, str] = {}
        self.to_grade: dict[str, Submission] = {}
        self.unchanged = 0
        self.moves: list[str] = []
        method = hashlib.sha256(method.encode()).hexdigest()[:16]
        with gradebook.together():
            for submission in submissions:
                basis = f"{fingerprint(submission.paths)}{submission.doubt} {method}"
                self._consider(submission, basis, everyone)
            self._remove_outdated(submissions)

    def save(self, run: int, result: Result) -> None:
        student = result.student
        receipt, basis = self.to_grade[student].receipt, self._bases[student]
        before = self._before.get(student)
        summary = Summary.of(result, before.summary if before else None)
        self._gradebook.save(run, result, summary, receipt, basis)
        if before and (move := _move(before.summary, summary)):
            self.moves.append(f"{student}: {move}, as {self._cause(before)}")

    def _consider(self, submission: Submission, basis: str, everyone: bool) -> None:
        student, before = submission.student, self._before.get(submission.student)
        if before:
            # Having no file this time does not undo an earlier one.
            absent = not (submission.paths or submission.doubt) and _handed_in(before)
            same = before.basis == basis and not everyone
            receipt = _merged(before.receipt, submission.receipt, same)
            submission = replace(submission, name=submission.name or before.name, receipt=receipt)
            if absent or (same and before.summary.status is not Status.GRADER_ERROR):
                self.unchanged += 1
                if (submission.name, receipt) != (before.name, before.receipt):
                    self._gradebook.describe(student, submission.name, receipt)
                return
        self.to_grade[student], self._bases[student] = submission, basis

    def _remove_outdated(self, submissions: Sequence[Submission]) -> None:
        """Rows that this download explains in another way. A lone late file removes nobody."""
        listed = {submission.student for submission in submissions}
        folded = {student.casefold() for student in listed}  # a roster may spell an id its own way
        ids = {id for submission in submissions for id in submission.receipt.ids.items()}
        files = {_files(self._bases[s.student]) for s in self.to_grade.values() if s.paths}
        whole_class = 2 * len(listed & self._before.keys()) >= len(self._before)
        has_roster = not all(submission.paths for submission in submissions)

        def is_outdated(entry: Entry) -> bool:
            if _handed_in(entry):
                return entry.student.casefold() in folded and _files(entry.basis) in files
            unlisted = whole_class and (has_roster or entry.summary.status is Status.AMBIGUOUS)
            return unlisted or not ids.isdisjoint(entry.receipt.ids.items())

        others = [entry for student, entry in self._before.items() if student not in listed]
        self._gradebook.remove([entry.student for entry in others if is_outdated(entry)])

    def _cause(self, before: Entry) -> str:
        if _files(before.basis) != _files(self._bases[before.student]):
            return "the submission is new"
        if before.checks_hash != self._gradebook.outline.checks_hash:
            return "the checks changed"
        return "it was graded again"


def _merged(old: Receipt, new: Receipt, same_files: bool) -> Receipt:
    """A file that a TA repaired, or a run without the roster, loses nothing that the LMS said."""
    ids = old.ids | new.ids
    if not (new.time or new.feedback):
        return replace(old, ids=ids)
    return replace(new, ids=ids, time=new.time or (old.time if same_files else None))


def _files(basis: str) -> str:
    return basis.rpartition(" ")[0]


def _handed_in(entry: Entry) -> bool:
    return entry.summary.status not in (Status.MISSING, Status.AMBIGUOUS)


def _move(old: Summary, new: Summary) -> str:
    def overall(summary: Summary) -> str:
        graded = summary.status is Status.GRADED
        return f"{sum(summary.scores.values()):g}" if graded else summary.status

    if (old.status, old.scores) == (new.status, new.scores):
        return ""
    changes = [
        f"{id} {old.scores.get(id, 0):g} to {new.scores.get(id, 0):g}"
        for id in old.scores | new.scores
        if old.scores and new.scores and old.scores.get(id) != new.scores.get(id)
    ]
    return f"{overall(old)} to {overall(new)}" + (f" ({', '.join(changes)})" if changes else "")
