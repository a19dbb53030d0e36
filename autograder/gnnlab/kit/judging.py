"""Running checks against answers. Scores are reached here and nowhere else."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from gnnlab.kit.checks import Check, Question
from gnnlab.kit.explain import Picture, explain
from gnnlab.kit.failures import Failure, Kind, Stopped
from gnnlab.kit.hints import KnownMistake, recognise
from gnnlab.kit.records import CheckResult, Problem, QuestionResult
from gnnlab.kit.student import Ask, Student


@dataclass(frozen=True)
class Exam:
    """All it takes to judge: live on the staff side, frozen and public-only in the kit."""

    questions: Sequence[Question]
    checks: Sequence[Check]
    seed: str
    reference: Ask
    parameters: Mapping[str, Sequence[str]]
    mistakes: Callable[[Question], Sequence[KnownMistake]]
    picture: Picture | None = None

    def judge(self, ask: Ask, only: Sequence[Question] | None = None) -> list[QuestionResult]:
        questions = {question.id: question for question in only or self.questions}
        results: dict[str, list[CheckResult]] = {id: [] for id in questions}
        stopped: dict[str, Problem] = {}
        # Public checks go first: their text is shown, so it must predate every hidden input.
        for check in sorted(self.checks, key=lambda check: check.hidden):
            if check.question not in questions:
                continue
            problem = stopped.get(check.question)
            if problem is None:
                problem, fatal = self.run(check, questions[check.question], ask)
                if problem and fatal:
                    message = "Not run: an earlier check of this question was stopped."
                    stopped[check.question] = Problem(problem.kind, message)
            hint = check.hint if problem and problem.kind in _HINTED else ""
            result = CheckResult(check.name, check.title, check.points, check.hidden, problem, hint)
            results[check.question].append(result)

        judged = {id: QuestionResult(id, questions[id].title, results[id]) for id in questions}
        return [
            self._diagnose(questions[id], judged, None if id in stopped else ask)
            for id in questions
        ]

    def run(self, check: Check, question: Question, ask: Ask) -> tuple[Problem | None, bool]:
        """What is wrong, if anything, and whether it ends the question."""
        student = Student(question, ask, self.reference, self.parameters)
        try:
            check.function(student, check.generator(self.seed))
        except AssertionError as error:
            message = str(error) or "The result does not have this property."
            failure = error if isinstance(error, Failure) else Failure(Kind.PROPERTY, message)
            picture = None if check.hidden else self.picture
            return explain(failure, student.last_call, picture), isinstance(failure, Stopped)
        return None, False

    def _diagnose(
        self, question: Question, judged: Mapping[str, QuestionResult], ask: Ask | None
    ) -> QuestionResult:
        result = judged[question.id]
        if result.passed or not result.started:
            return result
        failed = [id for id in question.needs if id in judged and not judged[id].passed]
        if failed:
            names = " and ".join(failed)
            # With no hint, which could match by chance and send the student to the wrong place.
            return replace(result, cause=f"This answer builds on {names}. Put that right first.")
        if ask and (mistake := recognise(self.mistakes(question), ask)):
            result = replace(result, mistake=mistake.name, hint=mistake.hint)
        return result


# An author's hint is about the result, and would mislead when there is none.
_HINTED = frozenset({Kind.SHAPE, Kind.NOT_FINITE, Kind.VALUES, Kind.PROPERTY})
