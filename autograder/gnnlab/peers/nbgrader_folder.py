"""An nbgrader course folder. Written without nbgrader."""

import json
from typing import Any

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.handout import answer_cells, as_ipynb, check_line
from gnnlab.authoring.solution import right_answers
from gnnlab.peers.snapshot import snapshot

CHECKS = "gnnlab_checks"
STUB_KEY = "gnnlab_stub"
CONFIG = """\
from gnnlab.peers.nbgrader_hooks import configure

c = get_config()
configure(c)  # grades in gnnlab's sandbox; add your own settings below

c.CourseDirectory.course_id = "gnnlab"
# c.Exchange.root = "/srv/nbgrader/exchange"
"""


def nbgrader_files(assignment: Assignment, kit: bytes) -> dict[str, bytes]:
    name = assignment.name
    notebook = template(assignment)
    right = right_answers(assignment)
    for cell in notebook["cells"]:
        marks = cell["metadata"].get("nbgrader", {})
        if marks.get("solution"):
            stub = cell["metadata"][STUB_KEY] = cell["source"]
            answer = right[marks["grade_id"].removesuffix("-answer")]
            solution = f"{stub}\n\n\n### BEGIN SOLUTION\n{answer}\n### END SOLUTION"
            cell["source"] = solution if cell["cell_type"] == "code" else answer
    return {
        f"source/{name}/{name}.ipynb": json.dumps(notebook, indent=1).encode(),
        f"source/{name}/{assignment.kit_name}": kit,
        # Outside source/, all of which is released to students.
        f"{CHECKS}/{name}.zip": snapshot(assignment.course),
    }


def template(assignment: Assignment) -> dict[str, Any]:
    """The handout with nbgrader's marks: `q1-answer` on a stub, `q1` on its check, `w1`."""
    notebook: dict[str, Any] = json.loads(as_ipynb(assignment.handout))
    nodes = notebook["cells"]
    for node in nodes:
        node["source"] = "".join(node["source"])
    places = answer_cells(assignment)
    for id, written in assignment.written.items():
        _mark(nodes[places[id]], id, grade=True, solution=True, points=written.points)
    for question in assignment.questions:
        _mark(nodes[places[question.id]], f"{question.id}-answer", solution=True)
        [check] = [node for node in nodes if node["source"] == check_line(question.id)]
        _mark(check, question.id, grade=True, locked=True, points=assignment.points(question))
    return notebook


def _mark(node: dict[str, Any], grade_id: str, **marks: object) -> None:
    plain = {"schema_version": 3, "grade": False, "solution": False, "locked": False, "task": False}
    node["metadata"]["nbgrader"] = {**plain, "grade_id": grade_id, **marks}
