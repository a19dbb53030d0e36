"""An invented class, made from an assignment's right answers, alternatives and mistakes."""

import random
from pathlib import Path

from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.handout import as_ipynb
from gnnlab.authoring.packing import as_zip
from gnnlab.authoring.solution import answer_code, filled, right_answers
from gnnlab.kit.cells import Cell


def invented_notebook(assignment: Assignment, number: int) -> list[Cell]:
    """The same number always gives the same student."""
    rng = random.Random(number)
    skill = rng.betavariate(4, 1.2)
    answers = dict.fromkeys(assignment.written, f"Invented student {number} writes this.")
    for question in assignment.questions:
        mistakes, alternatives = (
            [variant for variant in variants if assignment.question_of(variant) is question]
            for variants in (assignment.mistakes, assignment.alternatives)
        )
        if rng.random() < skill:
            variant = rng.choice([None, *alternatives])
        elif mistakes and rng.random() < 0.85:
            [variant] = rng.choices(mistakes, [1 / rank for rank in range(1, len(mistakes) + 1)])
        else:
            continue
        code = answer_code(assignment, question, variant)
        answers[question.id] = f"# by invented student {number}\n{code}"
    return filled(assignment, answers)


def invent_class(assignment: Assignment, folder: Path, size: int = 24) -> None:
    """`size` ordinary students, and a few of the troubles that real classes bring."""
    right = right_answers(assignment)
    first = assignment.questions[0]
    solution = filled(assignment, right)

    def with_first_answer(code: str) -> bytes:
        return as_ipynb(filled(assignment, right | {first.id: code}))

    def notebook(number: int) -> bytes:
        return as_ipynb(invented_notebook(assignment, number))

    colab = Cell(True, "from google.colab import drive\ndrive.mount('/content/drive')")
    endless = f"{right[first.id]}\n\ndef {first.answers[0]}(*args):\n    while True:\n        pass"
    files = {f"student-{number:02}.ipynb": notebook(number) for number in range(1, size + 1)} | {
        "student-on-colab.ipynb": as_ipynb([colab, *solution]),
        "student-who-exits.ipynb": as_ipynb([Cell(True, "import os\nos._exit(0)"), *solution]),
        "student-with-endless-loop.ipynb": with_first_answer(endless),
        "student-with-typo.ipynb": with_first_answer(f"{right[first.id]}\n)"),
        "student-with-failed-upload.ipynb": notebook(0)[:4000],
        "student-with-two-files.zip": as_zip(
            {"draft.ipynb": notebook(1), "final.ipynb": notebook(2)}
        ),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
