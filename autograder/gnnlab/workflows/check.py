"""`gnnlab check`: a notebook's visible checks, in the sandbox, since it may be anyone's."""

from dataclasses import replace
from pathlib import Path

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import Course
from gnnlab.authoring.key import Key
from gnnlab.errors import GnnlabError, SandboxError, Unreadable
from gnnlab.grading.judge import find_work, open_judge
from gnnlab.intake.students import Submission
from gnnlab.kit import reports
from gnnlab.records import Status


def check(course: Course, path: Path) -> tuple[str, bool]:
    """The report, and whether every visible check passed."""
    submission = Submission(path.stem, (path.resolve(),))
    assignment = _assignment_of(course, submission)
    try:
        with open_judge(assignment, [path]) as judge:
            public = Key(assignment, "", public_only=True).exam
            result = replace(judge, exam=public).grade(submission)
    except SandboxError as error:
        raise GnnlabError(
            f"the notebook cannot be confined here: {error}. If it is your own, run it with its "
            f'kit: python {assignment.kit_name} "{path}"'
        ) from None
    if result.status is not Status.GRADED:
        raise GnnlabError(f"{result.status}: {result.reason}")
    blanks = [
        text for answer in result.written for text in reports.unanswered(answer.id, answer.text)
    ]
    report = reports.hand_in(result.questions, assignment.hidden_points, result.remarks + blanks)
    return report.plain, all(question.passed for question in result.questions)


def _assignment_of(course: Course, submission: Submission) -> Assignment:
    matches, reasons = [], []
    for name in course.runnable:
        assignment = Assignment(course, name)
        try:
            cells = find_work(assignment, submission).cells
        except Unreadable as error:
            reasons.append(str(error))
        else:
            defined = [any(cell.defines(answer) for cell in cells) for answer in assignment.answers]
            matches.append((sum(defined), assignment))
    if not matches:
        damaged = len(set(reasons)) == 1
        raise GnnlabError(
            reasons[0] if damaged else "it is no assignment's notebook in this course"
        )
    return max(matches, key=lambda match: match[0])[1]
