"""The notebook that nbgrader stores and shows: the handout, the student's text, and our verdicts.

No metadata or output of the student's file gets in, so none can be forged or break the batch.
"""

import re
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from gnnlab.authoring.assignment import Assignment
from gnnlab.intake.choosing import Work
from gnnlab.kit import html
from gnnlab.kit.cells import cells_to_run, last_definitions, written_answer
from gnnlab.pages.feedback import verdict
from gnnlab.peers.nbgrader_folder import template
from gnnlab.records import Result

_LOST_HEADING = "*This question's heading is gone. Look for the answer in the submitted file.*"


def rebuilt(assignment: Assignment, work: Work) -> NotebookNode:
    notebook: NotebookNode = nbformat.from_dict(template(assignment))
    nodes = _by_id(notebook)
    code, _ = cells_to_run(work.cells, assignment.handout, assignment.answers)
    shown = {cell.source for cell in assignment.handout}
    for question in assignment.questions:
        sources = [code[number] for number in last_definitions(code, question.answers)]
        nodes[f"{question.id}-answer"].source = "\n\n".join(sources)
        shown.update(sources)
    for id in assignment.written:
        answer = written_answer(id, work.cells, assignment.handout)
        if answer != "":  # nbgrader gives an untouched cell 0 by itself
            nodes[id].source = _LOST_HEADING if answer is None else _without_markup(answer)
    if others := [new_code_cell(source) for source in code.values() if source not in shown]:
        notebook.cells += [new_markdown_cell("## The submission's other code"), *others]
    return notebook


def add_verdicts(notebook: NotebookNode, result: Result) -> None:
    """nbgrader reads a cell's result as its score."""
    nodes = _by_id(notebook)
    for question in result.questions:
        nodes[question.id].outputs = [
            _display(html.question(question, verdict(question))),
            new_output("execute_result", {"text/plain": repr(question.score)}, execution_count=1),
        ]
    if result.remarks:
        remarks = "".join(html.line(html.prose(remark)) for remark in result.remarks)
        setup = next(cell for cell in notebook.cells if cell.cell_type == "code")
        setup.outputs = [_display(html.panel(html.NEUTRAL, remarks))]


def _display(markup: str) -> Any:
    return new_output("display_data", {"text/html": markup})


def _by_id(notebook: NotebookNode) -> dict[str, NotebookNode]:
    return {c.metadata.nbgrader.grade_id: c for c in notebook.cells if "nbgrader" in c.metadata}


def _without_markup(text: str) -> str:
    """nbgrader renders tags, links and pictures. A space disarms each, and leaves maths whole."""
    return re.sub(r"<(?=\S)|\](?=[(:])", r"\g<0> ", text)
