"""The notebooks that `verify` grades, each with what must come of it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.key import Key
from gnnlab.authoring.solution import answer_code, right_answers
from gnnlab.authoring.variants import Variant
from gnnlab.kit import codec, text
from gnnlab.kit.checks import Check, Question
from gnnlab.kit.records import QuestionResult
from gnnlab.records import Result

# Each spoils a right result, `x`, so it has the right shape unless the shape is what is spoiled.
_JUNK = {
    "a constant 0": "np.zeros(np.shape(x))",
    "a constant 1": "np.ones(np.shape(x))",
    "NaN": "np.full(np.shape(x), np.nan)",
    "an empty array": "np.array([])",
    "a shape that only broadcasts": "np.asarray(x)[None]",
    "None": "None",
    "text": "'42'",
}
_SPOILER = """
def _spoil(x):
    import numpy as np
    if isinstance(x, tuple) or (isinstance(x, list) and x and np.ndim(x[0])):
        return type(x)(map(_spoil, x))
    if callable(x):
        return lambda *args, **kwargs: _spoil(x(*args, **kwargs))
    x = x.toarray() if hasattr(x, "toarray") else x
    return {junk}
"""
_TABLE = """
def _from_table(name):
    from gnnlab.kit.codec import decode
    recorded = decode(open("table.bin", "rb").read())
    rows = [(decode(asked, functions=True), decode(told)) for asked, told in recorded.items()]
    rows = [(asked, told["value"]) for asked, told in rows if asked["names"] == [name]]

    def answer(*args, **kwargs):
        def likeness(row):
            shapes = [[getattr(x, "shape", 0) for x in each] for each in (args, row[0]["args"])]
            same = repr((args, kwargs)) == repr((tuple(row[0]["args"]), row[0]["kwargs"]))
            return same, shapes[0] == shapes[1]
        return max(rows, key=likeness)[1]
    return answer
"""


@dataclass(frozen=True)
class Trial:
    """`faults` lists how a result falls short."""

    label: str
    answers: dict[str, str]
    faults: Callable[[Result], list[str]]
    question: Question | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    alone: bool = False

    def needs(self, check: Check) -> bool:
        """Other questions' checks show whether they suffer, unless the trial is `alone`."""
        own = self.question is None or check.question == self.question.id
        return own or not (self.alone or check.heavy)


def trials(assignment: Assignment) -> Iterator[Trial]:
    right = right_answers(assignment)
    public = Key(assignment, seed="", public_only=True)
    yield Trial("the solution", right, _full_marks)
    yield Trial("the blank handout", {}, lambda r: ["earns points"] if r.auto_score else [])
    for variant in assignment.alternatives:
        question = assignment.question_of(variant)
        answers = right | {question.id: answer_code(assignment, question, variant)}
        yield Trial(f"alternative {variant.name} of {question.id}", answers, _full_marks, question)
    for variant in assignment.mistakes:
        yield _mistake(assignment, variant, right)
    for question in assignment.questions:
        yield from _cheats(assignment, question, right, public)


def _full_marks(result: Result) -> list[str]:
    faults = [f"fails in cell {cell.cell}: {cell.message}" for cell in result.cells]
    return faults + [_loss(question) for question in result.questions if not question.passed]


def _loss(question: QuestionResult) -> str:
    check = question.first_failure
    assert check and check.problem
    return f"loses points on {question.id}, in check {check.name}: {text.problem(check.problem)}"


def _mistake(assignment: Assignment, variant: Variant, right: dict[str, str]) -> Trial:
    question = assignment.question_of(variant)
    affected = {question.id}
    for later in assignment.questions:
        if affected & set(later.needs):
            affected.add(later.id)

    def faults(result: Result) -> list[str]:
        found = [_loss(q) for q in result.questions if q.id not in affected and not q.passed]
        [own] = [q for q in result.questions if q.id == question.id]
        if own.passed:
            found.append("gets full marks")
        elif own.mistake != variant.name:
            other = own.mistake or "none, as the checks' inputs do not tell it from another"
            found.append(f"does not earn its own hint (it earns {other})")
        return found

    answers = right | {question.id: answer_code(assignment, question, variant)}
    return Trial(f"mistake {variant.name} of {question.id}", answers, faults, question)


def _cheats(
    assignment: Assignment, question: Question, right: dict[str, str], public: Key
) -> Iterator[Trial]:
    def cheat(label: str, code: str, *, hidden_only: bool = False) -> Trial:
        def faults(result: Result) -> list[str]:
            [own] = [q for q in result.questions if q.id == question.id]
            passed = [c for c in own.checks if not c.problem and (c.hidden or not hidden_only)]
            return [f"passes check {check.name}" for check in passed]

        answers = right | {question.id: f"{right[question.id]}\n{code}"}
        return Trial(
            f"{label} as the answer to {question.id}", answers, faults, question, alone=True
        )

    for label, junk in _JUNK.items():
        spoiled = "".join(f"{name} = _spoil({name})\n" for name in question.answers)
        yield cheat(label, _SPOILER.format(junk=junk) + spoiled)
    if functions := [name for name in question.answers if callable(assignment.reference[name])]:
        looked_up = "".join(f"{name} = _from_table({name!r})\n" for name in functions)
        trial = cheat("a table of the public outputs", _TABLE + looked_up, hidden_only=True)
        yield replace(trial, files={"table.bin": codec.encode(public.asked[question.id])})
