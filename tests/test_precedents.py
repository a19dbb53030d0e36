import random

import pytest

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import bundled
from gnnlab.authoring.key import Key
from gnnlab.grading import precedents
from gnnlab.grading.precedents import ExamWithPrecedents
from gnnlab.kit import Question, check
from gnnlab.kit.calls import in_process
from gnnlab.kit.judging import Exam


@pytest.mark.parametrize("room", [100_000, precedents.MAX_BYTES])
def test_precedents_change_no_result_and_no_call(room, monkeypatch):
    monkeypatch.setattr(precedents, "MAX_BYTES", room)
    assignment = Assignment(bundled(), "03-gcn")
    key = Key(assignment, "seed")
    learning = ExamWithPrecedents(**vars(key.exam))
    variants = random.Random(0).sample(assignment.mistakes + assignment.alternatives, 12)

    def judged(exam, variant):
        asked, answer = [], key.answering_with(variant)
        return exam.judge(lambda request: asked.append(request) or answer(request)), asked

    for variant in variants + variants[:4]:
        assert judged(learning, variant) == judged(key.exam, variant)
    assert 0 < learning.precedents.size < room + 1000


def test_a_check_that_is_random_is_the_graders_fault():
    @check("q", points=1)
    def unseeded(student, rng):
        """Is random."""
        student.f(random.random())

    question = Question("q", "", ("f",))
    exam = ExamWithPrecedents(**vars(Exam([question], [unseeded], "", None, {"f": []}, list)))
    exam.run(unseeded, question, in_process({"f": abs}))
    with pytest.raises(RuntimeError, match="is random"):
        exam.run(unseeded, question, in_process({"f": str}))
