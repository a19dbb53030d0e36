"""The little of a result that tables need, so that a large class loads at once."""

import hashlib

from msgspec import Struct

from gnnlab.kit.failures import Kind
from gnnlab.records import Result, Status

_NOTES, _NOTE_LENGTH = 8, 200


class Summary(Struct, gc=False):
    """All by question. `answers` holds each answer's hash, to which people's marks are tied.

    `former` holds those of the student's earlier written answers, newest first.
    """

    status: Status
    scores: dict[str, float]
    points: dict[str, float]
    failed_checks: list[str]
    hints: dict[str, str]
    answers: dict[str, str]
    former: dict[str, list[str]]
    concerns: list[str]
    notes: list[str]

    @classmethod
    def of(cls, result: Result, before: "Summary | None") -> "Summary":
        questions = result.questions
        answers = {question.id: _hash(result.code_of(question.id)) for question in questions}
        for answer in result.written:
            # With its heading gone, the answer may be anywhere in the file.
            text = f"\0{result.submission_hash}" if answer.text is None else answer.text
            answers[answer.id] = _hash(text)
        return cls(
            status=result.status,
            scores={question.id: question.score for question in questions},
            points={question.id: question.points for question in questions},
            failed_checks=[c.name for question in questions for c in question.checks if c.problem],
            hints={question.id: question.hint for question in questions if question.hint},
            answers=answers,
            former=_former(before, answers) if before else {},
            concerns=_concerns(result),
            notes=[remark[:_NOTE_LENGTH] for remark in result.remarks[:_NOTES]],
        )


def _former(before: Summary, answers: dict[str, str]) -> dict[str, list[str]]:
    return before.former | {
        id: [old, *before.former.get(id, [])]
        for id, old in before.answers.items()
        if id not in before.scores and old != answers.get(id)
    }


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


def _concerns(result: Result) -> list[str]:
    if result.status is not Status.GRADED:
        return [f"{result.status}: {result.reason.strip()}"]
    concerns = ["no points at all"] if result.auto_score == 0 else []
    problems = [c.problem for question in result.questions for c in question.checks if c.problem]
    raised = {problem.exception for problem in problems}
    undefined = "NameError" in raised or any(problem.kind is Kind.MISSING for problem in problems)
    imports = [cell for cell in result.cells if cell.message.startswith("ModuleNotFoundError")]
    if "ModuleNotFoundError" in raised or (undefined and imports):
        concerns.append("lost points, perhaps for want of a module that is not installed here")
    concerns += [
        f"the heading of {answer.id} is gone: look for the answer in the file"
        for answer in result.written
        if answer.text is None
    ]
    return concerns
