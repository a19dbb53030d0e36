"""Whatever befalls the grader, the end is the right scores or a message."""

import contextlib
import os
import random
import signal
import sqlite3
import subprocess
import sys
import time

import psutil
import pytest

from support import GNNLAB, edit, grades, notebook, run, wait_until, write_files

KILLS = int(os.environ.get("GNNLAB_TEST_KILLS", 6))
COMMAND = [GNNLAB, "grade", "01-vectors", "../class", "--jobs", "2", "--out"]
ANSWERS = {"def unit(x):\n    return x": "3", "def unit(x):\n    return x / length(x)": "5.5"}
CRASHING = "def unit(x):\n    __import__('os')._exit(0)"


def invent(vectors, tmp_path, size):
    """The right automatic score of each."""
    choices = [*ANSWERS.items(), (CRASHING, "3")]
    chosen = {f"s{n:04}": choices[n % 3] for n in range(size)}
    files = {
        f"{s}.ipynb": notebook(vectors, q2=f"{code}  # {s}") for s, (code, _) in chosen.items()
    }
    write_files(tmp_path / "class", files)
    (tmp_path / "tmp").mkdir()
    return {student: score for student, (_, score) in chosen.items()}


def scores(out):
    return {student: row["auto_score"] for student, row in grades(out).items()}


def start(tmp_path):
    return subprocess.Popen(
        [*COMMAND, "../out"],
        cwd=tmp_path / "algebra",
        env=os.environ | {"TMPDIR": str(tmp_path / "tmp")},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )


def saved(tmp_path):
    with (
        contextlib.suppress(sqlite3.Error),
        contextlib.closing(
            sqlite3.connect(f"file:{tmp_path}/out/gradebook.db?mode=ro", uri=True)
        ) as db,
    ):
        return db.execute("SELECT count(*) FROM results").fetchone()[0]
    return 0


def family(grader):
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(grader.pid).children(recursive=True)
    return []


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_killed_again_and_again_it_resumes_and_leaves_nothing(vectors, tmp_path):
    right = invent(vectors, tmp_path, 8 * KILLS)
    rng, others = random.Random(0), []
    for kill in range(KILLS):
        before = saved(tmp_path)
        with start(tmp_path) as grader:
            if kill % 3:  # while grading, and otherwise while starting
                wait_until(lambda n=before, g=grader: saved(tmp_path) > n or g.poll() is not None)
            time.sleep(rng.uniform(0, 0.15 if kill % 3 else 1.5))
            others += family(grader)
            grader.send_signal(signal.SIGINT if kill % 5 == 1 else signal.SIGKILL)
            assert "Traceback" not in grader.communicate()[0] or not kill % 3
    assert saved(tmp_path) > 0
    wait_until(lambda: not any(map(is_alive, others)) and not any((tmp_path / "tmp").iterdir()))
    run(*COMMAND, "../out", cwd=vectors.course.root)
    assert scores(tmp_path / "out") == right and saved(tmp_path) == len(right)
    run(*COMMAND, "../calm", cwd=vectors.course.root)
    for path in [tmp_path / "calm/grades.csv", *(tmp_path / "calm").rglob("*.html")]:
        twin = tmp_path / "out" / path.relative_to(tmp_path / "calm")
        assert path.read_bytes() == twin.read_bytes()


@pytest.mark.parametrize("victim", ["fork server", "judge"])
def test_a_dead_process_costs_a_rerun_and_no_points(victim, vectors, tmp_path):
    right = invent(vectors, tmp_path, 60)
    with start(tmp_path) as grader:
        wait_until(lambda: saved(tmp_path))
        others = family(grader)
        for child in psutil.Process(grader.pid).children():
            if ("gnnlab.worker.server" in " ".join(child.cmdline())) == (victim == "fork server"):
                child.kill()
                break
        output = grader.communicate()[0]
    assert grader.returncode == 1 and victim in output and "Traceback" not in output
    wait_until(lambda: not any(map(is_alive, others)) and not any((tmp_path / "tmp").iterdir()))
    run(*COMMAND, "../out", cwd=vectors.course.root)
    assert scores(tmp_path / "out") == right


