"""The grader in a real kernel and in a terminal, on a one-page course."""

import ast
import contextlib
import shutil
import sys
import threading
import time

import pytest
from jupyter_client.manager import start_new_kernel

from gnnlab.authoring import handout
from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import Course
from gnnlab.sandbox.paths import ENGINE
from gnnlab.workflows.release import release
from support import ROOT, edit, gnnlab, notebook, run, serving

LENGTH = "def length(x):\n    return np.sqrt(x @ x)"
UNIT = "def unit(x):\n    return x / length(x)"


@pytest.fixture
def folder(vectors, tmp_path):
    release(vectors, tmp_path / "release")
    return tmp_path / "release/01-vectors/student"


@contextlib.contextmanager
def kernel_in(folder):
    manager, client = start_new_kernel(cwd=str(folder))

    def execute(code):
        shown = []

        def collect(message):
            content = message["content"]
            text = content.get("text") or content.get("evalue")
            shown.append(text or content.get("data", {}).get("text/plain", ""))

        client.execute_interactive(code, output_hook=collect, timeout=120)
        return "".join(shown)

    execute.interrupt = manager.interrupt_kernel
    try:
        yield execute
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


@pytest.fixture
def cell(folder, vectors):
    with kernel_in(folder) as execute:
        assert execute(vectors.setup) == ""
        yield execute


def save(path, vectors, q1=LENGTH, **more):
    """As an editor would, if the student had typed these cells."""
    path.write_bytes(notebook(vectors, q1=q1, q2=UNIT, **more))
    return [f"# Answer to q1\n{q1}", f"# Answer to q2\n{UNIT}"]


def test_checks_say_what_is_not_started_what_is_hidden_and_what_to_fix_first(cell):
    assert cell("grader.check_all()").count("not started") == 2
    cell(f"{LENGTH.replace('np.sqrt', '')}\n{UNIT}")
    assert "builds on q1" in cell('grader.check("q2")')
    shown = cell('grader.check("q1")')
    assert "Hint: The root is missing." in shown and ">25<" in shown
    cell(LENGTH)
    assert "visible checks. Hidden ones decide 2 points more" in cell('grader.check("q1")')
    assert "try q1, q2" in cell('grader.check("w1")')


def test_a_check_can_be_interrupted(cell, folder):
    def interrupt_when_started():
        while not (folder / "started").exists():
            time.sleep(0.05)
        cell.interrupt()

    cell("import time\ndef length(x):\n    open('started', 'w').close()\n    time.sleep(100)")
    threading.Thread(target=interrupt_when_started, daemon=True).start()
    assert "Interrupted" in cell('grader.check("q1")')
    assert cell("print(1)") == "1\n"


def test_export_finds_a_renamed_notebook_beside_the_blank_one(cell, folder, vectors):
    for source in save(folder / "My work (2).ipynb", vectors):
        cell(source)
    (folder / "01-vectors.ipynb").touch()
    shown = cell("grader.export()")
    assert f"Hand in `{folder}/My work (2).ipynb`" in shown and "2 of 2 questions pass" in shown
    assert "Before you hand in" not in shown


def test_export_warns_of_unsaved_work_leftover_state_and_blank_answers(cell, folder, vectors):
    path = folder / "01-vectors.ipynb"
    cell(LENGTH)
    shown = cell("grader.export()")
    assert "q1: the answer that you last ran is not the one in the saved file" in shown
    assert "written answer to w1 is blank" in shown

    cell("root = np.sqrt")
    for source in save(path, vectors, q1=LENGTH.replace("np.sqrt", "root")):
        cell(source)
    shown = cell("grader.export()")
    assert "q1 passes here, but not from a clean start" in shown and "NameError" in shown

    save(path, vectors, before=["while True: pass"], after=["import os\nos._exit(0)"])
    assert "crashed or exited while running cell" in cell("grader.export()")
    assert "cannot be read" in cell("grader.export('gone.ipynb')")


def test_a_missing_kit_is_asked_for(folder, vectors):
    (folder / "01-vectors.pyz").write_text("<html>Please sign in</html>")
    with kernel_in(folder) as cell:
        assert "Put 01-vectors.pyz, which came with this notebook, in" in cell(vectors.setup)


def test_a_missing_kit_is_downloaded_from_the_courses_address(folder, small_course, tmp_path):
    (tmp_path / "site").mkdir()
    with serving(tmp_path / "site") as address:
        edit(small_course / "course/course.toml", "seed", f'kit_url = "{address}/"\nseed')
        handout.sync(Assignment(Course(small_course), "01-vectors"))
        setup = Assignment(Course(small_course), "01-vectors").setup
        kit = shutil.move(folder / "01-vectors.pyz", tmp_path)
        with kernel_in(folder) as cell:
            assert "could not be downloaded: HTTP Error 404" in cell(setup)
            shutil.move(kit, tmp_path / "site")
            assert cell(setup) == "" and "not started" in cell("grader.check_all()")


def test_the_kit_and_gnnlab_check_print_the_same(folder, vectors, small_course):
    save(folder / "é.ipynb", vectors, q1=LENGTH.replace("np.sqrt", ""), w1="")
    strict = [sys.executable, "-X", "warn_default_encoding", "-W", "error::EncodingWarning"]
    from_kit = run(*strict, "01-vectors.pyz", cwd=folder, status=1)
    from_gnnlab = gnnlab("check", folder / "é.ipynb", cwd=small_course, status=1)
    assert "The root is missing." in from_kit and "w1 is blank" in from_kit
    assert from_kit.rpartition("\n\n")[0] == from_gnnlab.partition("\n")[2].strip()
    assert "Measures long vectors" not in from_gnnlab
    save(folder / "é.ipynb", vectors)
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run(sys.executable, "01-vectors.pyz", "é.ipynb", cwd=folder, env=ascii_only)
    gnnlab("check", folder / "é.ipynb", cwd=small_course)


def test_the_kit_uses_nothing_that_windows_or_a_bare_environment_lacks():
    posix = {"fcntl", "grp", "pty", "pwd", "resource", "signal", "termios", "tty"}
    allowed = sys.stdlib_module_names - posix
    allowed |= {"IPython", "course", "gnnlab", "matplotlib", "numpy", "scipy", "traitlets"}
    allowed |= {"torch"}  # the other assignments are run without it in test_release.py
    used_of_os = set()
    for path in [*ENGINE.glob("kit/*.py"), *ROOT.glob("course/*.py")]:
        for node in ast.walk(ast.parse(path.read_text())):
            match node:
                case ast.Import(names=names):
                    assert {alias.name.partition(".")[0] for alias in names} <= allowed, path
                case ast.ImportFrom(module=module):
                    assert module.partition(".")[0] in allowed, path
                case ast.Attribute(value=ast.Name(id="os"), attr=attribute):
                    used_of_os.add(attribute)
    assert used_of_os <= {"PathLike", "_exit", "environ"}
