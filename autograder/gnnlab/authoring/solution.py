"""The handout filled in: with the reference, or with any mix of variants."""

from collections.abc import Mapping

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.handout import answer_cells, answer_mark
from gnnlab.authoring.snippets import names_imported_by, source_file
from gnnlab.authoring.variants import Variant
from gnnlab.kit.cells import Cell
from gnnlab.kit.checks import Question


def answer_code(assignment: Assignment, question: Question, variant: Variant | None = None) -> str:
    """A question's answer cell. What the variant leaves out comes from the reference."""
    reference = source_file(assignment.reference_file)
    sources = {name: (reference, reference.answers(name)[name]) for name in question.answers}
    if variant:
        kind = "mistakes" if variant.hint else "alternatives"
        file = source_file(assignment.hidden_folder / f"{kind}.py")
        sources |= {name: (file, node) for name, node in file.answers(variant.name).items()}
    given = names_imported_by(assignment.setup) | set(assignment.answers)
    root = assignment.course.root
    parts = [part for file, node in sources.values() for part in file.runnable(node, given, root)]
    return "\n\n\n".join(dict.fromkeys(parts))


def filled(assignment: Assignment, answers: Mapping[str, str]) -> list[Cell]:
    """The handout with these answers, code or written, by question id."""
    cells = list(assignment.handout)
    for id, place in answer_cells(assignment).items():
        if id in answers:
            is_code = cells[place].is_code
            cells[place] = Cell(is_code, f"{answer_mark(id)}\n" * is_code + answers[id])
    return cells


def right_answers(assignment: Assignment) -> dict[str, str]:
    code = {question.id: answer_code(assignment, question) for question in assignment.questions}
    return code | {id: written.model_answer.strip() for id, written in assignment.written.items()}
