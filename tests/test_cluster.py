"""`grade --scheduler`, on a real Dask scheduler and two workers, over TLS."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support import GNNLAB, gnnlab, grades, notebook, run, wait_until, write_files
from test_faults import invent, saved, scores

pytest.importorskip("distributed")
DASK = Path(sys.executable).with_name("dask")
SNOOPING = "def unit(x):\n    open({!r}).read()\n    return x / length(x)"


def tls(folder):
    """As docs/cluster.md has it."""
    key = folder / "cluster.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -days 30 -subj /CN=gnnlab".split()
    run("openssl", *request, "-keyout", key, "-out", key)
    names = ["CA_FILE", "SCHEDULER__CERT", "WORKER__CERT", "CLIENT__CERT"]
    env = {f"DASK_DISTRIBUTED__COMM__TLS__{name}": str(key) for name in names}
    return env | {"DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION": "True"}


@contextlib.contextmanager
def cluster(folder, env):
    processes, file = [], folder / "scheduler.json"
    (folder / "nodes").mkdir()
    env = os.environ | env | {"TMPDIR": str(folder / "nodes")}

    def launch(*words):
        common = ["--protocol", "tls", "--host", "127.0.0.1", "--no-dashboard"]
        common += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", file]
        processes.append(subprocess.Popen([DASK, *words, *common], env=env, cwd=folder / "nodes"))

    try:
        launch("scheduler", "--port", "0")
        for _ in range(2):
            launch("worker", "--nthreads", "1", "--no-nanny")
        wait_until(lambda: file.exists() and file.read_text().strip().endswith("}"))
        yield json.loads(file.read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_same_scores_and_survives_a_lost_worker(vectors, tmp_path):
    right, env = invent(vectors, tmp_path, 90), tls(tmp_path)
    snooper = notebook(vectors, q2=SNOOPING.format(str(tmp_path / "cluster.pem")))
    write_files(tmp_path / "class", {"snooper.ipynb": snooper, "empty.ipynb": ""})
    with cluster(tmp_path, env) as (address, workers):
        command = [GNNLAB, "grade", "01-vectors", "../class", "--out", "../out"]
        command += ["--scheduler", address]
        with subprocess.Popen(command, cwd=vectors.course.root, env=os.environ | env) as grader:
            wait_until(lambda: saved(tmp_path) > 20 or grader.poll() is not None)
            workers[0].kill()
        assert grader.returncode == 0
        wait_until(lambda: not list((tmp_path / "nodes").glob("gnnlab-????????????????*")))
    assert scores(tmp_path / "out") == right | {"snooper": "3", "empty": ""}
    assert grades(tmp_path / "out")["empty"]["status"] == "unreadable"


def test_nothing_is_sent_in_the_clear(vectors, tmp_path):
    invent(vectors, tmp_path, 1)
    options = ["--out", "../out", "--scheduler", "tcp://scheduler.invalid:8786"]
    output = gnnlab("grade", "01-vectors", "../class", *options, cwd=vectors.course.root, status=1)
    assert "tls://" in output
