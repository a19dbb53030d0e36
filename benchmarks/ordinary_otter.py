"""An assignment as otter's users would write it: tests that run in the student's kernel."""

from pathlib import Path

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.key import Key
from gnnlab.authoring.packing import as_zip, student_kit
from gnnlab.kit import codec
from gnnlab.kit.checks import Check, Question

_RUN = "#!/bin/bash\nexport PATH=/opt/gnnlab/bin:$PATH\npython /autograder/source/run_otter.py\n"
_RUN_OTTER = "from otter.run.run_autograder import main\n\nmain('/autograder')\n"
_SUPPORT = """\
import numpy as np
from plain_data import decode

CASES = decode(open("cases.bin", "rb").read())

def same(found, expected):
    if isinstance(expected, (tuple, list)):
        return len(found) == len(expected) and all(map(same, found, expected))
    return found is expected if expected is None else np.allclose(found, expected)

def run(env, check):
    for request, reply in CASES[check]:
        asked = decode(request, functions=True)
        if asked["action"] == "drive":
            found = asked["args"][0](env, **asked["kwargs"])
        else:
            found = env[asked["names"][0]]
        if asked["action"] == "call":
            found = found(*asked["args"], **asked["kwargs"])
        assert same(found, decode(reply)["value"])
"""
_HEAD = "from otter.test_files import test_case\nimport support\nOK_FORMAT = False\nname = {!a}\n"
_CASE = """
@test_case(points={check.points}, hidden={check.hidden})
def {check.name}(env):
    support.run(env, {check.name!a})
"""


def ordinary_zip(assignment: Assignment) -> bytes:
    """The same calls as our checks make, compared with stored outputs by np.allclose."""
    key = Key(assignment, assignment.course.settings.seed)
    exam, reference = key.exam, key.answering_rightly()

    def calls(check: Check, question: Question) -> list[tuple[bytes, bytes]]:
        made = []

        def ask(request: bytes) -> bytes:
            made.append((request, reference(request)))
            return made[-1][1]

        exam.run(check, question, ask)
        return made

    texts = {
        "run_autograder": _RUN,
        "run_otter.py": _RUN_OTTER,
        "setup.sh": "",
        "environment.yml": "",
        "otter_config.json": "{}",
        "files/support.py": _SUPPORT,
        "files/plain_data.py": Path(codec.__file__).read_text(encoding="utf-8"),
    }
    cases: dict[str, list[tuple[bytes, bytes]]] = {}
    for question in exam.questions:
        checks = [check for check in exam.checks if check.question == question.id]
        cases |= {check.name: calls(check, question) for check in checks}
        source = _HEAD.format(question.id) + "".join(_CASE.format(check=c) for c in checks)
        texts[f"tests/{question.id}.py"] = source
    return as_zip(
        {name: text.encode() for name, text in texts.items()}
        | {"files/cases.bin": codec.encode(cases)}
        | {f"files/{assignment.kit_name}": student_kit(assignment)}
    )
