"""An assignment as the gradebook remembers it, so that marking and export run none of its code."""

from msgspec import Struct

from gnnlab.authoring.assignment import Assignment, Written
from gnnlab.authoring.handout import answer_cells


class CheckOutline(Struct):
    name: str
    title: str
    hidden: bool


class QuestionOutline(Struct):
    id: str
    title: str
    points: float
    checks: list[CheckOutline]


class Outline(Struct):
    name: str
    title: str
    course_title: str
    course_folder: str
    checks_hash: str
    questions: list[QuestionOutline]
    written: dict[str, Written]
    prompts: dict[str, str]

    @classmethod
    def of(cls, assignment: Assignment) -> "Outline":
        questions = [
            QuestionOutline(
                question.id,
                question.title,
                assignment.points(question),
                [CheckOutline(c.name, c.title, c.hidden) for c in assignment.checks_of(question)],
            )
            for question in assignment.questions
        ]
        places, cells = answer_cells(assignment), assignment.handout
        return cls(
            name=assignment.name,
            title=assignment.title,
            course_title=assignment.course.settings.title,
            course_folder=str(assignment.course.root),
            checks_hash=assignment.checks_hash,
            questions=questions,
            written=assignment.written,
            prompts={id: cells[places[id] - 1].source for id in assignment.written if id in places},
        )

    @property
    def points(self) -> dict[str, float]:
        written = {id: question.points for id, question in self.written.items()}
        return {question.id: question.points for question in self.questions} | written
