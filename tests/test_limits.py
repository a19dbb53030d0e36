"""Each stated limit, just inside and just past it, in a process capped in memory and CPU time."""

import gc
import io
import json
import multiprocessing
import resource
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import bundled
from gnnlab.errors import GnnlabError
from gnnlab.grading.judge import find_work
from gnnlab.kit import codec
from gnnlab.kit.cells import cells_to_run, written_answer
from gnnlab.lms.download import take_in
from gnnlab.review.markdown import as_html
from gnnlab.worker.confine import limit_memory

MEMORY_MB, CPU_SECONDS = 1000, 30
ANSWER = {"cell_type": "code", "source": "def laplacian(A): pass"}


def ipynb(*cells, kind="code"):
    added = [{"cell_type": kind, "source": source} for source in cells]
    return json.dumps({"cells": [ANSWER, *added]}).encode()


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def read(name, data, roster=None):
    Path(name).write_bytes(data)
    assignment = Assignment(bundled(), "01-laplacians")
    submission = take_in([Path(name)], roster, assignment=assignment.name).submissions[0]
    cells = find_work(assignment, submission).cells
    cells_to_run(cells, assignment.handout, assignment.answers)
    written_answer("w1", cells, assignment.handout)


def beside(files):
    read("ada.zip", zipped({"01-laplacians.ipynb": ipynb(), **files}))


def nested_zips(depth):
    name, data = "a.ipynb", ipynb()
    for _ in range(depth):
        name, data = "a.zip", zipped({name: data})
    read(name, data)


def table(text):
    Path("roster.csv").write_text(f"student,name\n{text}")
    read("a.ipynb", ipynb(), Path("roster.csv"))


def nested_reply(depth):
    tree = b"[" * depth + b"]" * depth
    codec.decode(len(tree).to_bytes(4, "little") + tree)


def download(count):
    names = [f"invented_{1000 + n}_{900000 + n}_a.ipynb" for n in range(count)]
    read("download.zip", zipped(dict.fromkeys(names, ipynb())))


# What to do with a size, then the sizes inside and past the limit.
LIMITS = {
    "bytes unpacked": (lambda mb: beside({"data": bytes(mb << 20)}), 250, 257),
    "files": (lambda count: beside({f"{n}.txt": "" for n in range(count)}), 4990, 5001),
    "folders": (lambda depth: beside({"d/" * depth + "x": ""}), 29, 33),
    "zips": (nested_zips, 3, 4),
    "cells": (lambda count: read("a.ipynb", ipynb(*["x = 1"] * count)), 1999, 2000),
    "a code cell": (
        lambda size: read("a.ipynb", ipynb("laplacian:" + " " * size + "x")),
        299_000,
        300_000,
    ),
    "all text": (
        lambda size: read("a.ipynb", ipynb("### w1\n" + "#\n" * (size // 2), kind="markdown")),
        3_999_000,
        4_000_000,
    ),
    "a script": (
        lambda size: read("a.py", b"laplacian = 1\n" + b"x\n" * (size // 2)),
        299_000,
        300_000,
    ),
    "a reply": (lambda mb: codec.decode(codec.encode(bytes(mb << 20))), 15, 17),
    "a reply of lists": (
        lambda count: codec.decode(codec.encode([[]] * count)),
        1_390_000,
        1_400_000,
    ),
    "a reply's depth": (nested_reply, 32, 1_000_000),
    "a table's lines": (lambda n: table("".join(f"s{i},x\n" for i in range(n))), 99_000, 100_001),
    "a table's bytes": (
        lambda mb: table("".join(f"s{n},{'x' * 1017}\n" for n in range(mb << 10))),
        19,
        21,
    ),
    "a download's entries": (download, 50_000, 50_001),
}


def attempt(limit, size):
    gc.freeze()  # the test runner's own objects
    limit_memory(MEMORY_MB)
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    if limit not in LIMITS:
        return str(as_html(limit * (size // len(limit))))
    try:
        LIMITS[limit][0](size)
    except (GnnlabError, codec.CodecError) as error:
        return str(error)
    return None


def capped(*arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(attempt, *arguments).result()


@pytest.mark.parametrize("limit", LIMITS)
def test_inside_it_is_read_and_past_it_refused(limit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    _, inside, past = LIMITS[limit]
    assert capped(limit, inside) is None
    refusal = capped(limit, past)
    assert "limit" in refusal or (limit == "a reply's depth" and "malformed" in refusal)


@pytest.mark.parametrize("piece", ["$x$ ", "$$", "*a ", "[", "- ", "\\begin{align}", "|a\n|-\n"])
def test_the_longest_written_answer_is_rendered(piece):
    assert capped(piece, 20_000)
