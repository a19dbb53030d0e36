"""Writing the files that staff hand out."""

from pathlib import Path

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.handout import as_ipynb
from gnnlab.authoring.packing import student_kit
from gnnlab.authoring.solution import filled, right_answers


def release(assignment: Assignment, out: Path) -> None:
    notebook, kit = f"{assignment.name}.ipynb", student_kit(assignment)
    files = {
        f"student/{notebook}": as_ipynb(assignment.handout),
        f"student/{assignment.kit_name}": kit,
        f"solution/{notebook}": as_ipynb(filled(assignment, right_answers(assignment))),
        f"solution/{assignment.kit_name}": kit,
    }
    for name, content in files.items():
        path = out / assignment.name / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
