"""autograder.zip, for `otter grade`, `otter run` and Gradescope. Written without otter."""

import json
from pathlib import Path

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.packing import as_zip
from gnnlab.kit.checks import Question
from gnnlab.peers.snapshot import files_in, snapshot
from gnnlab.sandbox.paths import ENGINE

# In tests/, which otter adds to the image last, so that assignments share the slow layers.
COURSE = "tests/course.zip"
_TORCH = "pytorch 2.13.* cpu_mkl*"
_TEST_FILE = '''\
"""The cases of {id}. `verdict` has gnnlab's judge behind it; the checks are in course.zip."""

from otter.test_files import test_case

OK_FORMAT = False
name = {id!a}
'''
_TEST_CASE = """

@test_case(name={check.title!a}, points={check.points!r}, hidden={check.hidden})
def case_{number}(verdict):
    assert verdict({check.name!a})
"""
_RUN_OTTER = """\
from pathlib import Path

from gnnlab.peers.otter_container import main

main(Path("/autograder"), {name!a})
"""


def autograder_zip(assignment: Assignment) -> bytes:
    config = {
        "plugins": [{"gnnlab.peers.otter_plugin.Plugin": {"assignment": assignment.name}}],
        "show_hidden": True,  # on publication
    }
    texts = {
        "otter_config.json": json.dumps(config, indent=2),
        "run_otter.py": _RUN_OTTER.format(name=assignment.name),
        "requirements.torch": _TORCH if assignment.uses_torch else "",
        "environment.yml": "# otter's Dockerfile wants this file. setup.sh does not use it.\n",
        **{f"tests/{q.id}.py": _test_file(assignment, q) for q in assignment.questions},
    }
    # As text, so that a checkout with Windows line ends still gives scripts that run.
    folder = Path(__file__).with_name("container")
    texts |= {path.name: path.read_text(encoding="utf-8") for path in folder.iterdir()}
    engine = files_in(ENGINE.parent, ENGINE.name)
    engine = {name: data for name, data in engine.items() if not name.startswith("gnnlab/bundled/")}
    return as_zip(
        {name: text.encode() for name, text in texts.items()}
        | {"requirements.gnnlab.zip": as_zip(engine), COURSE: snapshot(assignment.course)}
    )


def _test_file(assignment: Assignment, question: Question) -> str:
    checks = enumerate(assignment.checks_of(question), 1)
    cases = [_TEST_CASE.format(check=check, number=number) for number, check in checks]
    return _TEST_FILE.format(id=question.id) + "".join(cases)
