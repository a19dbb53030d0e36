"""What students receive."""

import ast
import importlib.util
import shutil
import zipfile
from pathlib import Path

import nbclient
import nbformat
import pytest

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import bundled
from gnnlab.authoring.key import Key
from gnnlab.kit import codec
from support import ASSIGNMENTS, make_venv, run

# With the blank handout and the export too. `verify` runs every blank handout, without a kernel.
THOROUGH = ("01-laplacians", "03-gcn", "12-gpu-message-passing")


@pytest.fixture(scope="module")
def student_python(tmp_path_factory):
    """A student's environment: a kernel and the kit's four libraries, but no gnnlab."""
    libraries = ["numpy", "scipy", "matplotlib", "ipython", "ipykernel"]
    programs = make_venv(tmp_path_factory.mktemp("student") / "venv", *libraries)
    assert "ModuleNotFoundError" in run(programs / "python", "-c", "import gnnlab", status=1)
    run(programs / "python", "-m", "ipykernel", "install", "--sys-prefix", "--name", "student")
    return programs


def execute(folder, name, programs, monkeypatch):
    monkeypatch.setenv("JUPYTER_PATH", str(programs.parent / "share/jupyter"))
    notebook = nbformat.read(folder / f"{name}.ipynb", 4)
    nbformat.validate(notebook)
    if name not in THOROUGH:
        notebook.cells = [cell for cell in notebook.cells if cell.source != "grader.export()"]
    nbclient.execute(notebook, cwd=str(folder), kernel_name="student")
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def text_of(outputs):
    return "\n".join(o.get("text") or o.get("data", {}).get("text/plain", "") for o in outputs)


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_notebooks_run_in_a_real_kernel_without_gnnlab(
    name, released, student_python, tmp_path, monkeypatch
):
    count = len(Assignment(bundled(), name).questions)
    shutil.copytree(released / name, tmp_path / name)
    if bundled().settings_of(name).torch:
        # Lent, since PyPI's build is gigabytes. gnnlab's .pth file is not read from there.
        monkeypatch.setenv(
            "PYTHONPATH", str(Path(importlib.util.find_spec("torch").origin).parents[1])
        )
    if name in THOROUGH:
        blank = text_of(execute(tmp_path / name / "student", name, student_python, monkeypatch))
        assert f"0 of {count} questions pass" in blank
        assert blank.count("not started") >= 2 * count and "then run this cell again" in blank
    solved = execute(tmp_path / name / "solution", name, student_python, monkeypatch)
    assert f"{count} of {count} questions pass" in text_of(solved)
    assert "then run this cell again" not in text_of(solved)
    assert any("image/png" in output.get("data", {}) for output in solved)


def student_files(released, name):
    folder = released / name / "student"
    assert sorted(path.name for path in folder.iterdir()) == [f"{name}.ipynb", f"{name}.pyz"]
    with zipfile.ZipFile(folder / f"{name}.pyz") as kit:
        files = {member: kit.read(member) for member in kit.namelist()}
    cells = nbformat.read(folder / f"{name}.ipynb", 4).cells
    return files | {"notebook": "\n".join(cell.source for cell in cells).encode()}


def bodies(path):
    """The code of each function and class, without its docstring or any white space."""
    source = path.read_text()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            statements = node.body[1:] if ast.get_docstring(node) else node.body
            lines = source.split("\n")[statements[0].lineno - 1 : node.end_lineno]
            yield squeezed("".join(lines))
        elif (
            isinstance(node, ast.Assign)
            and node.col_offset == 0
            and path.parent.name == "reference"
        ):
            yield squeezed(ast.get_source_segment(source, node))


def squeezed(text):
    return "".join(text.split())


def leaks(files, assignment):
    shipped = squeezed("".join(content.decode(errors="replace") for content in files.values()))
    root = assignment.course.root
    sources = [*root.glob("reference/*.py"), *root.glob("hidden_tests/*/*.py")]
    # Shorter ones, such as `return A`, could stand anywhere.
    secrets = [body for path in sources for body in bodies(path) if len(body) > 40]
    # A hidden check's helper may be one line that a public check also has.
    secrets = [body for body in secrets if not body.startswith("assert_")]
    secrets += [squeezed(written.model_answer)[:60] for written in assignment.written.values()]
    secrets += [f"def{check.name}(" for check in assignment.checks if check.hidden]
    return [secret for secret in secrets if secret in shipped]


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_no_student_file_holds_a_solution_a_mistake_or_a_hidden_check(name, released):
    assignment = Assignment(bundled(), name)
    files = student_files(released, name)
    assert leaks(files, assignment) == []
    assert not any(member.endswith(".toml") for member in files)
    assert ("course/gcn_judging.py" in files) == (name == "03-gcn")
    for secret in [assignment.reference_file, *assignment.hidden_folder.glob("*.*")]:
        assert leaks(files | {"planted": secret.read_bytes()}, assignment)


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_the_kit_records_no_hidden_input_and_no_variables_right_value(name, released):
    assignment = Assignment(bundled(), name)
    [data] = [data for member, data in student_files(released, name).items() if ".bin" in member]
    recording = codec.decode(data)
    every = Key(assignment, assignment.course.settings.seed).asked
    public = Key(assignment, "", public_only=True).asked
    hidden = [request for id in every for request in every[id] if request not in public[id]]
    assert hidden and not any(request in data for request in hidden)
    actions = {codec.decode(request, functions=True)["action"] for request in recording["replies"]}
    assert "call" in actions and "read" not in actions
    replies = [
        r for known in recording["mistakes"].values() for _, told in known for r in told.values()
    ]
    assert replies and not any(codec.decode(reply).get("trace") for reply in replies)
