"""Judging each distinct run of replies once a batch.

A check is a function of the replies that it gets. So when a student's replies are, byte for byte,
those of an earlier one, the next request and the verdict are known. Every answer is still called.
"""

import hashlib
import os
from dataclasses import dataclass, field

from gnnlab.kit.checks import Check, Question
from gnnlab.kit.failures import Stopped
from gnnlab.kit.judging import Exam
from gnnlab.kit.records import Problem
from gnnlab.kit.student import Ask

Verdict = tuple[Problem | None, bool]
MAX_BYTES = 24 << 20
_STEP_BYTES, _PROBLEM_BYTES = 200, 20_000  # roughly


@dataclass
class Precedents:
    """From a hash of the replies so far to what follows. It stops learning when it is full."""

    steps: dict[bytes, bytes | Verdict] = field(default_factory=dict)
    size: int = 0

    def add(self, history: bytes, step: bytes | Verdict) -> None:
        size = len(step) if isinstance(step, bytes) else _PROBLEM_BYTES * bool(step[0])
        if history not in self.steps and self.size + size < MAX_BYTES:
            self.steps[history] = step
            self.size += size + _STEP_BYTES


@dataclass(frozen=True)
class ExamWithPrecedents(Exam):
    precedents: Precedents = field(default_factory=Precedents)

    def run(self, check: Check, question: Question, ask: Ask) -> Verdict:
        history = start = _after(b"", check.name.encode())
        heard: list[bytes | Stopped] = []
        try:
            while isinstance(step := self.precedents.steps.get(history), bytes):
                heard.append(reply := ask(step))
                history = _after(history, reply)
        except Stopped as stop:
            heard.append(stop)
        else:
            if step:
                return step
        history = start

        def ask_or_recall(request: bytes) -> bytes:
            nonlocal history
            if heard and request != self.precedents.steps[history]:
                raise RuntimeError(f"check {check.name} is random: it must draw from `rng` alone")
            self.precedents.add(history, request)
            # Should the answer be stopped, nothing that follows is a precedent.
            before, history = history, os.urandom(32)
            reply = heard.pop(0) if heard else ask(request)
            if isinstance(reply, Stopped):
                raise reply
            history = _after(before, reply)
            return reply

        problem, fatal = super().run(check, question, ask_or_recall)
        if not fatal:
            self.precedents.add(history, (problem, fatal))
        return problem, fatal


def _after(history: bytes, reply: bytes) -> bytes:
    return hashlib.sha256(history + reply).digest()
