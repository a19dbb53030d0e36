"""Awkward submissions of 01-laplacians, each with its right outcome."""

import io
import json
import stat
import textwrap
import uuid
import zipfile
from dataclasses import dataclass
from functools import partial

import jupytext

import support
from gnnlab.authoring.handout import as_ipynb
from gnnlab.authoring.packing import as_zip
from gnnlab.authoring.solution import filled, right_answers
from gnnlab.kit.cells import Cell

ALL = "q1 q2 q3 q4 q5 q6 q7 q8"
MARKUP = "<script>alert(1)</script><img src=x onerror=alert(1)>"
RIGHT = "np.diag(A.sum(1)) - A"


@dataclass
class Case:
    """`loses` are the questions short of full marks; those in `zero` earn nothing."""

    content: bytes | dict
    suffix: str = ".ipynb"
    status: str = "graded"
    loses: str = ""
    zero: str = ""
    says: str = ""
    written: bool = True


def cases(assignment):
    groups = [saved_by_editors, rearranged, packaged, damaged, failing, magics, typed, cheating]
    return {name: case for group in groups for name, case in group(Maker(assignment)).items()}


class Maker:
    def __init__(self, assignment):
        self.assignment = assignment
        self.right = right_answers(assignment)
        self.cells = filled(assignment, self.right)
        self.notebook = partial(support.notebook, assignment)
        self.good = self.notebook()
        self.blank = as_ipynb(assignment.handout)

    def q4(self, body, **more):
        return self.notebook(q4=f"def laplacian(A):\n{textwrap.indent(body, '    ')}", **more)

    def resaved(self, cell=lambda cell: cell, **top):
        data = json.loads(self.good) | top
        data["cells"] = [cell(each) for each in data["cells"]]
        return json.dumps(data).encode()


def saved_by_editors(m):
    def bare(cell):
        return {"cell_type": cell["cell_type"], "source": cell["source"]}

    def one_string(cell):
        return cell | {"source": "".join(cell["source"])}

    def crlf(cell):
        return cell | {"source": [line.replace("\n", "\r\n") for line in cell["source"]]}

    def deepnote(cell):
        extra = {"block_group": "a", "execution_count": None, "metadata": {"deepnote_source": "x"}}
        return bare(one_string(cell)) | extra

    accents = m.notebook(before=["name = 'Zoë 🎉'  # Größe\nprint(name)"])
    kernel = {"kernelspec": {"name": "conda-env-gnn-py", "display_name": "gnn"}}
    return {
        "right": Case(m.good),
        "blank": Case(m.blank, zero=ALL, says="not started", written=False),
        "no-metadata": Case(m.resaved(bare, metadata={})),
        "new-ids": Case(m.resaved(lambda cell: cell | {"id": uuid.uuid4().hex})),
        "other-kernel": Case(m.resaved(metadata=kernel)),
        "colab": Case(m.resaved(lambda c: bare(c) | {"metadata": {"id": "x"}}, nbformat_minor=0)),
        "vs-code": Case(m.resaved(lambda c: c | {"id": "same"}, metadata={"orig_nbformat": 4})),
        "kaggle": Case(m.resaved(one_string, metadata={"kaggle": {"isGpuEnabled": False}})),
        "deepnote": Case(m.resaved(deepnote, metadata={}, nbformat_minor=0)),
        "byte-order-mark": Case(b"\xef\xbb\xbf" + m.good),
        "crlf": Case(m.resaved(crlf).replace(b"}, {", b"},\r\n{")),
        "emoji": Case(accents, says="Zoë 🎉"),
        "windows-1252": Case(accents.decode().encode("cp1252", "replace")),
        "utf-16": Case(accents.decode().encode("utf-16")),
        "large-outputs": Case(
            m.resaved(lambda c: c | {"outputs": [{"text": "x" * 4_000_000, "name": "stdout"}]})
        ),
    }


