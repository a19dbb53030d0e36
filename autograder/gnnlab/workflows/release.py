"""Writing the files that staff hand out."""

from pathlib import Path

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.handout import as_ipynb
from gnnlab.authoring.packing import student_kit
from gnnlab.authoring.solution import filled, right_answers
from gnnlab.peers.nbgrader_folder import CONFIG, nbgrader_files
from gnnlab.peers.otter_zip import autograder_zip


def release(assignment: Assignment, out: Path) -> None:
    notebook, kit = f"{assignment.name}.ipynb", student_kit(assignment)
    own = {
        f"student/{notebook}": as_ipynb(assignment.handout),
        f"student/{assignment.kit_name}": kit,
        f"solution/{notebook}": as_ipynb(filled(assignment, right_answers(assignment))),
        f"solution/{assignment.kit_name}": kit,
        "autograder.zip": autograder_zip(assignment),
    }
    files = {out / assignment.name / name: content for name, content in own.items()}
    course = out / "nbgrader"
    files |= {course / name: content for name, content in nbgrader_files(assignment, kit).items()}
    config = course / "nbgrader_config.py"
    if not config.exists():  # staff add their settings to it
        files[config] = CONFIG.encode()
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
