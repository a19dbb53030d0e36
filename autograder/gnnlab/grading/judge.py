"""One submission, from its files to its result."""

import contextlib
import itertools
import traceback
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.key import Key
from gnnlab.authoring.packing import grading_kit
from gnnlab.errors import Ambiguous, SandboxError, Unreadable
from gnnlab.grading.precedents import ExamWithPrecedents
from gnnlab.intake.choosing import Wanted, Work, choose
from gnnlab.intake.files import read_files
from gnnlab.intake.students import Submission
from gnnlab.kit.cells import Cell, cells_to_run, last_definitions, written_answer
from gnnlab.kit.failures import Kind
from gnnlab.kit.judging import Exam
from gnnlab.kit.records import QuestionResult, with_cause
from gnnlab.records import OwnCell, Result, Status, WrittenAnswer
from gnnlab.sandbox.probe import probe
from gnnlab.sandbox.server import Sandbox
from gnnlab.sandbox.session import Session, TooHasty

_PROBED_FILES = 3


@dataclass(frozen=True)
class Judge:
    assignment: Assignment
    exam: Exam
    sandbox: Sandbox

    def grade(self, submission: Submission) -> Result:
        return result_of(self.assignment, submission, self.grade_work)

    def grade_work(self, work: Work) -> Result:
        """Slow cells are cut short, and waited for only if a score might depend on them."""
        with contextlib.suppress(TooHasty):
            return self._attempt(work, hasty=True)
        return self._attempt(work, hasty=False)

    def _attempt(self, work: Work, hasty: bool) -> Result:
        assignment = self.assignment
        code, notes = cells_to_run(work.cells, assignment.handout, assignment.answers)
        first = min(code, default=0)
        needed = {
            number: source
            for number, source in code.items()
            # The fork server has run the setup cell already.
            if source not in assignment.idle_cells and (number, source) != (first, assignment.setup)
        }
        with Session(self.sandbox, needed, work.support, hasty=hasty) as session:
            questions = self.exam.judge(session.ask)
        self.sandbox.insist_on_room()
        own_cells = _own_cells(assignment, work, code)
        if session.cut_short:
            tried = {id for cell in own_cells for id in cell.questions}
            cut = Cell(True, "\n".join(session.cut_short))
            if any(map(cut.defines, assignment.answers)) or not all(
                _is_settled(question, tried) for question in questions
            ):
                raise TooHasty
        written = [
            WrittenAnswer(id, q.title, q.points, written_answer(id, work.cells, assignment.handout))
            for id, q in assignment.written.items()
        ]
        return Result(
            student="",
            status=Status.GRADED,
            notes=notes,
            cells=session.problems,
            output=session.output,
            questions=[
                with_cause(result, question.answers, work.cells, session.problems)
                for question, result in zip(assignment.questions, questions, strict=True)
            ],
            written=written,
            own_cells=own_cells,
        )


def _is_settled(question: QuestionResult, tried: Collection[str]) -> bool:
    """Whether it is right, or wrong for a reason that lies in the answer itself."""
    kinds = {check.problem.kind for check in question.checks if check.problem}
    untouched = question.id not in tried and kinds == {Kind.NOT_STARTED}
    lacks_nothing = kinds.isdisjoint({Kind.ERROR, Kind.MISSING, Kind.NOT_STARTED})
    return kinds <= {Kind.TIMEOUT} or untouched or bool(question.mistake and lacks_nothing)


def _own_cells(assignment: Assignment, work: Work, code: Mapping[int, str]) -> list[OwnCell]:
    given = set(assignment.handout)
    answering = {q.id: last_definitions(code, q.answers) for q in assignment.questions}
    return [
        OwnCell(number, cell.source, [id for id in answering if number in answering[id]])
        for number, cell in enumerate(work.cells, 1)
        if cell.source and cell not in given
    ]


def result_of(
    assignment: Assignment, submission: Submission, grade: Callable[[Work], Result]
) -> Result:
    """Never raises: whatever goes wrong becomes a status without a score."""
    try:
        if submission.doubt:
            raise Ambiguous(submission.doubt)
        if submission.paths:
            work = find_work(assignment, submission)
            result = grade(work)
            notes = work.notes + result.notes
            result = replace(result, file=work.file, submission_hash=work.digest, notes=notes)
        else:
            result = Result("", Status.MISSING, reason="nothing was handed in")
    except Unreadable as error:
        result = Result("", Status.UNREADABLE, reason=str(error))
    except Ambiguous as error:
        result = Result("", Status.AMBIGUOUS, reason=str(error))
    except SandboxError as error:
        result = Result("", Status.GRADER_ERROR, reason=str(error))
    except Exception:
        result = Result("", Status.GRADER_ERROR, reason=traceback.format_exc(limit=-4))
    return replace(result, student=submission.student, name=submission.name)


def find_work(assignment: Assignment, submission: Submission) -> Work:
    others = [name for name in assignment.course.names if name != assignment.name]
    wanted = Wanted(assignment.name, assignment.answers, assignment.handout, others)
    return choose(read_files(submission.paths), wanted)


@contextlib.contextmanager
def open_judge(
    assignment: Assignment,
    secrets: Collection[Path] = (),
    kit: bytes | None = None,
    device: str = "cpu",
) -> Iterator[Judge]:
    """A judge whose sandbox is proven to hide the course and these other paths."""
    course = assignment.course
    handout = {assignment.kit_name: kit or grading_kit(assignment)}
    hidden = [*course.secrets, *secrets]
    tensors_on = device if assignment.uses_torch else None
    with Sandbox(handout, assignment.setup, assignment.limits, hidden, tensors_on) as sandbox:
        key = Key(assignment, course.settings.seed)  # while the server warms up
        answers = [assignment.reference_file, *assignment.hidden_folder.glob("*.*")]
        files = [file for path in secrets for file in _some_files(path)]
        probe(sandbox, [*answers, course.root / "course" / "course.toml", *files])
        yield Judge(assignment, ExamWithPrecedents(**vars(key.exam)), sandbox)


def _some_files(path: Path) -> list[Path]:
    """Not from subfolders or links, which may lead to the libraries that a worker does read."""
    entries = path.iterdir() if path.is_dir() else [path]
    files = (file for file in entries if file.is_file() and not file.is_symlink())
    return list(itertools.islice(files, _PROBED_FILES))
