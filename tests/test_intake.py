import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gnnlab.errors import Unreadable
from gnnlab.intake.files import read_files
from gnnlab.intake.notebooks import read_notebook, read_script
from gnnlab.kit.cells import Cell, written_answer
from gnnlab.lms.download import take_in
from gnnlab.pages.rendering import feedback_name
from support import write_files

NOTEBOOK = json.dumps({"cells": [{"cell_type": "code", "source": ["a = 1\n", "b"]}]}).encode()


@given(st.integers(0, len(NOTEBOOK)), st.integers(0, 3), st.binary(max_size=4))
def test_a_damaged_notebook_gives_cells_or_a_cause(place, cut, inserted):
    try:
        cells = read_notebook(NOTEBOOK[:place] + inserted + NOTEBOOK[place + cut :])
    except Unreadable as error:
        assert str(error).startswith("it ")
    else:
        assert len(cells) == 1


@given(st.lists(st.sampled_from(["# %%", "# +", "# -", "# ---", '"""', "", " x", "# %% {", "\0"])))
def test_any_script_keeps_its_code(lines):
    cells = read_script("\n".join(["kept = 1", *lines]).encode())
    assert any(cell.is_code and "kept = 1" in cell.source for cell in cells)


def test_files_are_grouped_by_student(tmp_path):
    names = [
        "a.b.ipynb",
        "a.b.pdf",
        "c.d/x.ipynb",
        ".DS_Store",
        "out/x",
        os.fsdecode(b"\xff.ipynb"),
    ]
    write_files(tmp_path, dict.fromkeys(names, ""))
    found = take_in([tmp_path, tmp_path / "a.b.pdf"], None, [tmp_path / "out"]).submissions
    assert {each.student: len(each.paths) for each in found} == {"a.b": 2, "c.d": 1, "\ufffd": 1}


def test_names_in_any_script_are_kept(tmp_path):
    students = {"例\u3000一", "a\u200cb", "a\u00a0b"}
    write_files(tmp_path, {f"{student}.ipynb": "" for student in students})
    assert {each.student for each in take_in([tmp_path], None).submissions} == students


def test_a_link_is_not_followed(tmp_path):
    (tmp_path / "a.ipynb").symlink_to(__file__)
    with pytest.raises(Unreadable, match="is a link"):
        read_files([tmp_path])


@given(st.text(min_size=1), st.text(min_size=1))
def test_no_two_students_share_a_page(one, other):
    assert (feedback_name(one) == feedback_name(other)) == (one == other)
    assert "/" not in feedback_name(one) and len(feedback_name(one).encode()) < 255


HANDOUT = [Cell(False, "### w1. Why (2 points)\nSay why.\n$$\nx\n$$"), Cell(False, "*Here.*")]
NEXT = Cell(False, "## Next\nMore prose.")


@pytest.mark.parametrize(
    ("cells", "answer"),
    [
        (HANDOUT, ""),
        ([HANDOUT[0], Cell(False, "So.")], "So."),
        ([*HANDOUT, Cell(False, "## My heading\nSo.")], "## My heading\nSo."),
        ([Cell(False, HANDOUT[0].source + "\nSo."), HANDOUT[1]], "So."),
        ([HANDOUT[0], Cell(False, "$$\ny\n$$")], "$$\ny\n$$"),
        ([HANDOUT[0], Cell(True, "# So.")], "# So."),
        ([Cell(False, "So.")], None),
    ],
)
def test_written_answers_are_found_by_their_heading(cells, answer):
    assert written_answer("w1", [*cells, NEXT, Cell(False, "Other.")], [*HANDOUT, NEXT]) == answer
