"""Writing the table and the pages from the gradebook."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import gnnlab
from gnnlab.authoring.assignment import Assignment
from gnnlab.authoring.course import SETTINGS, Course, bundled
from gnnlab.authoring.solution import answer_code
from gnnlab.errors import GnnlabError
from gnnlab.grading.gradebook import Gradebook
from gnnlab.grading.similarity import Pair, similar_pairs
from gnnlab.grading.standings import Standing, Standings
from gnnlab.pages.feedback import feedback_page
from gnnlab.pages.grades import grades_csv
from gnnlab.pages.rendering import feedback_name, write
from gnnlab.pages.report import class_report


def course_of(gradebook: Gradebook, named: Path | None) -> Course:
    """The one that graded it. Another, taken by chance, would have other deadlines and weights."""
    if named:
        return Course(named)
    recorded, here = Path(gradebook.outline.course_folder), Course.find()
    is_elsewhere = here.root not in (recorded, bundled().root)
    if not (recorded / SETTINGS).is_file():
        if not is_elsewhere:
            raise GnnlabError(f"the course is no longer in {recorded}: give --course")
        return here
    if is_elsewhere:
        raise GnnlabError(f"{recorded} graded this, and you are in {here.root}: give --course")
    return Course(recorded)


def publish(gradebook: Gradebook, standings: Standings) -> Sequence[Standing]:
    """Of the feedback pages, only those that would change are written again."""
    folder, students = gradebook.folder / "feedback", standings.all()
    folder.mkdir(exist_ok=True)
    present = {path.name for path in folder.iterdir()}
    before = gradebook.recall("pages", dict[str, str]) or {}
    gradebook.remember("pages", {})  # until all are written
    common = (gnnlab.__version__, standings.outline.title, standings.points)
    pages = {}
    for standing in students:
        name = feedback_name(standing.entry.student)
        pages[name] = hashlib.sha256(repr((common, standing)).encode()).hexdigest()[:16]
        if name not in present or pages[name] != before.get(name):
            page = feedback_page(standings, standing, gradebook.result(standing.entry))
            write(folder / name, page)
    for name in before.keys() - pages.keys():
        (folder / name).unlink(missing_ok=True)
    gradebook.remember("pages", pages)
    write(gradebook.folder / "grades.csv", grades_csv(standings, students))
    pairs = gradebook.recall("similar pairs", list[Pair]) or []
    write(gradebook.folder / "index.html", class_report(standings, students, pairs))
    return students


def compare_answers(assignment: Assignment, gradebook: Gradebook) -> None:
    entries = gradebook.entries()
    groups = {entry.student: entry.receipt.group for entry in entries if entry.receipt.group}
    state = hashlib.sha256(repr(([entry.result for entry in entries], groups)).encode()).hexdigest()
    if gradebook.recall("compared", str) == state:
        return
    answers = {}
    for entry in entries:
        result = gradebook.result(entry)
        answers[entry.student] = {q.id: result.code_of(q.id) for q in result.questions}
    natural: dict[str, list[str]] = {question.id: [] for question in assignment.questions}
    for variant in assignment.alternatives + assignment.mistakes:
        question = assignment.question_of(variant)
        natural[question.id].append(answer_code(assignment, question, variant))
    given = [cell.source for cell in assignment.handout if cell.is_code]
    reference = {q.id: answer_code(assignment, q) for q in assignment.questions}
    gradebook.remember("similar pairs", similar_pairs(answers, given, reference, natural, groups))
    gradebook.remember("compared", state)
