"""The answer key: what the reference and each known mistake reply, worked out once a batch."""

import functools
import traceback
from collections.abc import Sequence
from dataclasses import replace

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.variants import Variant
from gnnlab.errors import GnnlabError
from gnnlab.kit import codec
from gnnlab.kit.calls import in_process
from gnnlab.kit.checks import Check, Question
from gnnlab.kit.frozen import course_picture
from gnnlab.kit.hints import KnownMistake, same_reply
from gnnlab.kit.judging import Exam
from gnnlab.kit.student import Ask, Student
from gnnlab.sandbox.gpu import keep_judge_on_cpu


class Key:
    def __init__(self, assignment: Assignment, seed: str, *, public_only: bool = False) -> None:
        if not __debug__:
            raise GnnlabError("checks are `assert`s, which Python's -O option would skip")
        self._assignment = assignment
        if assignment.uses_torch:
            keep_judge_on_cpu()
        self._device = "cpu" if assignment.uses_torch else None
        self._live = in_process(assignment.reference, self._device)
        # The reference's replies: to all that is asked of a right answer, and as expected values.
        self.asked: dict[str, dict[bytes, bytes]] = {q.id: {} for q in assignment.questions}
        self.expected: dict[bytes, bytes] = {}
        assignment.course.activate()
        self.exam = Exam(
            questions=assignment.questions,
            checks=[
                self._rehearse(question, check, seed)
                for question in assignment.questions
                for check in assignment.checks_of(question)
                if not (public_only and check.hidden)
            ],
            seed=seed,
            reference=lambda request: self.expected.get(request) or self._live(request),
            parameters=assignment.parameters,
            mistakes=functools.cache(self._known_mistakes),
            picture=course_picture(),
        )

    def answering_with(self, variant: Variant) -> Ask:
        return in_process(self._assignment.reference | variant.answers, self._device)

    def answering_rightly(self) -> Ask:
        return self._live

    def _rehearse(self, question: Question, check: Check, seed: str) -> Check:
        """Run a check on the reference. One that only compares need never make its inputs again."""
        asked = {} if check.heavy else self.asked[question.id]
        requests = []

        def ask(request: bytes) -> bytes:
            requests.append(request)
            asked[request] = self._live(request)
            return asked[request]

        def expect(request: bytes) -> bytes:
            self.expected[request] = asked.get(request) or self._live(request)
            return self.expected[request]

        where = f"{self._assignment.name}: check {check.name} of {question.id}"
        rehearsal = Student(question, ask, expect, self._assignment.parameters)
        try:
            check.function(rehearsal, check.generator(seed))
        except AssertionError as error:
            raise GnnlabError(f"{where} fails the reference: {error}") from None
        except Exception:
            raise GnnlabError(f"{where} is broken:\n{traceback.format_exc(limit=-3)}") from None
        if len(rehearsal.comparisons) < len(requests):
            return check

        def compare_again(student: Student, rng: object) -> None:
            for call, request in rehearsal.comparisons:
                student.repeat(call, request)

        return replace(check, function=compare_again)

    def _known_mistakes(self, question: Question) -> Sequence[KnownMistake]:
        known = []
        for mistake in self._assignment.mistakes:
            if self._assignment.question_of(mistake) is not question:
                continue
            ask = self.answering_with(mistake)
            replies = {request: ask(request) for request in self.asked[question.id]}
            telltales = {
                request: _without_source(reply)
                for request, reply in replies.items()
                if not same_reply(reply, self.asked[question.id][request])
            }
            if telltales:
                known.append(KnownMistake(mistake.name, mistake.hint, telltales))
        return known


def _without_source(reply: bytes) -> bytes:
    """A traceback quotes the mistake's code, and the kit gets these replies."""
    content = codec.decode(reply)
    return codec.encode(content | {"trace": ""}) if "trace" in content else reply
