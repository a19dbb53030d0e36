"""A result as Gradescope's results.json."""

from typing import Any

from gnnlab.kit import text
from gnnlab.kit.records import CheckResult, QuestionResult
from gnnlab.records import Result, Status, WrittenAnswer


def gradescope_results(result: Result) -> dict[str, Any]:
    # Gradescope's default format for `output` renders HTML.
    common = {
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"status": result.status},
    }
    if result.status is not Status.GRADED:
        why = "the grader failed" if result.status is Status.GRADER_ERROR else result.reason
        # The format has no way to give no score.
        advice = "This 0 is not your score. Submit again, or tell your course staff."
        return common | {"score": 0, "output": f"NOT GRADED: {why}. {advice}"}
    tests = [
        _test(question, check, f"{major}.{minor}")
        for major, question in enumerate(result.questions, 1)
        for minor, check in enumerate(question.for_student(), 1)
    ]
    tests += [
        _written(answer, n) for n, answer in enumerate(result.written, len(result.questions) + 1)
    ]
    output = ["Hidden checks are shown when grades are published.", *result.remarks]
    return common | {"score": result.auto_score, "output": "\n".join(output), "tests": tests}


def _test(question: QuestionResult, check: CheckResult, number: str) -> dict[str, Any]:
    return {
        "number": number,
        "name": f"{question.id}: {check.title}",
        "score": 0 if check.problem else check.points,
        "max_score": check.points,
        "status": "failed" if check.problem else "passed",
        # The question's hint may rest on hidden inputs, so it waits with them.
        "output": text.failure(check, question.hint if check.hidden else ""),
        "visibility": "after_published" if check.hidden else "visible",
    }


def _written(answer: WrittenAnswer, number: int) -> dict[str, Any]:
    """Without a score: staff mark it in a manually graded question."""
    return {
        "number": str(number),
        "name": f"{answer.id}: {answer.title} (marked by staff, out of {answer.points:g})",
        "status": "passed" if answer.text else "failed",
        "output": answer.text or "No answer was found under this question's heading.",
    }
