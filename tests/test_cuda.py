"""The GPU track on a real GPU. These are the only tests that CI may skip."""

import os
import sqlite3
import sys

import pytest

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import bundled
from gnnlab.authoring.solution import answer_code
from gnnlab.grading.judge import open_judge
from gnnlab.kit import Failure, Question, Student
from gnnlab.sandbox import gpu
from gnnlab.sandbox.session import Session
from support import ROOT, gnnlab, grades, notebook, run, write_files

pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(gpu.card() is None, reason="PyTorch sees no GPU")
TRACK = [name for name in bundled().names if bundled().settings_of(name).torch]
# Other tests hide the GPU from this process.
SEEING = {"CUDA_VISIBLE_DEVICES": "0"} | gpu.ASSIGNED


def test_the_rules_and_budgets_are_the_same():
    env = SEEING | {"GNNLAB_TEST_DEVICE": "cuda:0"}
    run(sys.executable, "-m", "pytest", "-q", "tests/test_tensor_rules.py", cwd=ROOT, env=env)


@pytest.mark.parametrize("name", TRACK)
def test_every_variant_scores_as_on_the_cpu(name, tmp_path):
    assignment = Assignment(bundled(), name)
    files = {"right.ipynb": notebook(assignment)}
    for variant in assignment.alternatives + assignment.mistakes:
        question = assignment.question_of(variant)
        answer = {question.id: answer_code(assignment, question, variant)}
        files[f"{variant.name}.ipynb"] = notebook(assignment, **answer)
    write_files(tmp_path / "class", files)
    for device in ("cpu", "cuda"):
        out = tmp_path / device
        gnnlab("grade", name, tmp_path / "class", "--out", out, "--device", device, env=SEEING)
        with sqlite3.connect(out / "gradebook.db") as db:
            assert f"on {device}" in db.execute("SELECT environment FROM runs").fetchone()[0]
    assert grades(tmp_path / "cuda") == grades(tmp_path / "cpu")


def test_a_worker_on_the_gpu_is_confined_and_capped():
    code = """
import os, torch
def modest(): return torch.ones(10, device="cuda").sum()
def greedy(): return torch.ones(10**9, device="cuda").sum()
def threads():
    tasks = os.listdir("/proc/self/task")
    return [open(f"/proc/self/task/{task}/status").read() for task in tasks]
"""
    names = {"modest": [], "greedy": [], "threads": []}
    # Opening the judge runs the probe of the other promises.
    with (
        open_judge(Assignment(bundled(), TRACK[0]), device="cuda:0") as judge,
        Session(judge.sandbox, {1: code}, {}) as session,
    ):
        student = Student(Question("q", "", ()), session.ask, session.ask, names)
        with pytest.raises(Failure, match="memory limit"):
            student.greedy()
        assert student.modest() == 10
        statuses = student.threads()
    assert all("Seccomp:\t2" in status and "NoNewPrivs:\t1" in status for status in statuses)
    assert os.geteuid() != 0 or all("Uid:\t65534" in status for status in statuses)
