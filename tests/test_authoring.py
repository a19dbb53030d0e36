"""`init`, `sync` and `verify`: each fault that an author can make is caught and named."""

import sys

import pytest

from gnnlab.authoring import handout
from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import Course, bundled
from gnnlab.authoring.key import Key
from gnnlab.errors import GnnlabError
from support import ASSIGNMENTS, ROOT, edit, gnnlab, notebook, run

PUBLIC = "assignments/01-vectors/checks.py"
TEXT = "assignments/01-vectors/01-vectors.md"
HIDDEN = "hidden_tests/01-vectors/checks.py"
MISTAKES = "hidden_tests/01-vectors/mistakes.py"
ALTERNATIVES = "hidden_tests/01-vectors/alternatives.py"


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_the_bundled_assignment_verifies(name):
    assert f"{name}: verified" in gnnlab("verify", name, "--course", bundled().root)


def test_another_subject_verifies_under_other_seeds(small_course):
    assert "01-vectors: verified" in gnnlab("verify", "--seeds", 2, cwd=small_course)


@pytest.mark.parametrize(
    ("file", "old", "new", "says"),
    [
        (MISTAKES, "return x @ x", "return (x @ x) ** 0.5", "Squared of q1 gets full marks"),
        (MISTAKES, "abs(x).max()", "abs(x).sum()", "Largest of q1 does not earn its own hint"),
        (MISTAKES, '@mistake("The root is missing.")', "", "q1 needs 3 mistakes"),
        (ALTERNATIVES, "return math.hypot(*x)", "return 5", "Hypotenuse of q1 loses points"),
        (ALTERNATIVES, "@alternative\nclass AsList", "class AsList", "q2 needs an alternative"),
        (PUBLIC, ', needs=("q1",)', "", "Squared of q1 loses points on q2"),
        (HIDDEN, "length.compare(", "length(", "constant 0 as the answer to q1 passes check"),
        (HIDDEN, "rng.normal(size=7)", "__import__('numpy').array([3.0, -4])", "a table of"),
        (TEXT, "grader.check_all()", "length(np.ones(2))", "the blank handout fails in cell"),
    ],
)
def test_weak_checks_are_not_released(file, old, new, says, small_course):
    edit(small_course / file, old, new)
    gnnlab("sync", cwd=small_course)
    assert says in gnnlab("release", "--out", "release", cwd=small_course, status=1)
    assert not (small_course / "release").exists()


def test_other_seeds_find_a_right_answer_that_only_sometimes_passes(small_course):
    edit(small_course / HIDDEN, "rng.normal(size=9)", "rng.normal(size=rng.integers(1, 9))")
    edit(small_course / ALTERNATIVES, "return math.hypot(*x)", "return math.hypot(*x[:7])")
    assert "verified" in gnnlab("verify", cwd=small_course)
    output = gnnlab("verify", "--seeds", 20, cwd=small_course, status=1)
    assert "Hypotenuse of q1, under other seed" in output


def test_a_changed_docstring_or_points_make_the_notebook_stale_until_sync(small_course):
    edit(small_course / "reference/vectors.py", "The Euclidean length", "The 2-norm")
    edit(small_course / HIDDEN, "points=2", "points=6")
    assert "run `gnnlab sync`" in gnnlab("verify", cwd=small_course, status=1)
    gnnlab("sync", cwd=small_course)
    for suffix in (".md", ".ipynb"):
        text = (small_course / TEXT).with_suffix(suffix).read_text()
        assert "The 2-norm" in text and "q1. Length (7 points)" in text


def test_an_edit_to_the_ipynb_reaches_the_text_file(small_course, vectors):
    edit(vectors.notebook_file, "# Vectors", "# Arrows")
    gnnlab("sync", cwd=small_course)
    assert "# Arrows" in (small_course / TEXT).read_text()


@pytest.mark.parametrize(
    ("file", "old", "new", "says"),
    [
        (HIDDEN, '"q2"', '"q9"', "check long_units is for no question"),
        (HIDDEN, "def long_units", "def long_lengths", "long_lengths twice"),
        (MISTAKES, "class Taxicab", "class Squared", "Squared twice"),
        (HIDDEN, '"""Scales long vectors."""', "", "needs a docstring"),
        (PUBLIC, '("unit",)', '("units",)', "the reference lacks units"),
        (TEXT, "### q2", "### two", "exactly one heading `### q2`"),
        ("course/course.toml", "call_seconds", "call_secs", "call_secs"),
        ("course/course.toml", "= 0.5", "= -1", "above 0"),
        ("hidden_tests/01-vectors/rubrics.toml", "points = 2", "pts = 2", "pts"),
    ],
)
def test_a_slip_in_the_files_is_named(file, old, new, says, small_course):
    edit(small_course / file, old, new)
    with pytest.raises(GnnlabError, match=says):
        handout.sync(Assignment(Course(small_course), "01-vectors"))


def test_each_copy_of_the_course_has_its_own_hidden_inputs(tmp_path):
    def requests(folder, public_only):
        gnnlab("init", folder) if not folder.exists() else None
        course = Course(folder)
        assignment = Assignment(course, ASSIGNMENTS[0])
        return Key(assignment, course.settings.seed, public_only=public_only).asked

    assert requests(tmp_path / "a", False) != requests(tmp_path / "b", False)
    assert requests(tmp_path / "a", True) == requests(tmp_path / "b", True)
    assert "already has" in gnnlab("init", tmp_path / "a", status=1)


def test_pytest_runs_the_hidden_checks_on_any_notebook(tmp_path):
    assignment = Assignment(bundled(), "01-laplacians")
    (tmp_path / "a.ipynb").write_bytes(notebook(assignment, q4="laplacian = lambda A: A"))
    (tmp_path / "b.ipynb").write_bytes(b"")
    pytest_ = [sys.executable, "-m", "pytest", "hidden_tests", "-p", "no:cacheprovider"]
    output = run(*pytest_, "--notebook", tmp_path / "a.ipynb", cwd=ROOT, status=1)
    assert "2 failed, 14 passed" in output and "q4-laplacian_weighted" in output
    assert "it is empty" in run(*pytest_, "--notebook", tmp_path / "b.ipynb", cwd=ROOT, status=4)


def test_a_new_assignment_verifies_as_it_comes(small_course, tmp_path):
    assert "in no course" in gnnlab("new", "02-tables", cwd=tmp_path, status=1)
    assert "reference/data_tables.py" in gnnlab("new", "02-data-tables", cwd=small_course)
    assert "02-data-tables: verified" in gnnlab("verify", "02-data-tables", cwd=small_course)
    assert "already exists" in gnnlab("new", "03-vectors", cwd=small_course, status=1)
    assert "will not do" in gnnlab("new", "../up", cwd=small_course, status=1)