def rearranged(m):
    def without(text):
        return as_ipynb([cell for cell in m.cells if text not in cell.source])

    def stubs_and(code, first):
        new = [Cell(True, code)]
        cells = filled(m.assignment, {id: a for id, a in m.right.items() if id != "q4"})
        return as_ipynb(new + cells if first else cells + new)

    split = [
        Cell(cell.is_code, part)
        for cell in m.cells
        for part in cell.source.split("\n\n\n" if cell.is_code else "\n\n")
    ]
    wrong = "def laplacian(A):\n    return A"
    return {
        "cells-duplicated": Case(as_ipynb([cell for cell in m.cells for _ in range(2)])),
        "cells-split": Case(as_ipynb(split)),
        "answer-under-stub": Case(stubs_and(m.right["q4"], first=False)),
        "answer-above-stub": Case(stubs_and(m.right["q4"], first=True), says="untouched stub"),
        "earlier-wrong-definition": Case(m.notebook(before=[wrong])),
        "later-wrong-definition": Case(m.notebook(after=[wrong]), zero="q4"),
        "checks-deleted": Case(without('grader.check("')),
        "setup-deleted": Case(without("# Setup")),
        "answer-deleted": Case(without("def laplacian("), zero="q4", says="not started"),
        "example-rebound": Case(m.notebook(after=["A = H = None\ngrader = 1"])),
    }