def on_small_disk(tmp_path, options, script):
    """Runs the script with a file system of its own at `small`."""
    unshare = ["unshare", "--mount"]
    if os.geteuid() or subprocess.run([*unshare, "true"], check=False).returncode:
        pytest.skip("mounting a small disk needs root")
    (tmp_path / "small").mkdir()
    script = f"mount -t tmpfs -o {options} tmpfs ../small && {script}; true"
    return run(*unshare, "sh", "-c", script, "sh", *COMMAND, cwd=tmp_path / "algebra")


def test_a_full_output_disk_loses_nothing(vectors, tmp_path):
    right = invent(vectors, tmp_path, 40)
    output = on_small_disk(tmp_path, "size=300k", '"$@" ../small/out; cp -r ../small/out ../out')
    assert "full" in output and "Traceback" not in output
    assert "not run again" in run(*COMMAND, "../out", cwd=vectors.course.root)
    assert scores(tmp_path / "out") == right


def test_a_full_scratch_disk_costs_no_points(vectors, tmp_path):
    invent(vectors, tmp_path, 2)
    output = on_small_disk(tmp_path, "size=1m", 'TMPDIR=../small "$@" ../out --engine local')
    assert "small is full" in output and not saved(tmp_path)


def test_a_read_only_output_folder_is_named(vectors, tmp_path):
    invent(vectors, tmp_path, 2)
    output = on_small_disk(tmp_path, "ro", '"$@" ../small')
    assert "Read-only file system" in output and "Traceback" not in output


def test_a_loaded_machine_gives_the_same_scores(vectors, tmp_path):
    slow = "import time\ndef unit(x):\n    end = time.process_time() + 0.2\n"
    slow += "    while time.process_time() < end: pass\n    return x / length(x)"
    write_files(tmp_path / "class", {"slow.ipynb": notebook(vectors, q2=slow)})
    core = {min(os.sched_getaffinity(0))}

    def pinned():
        os.sched_setaffinity(0, core)

    wait = (
        f"import pathlib, time\nwhile not any(pathlib.Path({str(tmp_path)!r}).glob('tmp/*/tmp*')): "
    )
    hog = [sys.executable, "-c", f"{wait}time.sleep(0.05)\nwhile True: pass"]
    (tmp_path / "tmp").mkdir()
    hogs = [subprocess.Popen(hog, preexec_fn=pinned) for _ in range(6)]
    try:
        env = {"TMPDIR": str(tmp_path / "tmp")}
        run(*COMMAND, "../out", cwd=vectors.course.root, env=env, preexec_fn=pinned)
    finally:
        for process in hogs:
            process.kill()
            process.wait()
    assert scores(tmp_path / "out") == {"slow": "5.5"}


def test_haste_with_slow_cells_costs_no_points(grade, vectors, tmp_path):
    edit(vectors.course.root / "course/course.toml", "cell_seconds = 0.5", "cell_seconds = 5")
    slowly = "__import__('time').sleep(0.8) or 1"
    module = "import time\ntime.sleep(0.8)\nONE = 1"
    grade(
        {
            "needed.ipynb": notebook(
                vectors, [f"one = {slowly}"], q2="def unit(x):\n    return one * x / length(x)"
            ),
            "idle.ipynb": notebook(vectors, after=[f"print({slowly})"]),
            "importing/a.ipynb": notebook(
                vectors, q2="def unit(x):\n    import big\n    return big.ONE * x / length(x)"
            ),
            "importing/big.py": module,
        }
    )
    assert set(scores(tmp_path / "out").values()) == {"5.5"}
    assert "No score depends on it" in (tmp_path / "out/feedback/idle.html").read_text()
    assert "timed out" not in (tmp_path / "out/feedback/needed.html").read_text()
