"""A result as otter's own object, made by running the zip's test files on the trusted side."""

from pathlib import Path

import msgspec
from otter.test_files import ExceptionTestFile, GradingResults

from gnnlab.kit import text
from gnnlab.records import Result, Status

_KEY = "gnnlab"


def as_otter(result: Result, tests: Path) -> GradingResults:
    """Holds only otter's classes and built-in ones, since a host without gnnlab unpickles it."""
    files = []
    for question in result.questions:
        checks = {check.name: check for check in question.for_student()}
        file = ExceptionTestFile.from_file(str(tests / f"{question.id}.py"))
        file.run({"verdict": lambda name, checks=checks: checks[name].problem is None})
        for case, check in zip(file.test_case_results, checks.values(), strict=True):
            if not case.passed:
                # Otter would show the test's source line. The hint may rest on hidden inputs.
                case.message = text.failure(check, question.hint if check.hidden else "")
        files.append(file)
    if result.status is Status.GRADED:
        results = GradingResults(files)
    else:
        results = GradingResults.without_results(RuntimeError(f"{result.status}: {result.reason}"))
    results.set_plugin_data(_KEY, msgspec.json.encode(result))
    return results


def from_otter(results: GradingResults) -> Result:
    if record := results.get_plugin_data(_KEY):
        return msgspec.json.decode(record, type=Result)
    return Result("", Status.GRADER_ERROR, reason=f"otter: {results.catastrophic_error}")