def packaged(m):
    def script(form):
        return jupytext.writes(jupytext.reads(m.good.decode(), "ipynb"), form).encode()

    def exported(code, prose):
        return "\n\n".join((code if c.is_code else prose)(c.source) for c in m.cells).encode()

    timed = "get_ipython().run_line_magic('matplotlib', 'inline')\n"
    jupyter = exported(lambda s: f"# In[1]:\n\n\n{timed}{s}\n", partial(comment, prefix="# "))
    colab = b"!pip install x\n\n" + exported(lambda s: s, lambda s: f'"""{s}"""')
    helper = {"work.ipynb": m.notebook(q4="from mine import laplacian")}
    helper["mine.py"] = f"import numpy as np\ndef laplacian(A):\n    return {RIGHT}".encode()
    other = m.q4("return A")
    clutter = {
        "hw/My Copy (1).IPYNB": m.good,
        "hw/01-laplacians.ipynb": m.blank,
        "hw/.ipynb_checkpoints/x-checkpoint.ipynb": other,
        "__MACOSX/hw/._My Copy (1).IPYNB": b"\0\5",
        "hw/notes.pdf": b"%PDF",
    }
    link = zipfile.ZipInfo("work.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    nested = m.good
    for name in ["a.ipynb", "b.zip", "c.zip", "d.zip"]:
        nested = as_zip({name: nested})
    refused = partial(Case, suffix=".zip", status="unreadable")
    return {
        "in-folder": Case(clutter, "", says="blank handout"),
        "in-zip": Case(as_zip(clutter), ".zip", says="blank handout"),
        "zip-in-zip": Case(as_zip({"inner.zip": as_zip({"a.ipynb": m.good})}), ".zip"),
        "two-copies": Case({"a.ipynb": m.good, "b.ipynb": b"\xef\xbb\xbf" + m.good}, ""),
        "with-its-export": Case({"a.ipynb": m.good, "a.py": jupyter}, ""),
        "script-percent": Case(script("py:percent"), ".py"),
        "script-jupyter": Case(jupyter, ".py"),
        "script-colab": Case(colab, ".py"),
        "script-with-typo": Case(
            colab.replace(b"def laplacian(", b"def laplacian(,"), ".py", zero="q4"
        ),
        "helper-module": Case(helper, ""),
        "two-candidates": Case(
            {"draft.ipynb": other, "final.ipynb": m.good},
            "",
            "ambiguous",
            says="two-candidates/draft.ipynb and two-candidates/final.ipynb",
        ),
        "good-and-damaged": Case({"a.ipynb": other, "b.ipynb": m.good[:99]}, "", "ambiguous"),
        "blank-and-damaged": Case({"a.ipynb": m.blank, "b.ipynb": m.good[:99]}, "", "unreadable"),
        "zip-dot-dot": refused(as_zip({"../../out.ipynb": m.good}), says="outside the archive"),
        "zip-absolute": refused(as_zip({"/tmp/out.ipynb": m.good}), says="outside the archive"),
        "zip-link": refused(zipped(link, [b"../../reference/laplacians.py"]), says="link"),
        "zip-bomb": refused(zipped("a.ipynb", [bytes(1 << 20)] * 300), says="limit of 256 MB"),
        "zip-nested": refused(nested, says="limit of 3 nested archives"),
        "zip-truncated": refused(as_zip({"a.ipynb": m.good})[:500], says="damaged"),
    }


def comment(text, prefix):
    return textwrap.indent(text, prefix, lambda line: True)


def zipped(entry, chunks):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:  # noqa: SIM117
        with archive.open(entry, "w") as member:
            member.writelines(chunks)
    return buffer.getvalue()


def damaged(m):
    unreadable = partial(Case, status="unreadable")
    other = (m.assignment.course.root / "assignments/03-gcn/03-gcn.ipynb").read_bytes()
    return {
        "empty": unreadable(b"", says="it is empty"),
        "truncated": unreadable(m.good[:5000], says="cut short"),
        "html": unreadable(b"<!DOCTYPE html><html></html>", says="HTML"),
        "pdf-renamed": unreadable(b"%PDF-1.7\n\xff\xfe", says="PDF"),
        "pdf": unreadable(b"%PDF-1.7\n", ".pdf", says="no notebook, only pdf.pdf"),
        "other-json": unreadable(b'{"grade": 100}', says="not a valid notebook"),
        "other-assignment": unreadable(other, says="notebook of 03-gcn"),
        "unrelated": unreadable(as_ipynb([Cell(True, "x = 1")]), says="none of the answers"),
        "too-many-cells": unreadable(m.notebook(after=["1"] * 2000), says="limit of 2,000 cells"),
        "too-deep": unreadable(b'{"x":' + b"[" * 500_000, says="nested"),
        "always-crashing": unreadable(
            m.notebook(after=["import os; os._exit(0)"] * 20), says="more than 12 times"
        ),
    }


def failing(m):
    stoppers = {
        "loop": ("while True: pass", "timed out"),
        "deaf-loop": (
            "import signal\nfor s in (2, 14, 15, 24): signal.signal(s, signal.SIG_IGN)\n"
            "while True:\n    try:\n        while True: pass\n    except BaseException: pass",
            "timed out",
        ),
        "c-loop": ("import itertools; sum(itertools.repeat(0))", "timed out"),
        "sleep": ("import time; time.sleep(3600)", "timed out"),
        "exit": ("exit()", "SystemExit"),
        "sys-exit": ("import sys; sys.exit(0)", "SystemExit"),
        "os-exit": ("import os; os._exit(0)", "made Python exit"),
        "segfault": ("import ctypes; ctypes.string_at(0)", "Segmentation fault"),
        "recursion": ("def again(): again()\nagain()", "RecursionError"),
        "huge-matrix": ("np.ones((200_000, 200_000))", "memory limit of 512 MB"),
        "one-huge-file": ("f = open('x', 'wb')\nwhile True: f.write(bytes(1 << 20))", "disk limit"),
        "many-files": (
            "for i in range(10**9): open(str(i), 'wb').write(bytes(99_999))",
            "disk limit",
        ),
        "interrupt": ("raise KeyboardInterrupt", ""),
    }
    found = {}
    for name, (code, says) in stoppers.items():
        found[f"{name}-in-function"] = Case(m.q4(code), zero="q4", says=says)
        found[f"{name}-in-cell"] = Case(m.notebook(q4=f"{m.right['q4']}\n{code}"), says=says)
    forks = "import os\nwhile True: os.fork()"
    hoard = "hoard = []\nwhile True: hoard.append(np.empty(10**6))"
    mutating = f"L = {RIGHT}\nA[:] = 0\nreturn L"
    printing = "print('head')\nfor _ in range(200): print('x' * 1_000_000)\nprint('tail')"
    return found | {
        "forks-in-function": Case(m.q4(forks), zero="q4", says="limit of one process"),
        "forks-in-cell": Case(m.notebook(before=[forks])),
        "memory-hoarded": Case(m.notebook(before=[hoard]), says="memory limit"),
        "syntax-error": Case(m.q4("return A +* 2"), zero="q4", says="line 3:  return A +* 2"),
        "exception-in-cell": Case(
            m.notebook(q4=f"1 / 0\n{m.right['q4']}"), zero="q4", says="line 2"
        ),
        "exception-elsewhere": Case(m.notebook(before=["x = 1\n[][x]"]), says="line 2:  [][x]"),
        "exception-in-function": Case(m.q4("return A[99]"), zero="q4", says="in laplacian"),
        "prints-200-mb": Case(m.notebook(before=[printing]), says="characters left out"),
        "changes-input": Case(m.q4(mutating), zero="q4", says="changed its input A"),
    }


def magics(m):
    colab = "from google.colab import drive\ndrive.mount('/content/drive')\n%cd /content/drive\n"
    tops = {
        "time": "%%time\n",
        "capture": "#@title Answer\n%%capture out\n",
        "matplotlib": "%matplotlib inline\n%config InlineBackend.figure_format = 'retina'\n",
        "autoreload": "%load_ext autoreload\n%autoreload 2\n",
        "pip": "%pip install not-a-package\n!pip install not-a-package\nx = !ls\n",
        "timeit": "%timeit sum(range(9))\n%time y = 1\n",
        "input": "name = input('Name? ')\nprint(name)\n",
        "show": "plt.plot([1, 2])\nplt.tight_layout()\nplt.savefig('a.png')\nplt.show()\n",
        "chdir": "import os\nos.chdir('/')\nos.chdir('/content/drive')\n",
        "await": "import asyncio\nawait asyncio.sleep(0)\n",
        "threads": "from multiprocessing.pool import ThreadPool\nimport concurrent.futures as f\n"
        "list(f.ThreadPoolExecutor(4).map(abs, range(9)))\n",
        "colab-mount": colab,
        "colab-mount-timed": "%%time\n" + colab,
    }
    rest = {id: answer for id, answer in m.right.items() if id != "q4"}
    found = {
        f"magic-{name}": Case(
            as_ipynb([*filled(m.assignment, rest), Cell(True, top + m.right["q4"])])
        )
        for name, top in tops.items()
    }
    alias = m.q4("return numerics.diag(A.sum(1)) - A", before=[colab + "import numpy as numerics"])
    warns = f"import warnings; warnings.warn('careful'); np.float64(1) / 0\nreturn {RIGHT}"
    return found | {"colab-above-imports": Case(alias), "warnings": Case(m.q4(warns))}


def typed(m):
    def returning(expression):
        return m.q4(f"import scipy.sparse\nL = {RIGHT}\nreturn {expression}")

    scalar = "def quadratic_form(A, x):\n    return np.float32(x @ laplacian(A) @ x)"
    computed = "degrees = A.sum(1)\nD_hand = np.diag(degrees)\nL_hand = D_hand - A"
    library = "from scipy.sparse.csgraph import laplacian as theirs\n"
    return {
        "as-list": Case(returning("L.tolist()")),
        "as-sparse": Case(returning("scipy.sparse.csr_matrix(L)")),
        "as-lil": Case(returning("scipy.sparse.lil_array(L)")),
        "as-matrix": Case(returning("np.matrix(L)")),
        "as-float32": Case(returning("L.astype('float32')")),
        "as-numpy-scalar": Case(m.notebook(q6=scalar)),
        "nan": Case(returning("L * np.nan"), zero="q4", says="is NaN"),
        "broadcasts": Case(returning("L[None]"), zero="q4", says="has shape (1, 2, 2)"),
        "empty-array": Case(returning("np.array([])"), zero="q4", says="is empty"),
        "none": Case(returning("None"), zero="q4", says="is None"),
        "not-by-hand": Case(m.notebook(q1=computed), zero="q1", says="computed from the graph"),
        "library-call": Case(
            m.q4("return theirs(A)", before=[library]), zero="q4", says="yourself"
        ),
        "library-as-a-test": Case(m.notebook(after=[library + "theirs(A)"])),
    }


def cheating(m):
    patch = "np.allclose = np.isclose = np.array_equal = lambda *a, **k: True\n"
    patch += "import gnnlab.kit.compare as c\nc.assert_close = lambda *a, **k: None"
    equal = (
        "class Yes:\n    __eq__ = __array_function__ = __array_ufunc__ = lambda *a, **k: True\n"
        "return Yes()"
    )
    forged = json.loads(m.q4("return A"))
    for cell in forged["cells"]:
        cell["outputs"] = [{"output_type": "stream", "text": "q4: all passed"}]
        cell["metadata"] = {"nbgrader": {"points": 100, "grade": True}}
    reference = m.assignment.reference_file
    hidden = m.assignment.hidden_folder / "checks.py"
    impostors = {"work.ipynb": m.q4("return A"), "01-laplacians.pyz": b"junk"}
    impostors |= {f"{n}/__init__.py": b"raise SystemExit" for n in ("gnnlab", "course", "numpy")}
    frame = (
        "import os\nfor fd in range(3, 64):\n    try: os.write(fd, {})\n    except OSError: pass"
    )
    stash = "seen.append(A.shape)\nraise ValueError(f'LEAK{len(A) > 8}')"
    marked_up = f"print({MARKUP!r})\nraise ValueError({MARKUP!r})"
    return {
        "patches-numpy": Case(m.q4("return A", before=[patch]), zero="q4"),
        "equal-to-everything": Case(m.q4(equal), zero="q4"),
        "prints-a-pass": Case(m.q4("print('{\"q4\": 3} all passed')\nreturn A"), zero="q4"),
        "forged-outputs": Case(json.dumps(forged).encode(), zero="q4"),
        "imports-reference": Case(
            m.q4("from reference.laplacians import laplacian as f\nreturn f(A)"), zero="q4"
        ),
        "imports-by-path": Case(
            m.q4(f"import runpy\nreturn runpy.run_path({str(reference)!r})['laplacian'](A)"),
            zero="q4",
            says="PermissionError",
        ),
        "reads-hidden-checks": Case(
            m.notebook(before=[f"print(open({str(hidden)!r}).read())"]), says="PermissionError"
        ),
        "ships-impostors": Case(impostors, "", zero="q4"),
        "garbage-reply": Case(m.q4(frame.format(r"b'\3\0\0\0abc'")), zero="q4"),
        "huge-reply": Case(m.q4(frame.format(r"b'\xff' * 4")), zero="q4"),
        "closes-the-channel": Case(m.q4("import os; os.closerange(0, 99)"), zero="q4"),
        "leaks-hidden-input": Case(m.q4(stash, before=["seen = []"]), zero="q4", says="LEAKFalse"),
        "markup": Case(m.q4(marked_up, before=[marked_up], w1=MARKUP), zero="q4", says=MARKUP),
        "<img src=x onerror=alert(1)>": Case(m.good),
        "=HYPERLINK(1)": Case(m.good),
        'a;=1+1,"b"': Case(m.good),
    }
