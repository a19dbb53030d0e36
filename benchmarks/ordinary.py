"""An assignment as otter's and nbgrader's users would set it: tests in the student's kernel.

The tests are gnnlab's own check functions, so that scores can be compared. The reference's outputs
are stored beforehand, and no hints or pictures are made.
"""

import io
import json
import zipfile
from collections.abc import Sequence

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.handout import as_ipynb
from gnnlab.authoring.key import Key
from gnnlab.authoring.packing import as_zip, student_kit
from gnnlab.kit import codec
from gnnlab.kit.cells import Cell
from gnnlab.peers.snapshot import files_in

_SUPPORT = """\
import pkgutil

import hidden_checks, public_checks
from gnnlab.kit import Student, codec
from gnnlab.kit.calls import in_process
from gnnlab.kit.checks import checks_in

STORED = codec.decode(pkgutil.get_data("ordinary", "stored.bin"))
CHECKS = checks_in(vars(public_checks), hidden=False) + checks_in(vars(hidden_checks), hidden=True)

def reference(request):
    if request in STORED["replies"]:
        return STORED["replies"][request]
    return in_process(vars(__import__(STORED["module"], fromlist="_")), STORED["device"])(request)

def run(env, name):
    [check] = [check for check in CHECKS if check.name == name]
    [question] = [q for q in public_checks.QUESTIONS if q.id == check.question]
    student = Student(question, in_process(env, STORED["device"]), reference, STORED["parameters"])
    check.function(student, check.generator(STORED["seed"]))
"""
_RUN = "#!/bin/bash\nexport PATH=/opt/gnnlab/bin:$PATH\npython /autograder/source/run_otter.py\n"
_RUN_OTTER = "from otter.run.run_autograder import main\n\nmain('/autograder')\n"
_HEAD = "from otter.test_files import test_case\nOK_FORMAT = False\nname = {!a}\n"
_CASE = """
@test_case(points={check.points}, hidden={check.hidden})
def {check.name}(env):
    __import__("ordinary").run(env, {check.name!a})
"""
_HIDDEN = (
    "\n### BEGIN HIDDEN TESTS\n__import__('ordinary').run(globals(), {!a})\n### END HIDDEN TESTS"
)


def kit_with_tests(assignment: Assignment) -> bytes:
    """In place of the student's kit, so that the setup cell puts the tests on the path."""
    seed = assignment.course.settings.seed
    stored = {
        "replies": Key(assignment, seed).expected,
        "module": f"reference.{assignment.reference_file.stem}",
        "device": "cpu" if assignment.uses_torch else None,
        "parameters": assignment.parameters,
        "seed": seed,
    }
    with zipfile.ZipFile(io.BytesIO(student_kit(assignment))) as kit:
        files = {name: kit.read(name) for name in kit.namelist()}
    return as_zip(
        files
        | files_in(assignment.course.root, "course", "reference")
        | {
            "public_checks.py": (assignment.folder / "checks.py").read_bytes(),
            "hidden_checks.py": (assignment.hidden_folder / "checks.py").read_bytes(),
            "ordinary/__init__.py": _SUPPORT.encode(),
            "ordinary/stored.bin": codec.encode(stored),
        }
    )


def otter_zip(assignment: Assignment) -> bytes:
    texts = {
        "run_autograder": _RUN,
        "run_otter.py": _RUN_OTTER,
        "setup.sh": "",
        "environment.yml": "",
        "otter_config.json": "{}",
    }
    for question in assignment.questions:
        cases = [_CASE.format(check=check) for check in assignment.checks_of(question)]
        texts[f"tests/{question.id}.py"] = _HEAD.format(question.id) + "".join(cases)
    files = {name: text.encode() for name, text in texts.items()}
    return as_zip(files | {f"files/{assignment.kit_name}": kit_with_tests(assignment)})


def notebook(assignment: Assignment, cells: Sequence[Cell], *, source: bool = False) -> bytes:
    """Less the cells that gnnlab skips, plus nbgrader's tests, which only the `source` fills."""
    kept = [cell for cell in cells if cell.source not in assignment.idle_cells]
    checks = assignment.checks
    tests = [Cell(True, f"# {c.name}" + _HIDDEN.format(c.name) * source) for c in checks]
    content = json.loads(as_ipynb(kept + tests))
    for node, check in zip(content["cells"][len(kept) :], checks, strict=True):
        marks = {"grade": True, "locked": True, "solution": False, "points": check.points}
        node["metadata"]["nbgrader"] = marks | {"grade_id": check.name, "schema_version": 3}
    return json.dumps(content).encode()
