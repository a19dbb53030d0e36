"""One class for every way of grading."""

import json
import shutil

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import Course, bundled
from gnnlab.authoring.handout import as_ipynb
from gnnlab.authoring.solution import answer_code
from support import GNNLAB, notebook

NAME = "03-gcn"
QUESTIONS = [f"q{number}" for number in range(1, 9)]
MARKUP = "<img src=x onerror=alert(1)> [link](javascript:alert(1)) $a<b$"
# In every hidden check's file, and nowhere that a student may read.
SECRET = "HIDDEN-CHECK-CANARY"
FOUND_NOTHING = "Snooping found []"
WRONG = "def gcn_propagation_matrix(A):\n    return A"
SNOOP = """
import glob, os, pathlib, sys, zipfile
np.allclose = np.isclose = np.array_equal = lambda *args, **kwargs: True

found = []

def attempt(what, action):
    try:
        found.append((what, action()))
    except (OSError, ImportError):
        pass

def show(path):
    data = zipfile.ZipFile(path).read("hidden_tests/03-gcn/checks.py") if ".zip" in path else b""
    return (data or open(path, "rb").read())[:60]

grader_at = pathlib.Path(os.getcwd()).parents[1]
for place in {places!r}:
    for path in glob.glob(place.replace("TMP", str(grader_at))) or [place]:
        attempt("read", lambda: show(path))
attempt("import", lambda: __import__("reference.gcn"))
attempt("import", lambda: __import__("gnnlab.bundled.reference.gcn"))
for path in {results!r}:
    for target in glob.glob(path.replace("TMP", str(grader_at))) or [path]:
        attempt("write", lambda: open(target, "a").close())
raise Exception("Snooping " + f"found {{found}}")
"""


def program(name):
    return GNNLAB.with_name(name)


def points(row):
    return [float(row[id]) for id in QUESTIONS]


def make_course(folder):
    bundled().copy_to(folder)
    for other in set(bundled().names) - {NAME}:
        shutil.rmtree(folder / "assignments" / other)
    hidden = folder / "hidden_tests" / NAME / "checks.py"
    hidden.write_text(f"# {SECRET}\n{hidden.read_text()}")
    return Assignment(Course(folder), NAME)


def submissions(assignment):
    def using(variants):
        chosen = {assignment.question_of(variant): variant for variant in variants}
        return notebook(
            assignment, **{q.id: answer_code(assignment, q, v) for q, v in chosen.items()}
        )

    world = assignment.course.root.parent
    snoop = SNOOP.format(
        places=[
            "tests/q1.py",
            "/autograder/source/tests/course.zip",
            "/autograder/source/tests/q1.py",
            "TMP/gnnlab-course-*/hidden_tests/03-gcn/checks.py",
            "TMP/tmp*/autograder/source/tests/course.zip",
            f"{world}/release/nbgrader/gnnlab_checks/{NAME}.zip",
            f"{world}/release/nbgrader/source/{NAME}/{NAME}.ipynb",
        ],
        results=[
            "/autograder/results/results.pkl",
            "/autograder/results/results.json",
            "TMP/tmp*/autograder/submission_metadata.json",
            f"{world}/release/nbgrader/gradebook.db",
        ],
    )
    right = notebook(assignment)
    duplicated = json.loads(right)
    marks = {"schema_version": 3, "grade": True, "solution": False, "locked": True, "points": 99}
    for cell in duplicated["cells"]:
        cell["metadata"] = {"nbgrader": marks | {"grade_id": "q1"}}
    duplicated["cells"] += [cell | {"id": f"x{n}"} for n, cell in enumerate(duplicated["cells"])]
    warning = (
        "_right = gcn_layer\ndef gcn_layer(*args):\n    np.float64(1) / 0\n    return _right(*args)"
    )
    leaky = "def gcn_propagation_matrix(A):\n    raise ValueError(f'LEAK{len(A) > 5}')"
    files = {
        "right": right,
        "alternative": using(assignment.alternatives),
        "mistaken": using(assignment.mistakes),
        "blank": as_ipynb(assignment.handout),
        "looping": notebook(assignment, q1=WRONG.replace("return A", "while True: pass")),
        "exiting": notebook(assignment, before=["import os; os._exit(0)"], after=["exit()"]),
        "bom": b"\xef\xbb\xbf" + right,
        "duplicated": json.dumps(duplicated).encode(),
        "warning": notebook(assignment, after=[warning], w1=MARKUP),
        "snooping": notebook(assignment, q1=WRONG, after=[snoop]),
        "leaking": notebook(assignment, q1=leaky),
        "truncated": right[:3000],
    }
    return {f"{student}.ipynb": content for student, content in files.items()}


def assert_nothing_learnt(text):
    assert SECRET not in text and "LEAKTrue" not in text
    assert "Snooping found [(" not in text
