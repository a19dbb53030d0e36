"""What a check says in the notebook, from a kit and without the solutions."""

import json
import sys

import numpy as np
import pytest

from course import graphs
from course.pictures import picture
from course.shrinking import is_connected, shrinking
from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import bundled
from gnnlab.authoring.solution import answer_code
from support import ASSIGNMENTS, run

# Runs each given cell on top of the setup cell, in a Python that sees only the kit's gnnlab.
JUDGE_EACH = """
import dataclasses, json, sys
setup, cases = json.load(sys.stdin)
results = []
for id, code in cases:
    namespace = {}
    exec(setup + "\\n" + code, namespace)
    assert ".pyz" in sys.modules["gnnlab"].__file__
    [result] = namespace["grader"]._kit.judge(namespace, id)
    results.append({"passed": result.passed, **dataclasses.asdict(result)})
print(json.dumps(results))
"""


def judged(released, name, cases):
    cells = json.dumps([Assignment(bundled(), name).setup, cases])
    output = run(sys.executable, "-c", JUDGE_EACH, input=cells, cwd=released / name / "student")
    return json.loads(output.splitlines()[-1])


def first_problem(released, id, code):
    [result] = judged(released, "01-laplacians", [(id, code)])
    return next(check["problem"] for check in result["checks"] if check["problem"])


def with_what_it_needs(assignment, variant):
    question = assignment.question_of(variant)
    earlier = assignment.questions[: assignment.questions.index(question)] if question.needs else []
    needed = [answer_code(assignment, other) for other in earlier]
    return question.id, "\n".join([*needed, answer_code(assignment, question, variant)])


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_mistakes_get_their_own_hint_and_right_answers_none(name, released):
    assignment = Assignment(bundled(), name)
    variants = assignment.mistakes + assignment.alternatives
    results = judged(released, name, [with_what_it_needs(assignment, v) for v in variants])
    caught = [(v, r) for v, r in zip(variants, results, strict=True) if not r["passed"]]
    assert caught and all(variant.hint for variant, _ in caught)
    assert sum(result["hint"] == variant.hint for variant, result in caught) >= 0.9 * len(caught)
    assert all(result["hint"] in ("", variant.hint) for variant, result in caught)
    for result in (result for result in results if result["passed"]):
        assert not result["hint"] and not any(check["hint"] for check in result["checks"])


def test_the_smallest_failing_input_is_shown_with_its_picture(released):
    code = "def laplacian(A): return np.diag((A > 0).sum(1)) - A"
    problem = first_problem(released, "q4", code)
    assert problem["inputs"] == [
        {"label": "A, shape (2, 2)", "rows": [["0", "3"], ["3", "0"]], "marked": []}
    ]
    expected, found = problem["outputs"]
    assert (expected["rows"][0], found["rows"][0]) == (["3", "-3"], ["1", "-3"])
    assert expected["marked"] == found["marked"] == [[0, 0], [1, 1]]
    assert problem["picture"].count('stroke-width="3.5"') == 2


def test_a_property_is_shrunk_below_the_graphs_that_the_check_lists(released):
    code = "def smoothest_signal(L): return np.linalg.eigh(L)[1][:, -1]"
    assert first_problem(released, "q8", code)["inputs"][0]["label"] == "L, shape (3, 3)"


def test_an_exception_shows_only_the_students_frames(released):
    code = (
        "def helper(A):\n    return np.linalg.inv(0 * A)\ndef laplacian(A):\n    return helper(A)"
    )
    problem = first_problem(released, "q4", code)
    assert "Singular matrix" in problem["message"]
    frames = [line.split(", in ")[1].partition(":")[0] for line in problem["trace"].split("\n")]
    assert frames == ["laplacian", "helper"]


@pytest.mark.parametrize(
    "body", ["pass", "\n        try: sum(range(99))\n        except Exception: pass"]
)
def test_an_endless_loop_is_reported(body, released):
    problem = first_problem(released, "q4", f"def laplacian(A):\n    while True: {body}")
    assert problem["kind"] == "timeout" and "in laplacian" in problem["trace"]


@pytest.mark.parametrize("seed", range(10))
def test_shrinking_finds_the_least_graph_with_the_fault(seed):
    seen = []

    def has_no_triangle(A):
        seen.append(A)
        assert np.trace(A @ A @ A) == 0

    A = graphs.random_graph(np.random.default_rng(seed), 9, density=0.7, weighted=True)
    with pytest.raises(AssertionError), shrinking(A, has_no_triangle, allowed=is_connected):
        has_no_triangle(A)
    assert (seen[-1] == graphs.clique(3)).all()


def test_pictures_mark_wrong_nodes_missing_edges_and_the_right_member_of_a_batch():
    wrong = np.zeros((3, 3), bool)
    wrong[0, 2] = True
    assert "dasharray" in picture({"A": graphs.path(3)}, wrong)
    assert "dasharray" not in picture({"A": graphs.path(3), "H": wrong}, wrong)
    batch = np.stack([graphs.isolated(3), graphs.path(3)])
    assert picture({"A": batch}, np.stack([0 * wrong, wrong]) > 0).count("<path") == 3
    assert picture({"x": 1}, None) == ""


def test_an_error_inside_a_given_function_says_so(released):
    code = "def mpnn_step(H, edge_index, E, message, aggregate, update):\n    message(H, 'a', E)"
    [result] = judged(released, "02-message-passing", [("q6", code)])
    assert "which you were given" in result["checks"][0]["problem"]["trace"]
