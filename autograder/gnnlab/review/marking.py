"""Written answers, one question at a time, and their rubrics."""

import contextlib
from collections import Counter

from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from gnnlab.authoring.assignment import RubricItem
from gnnlab.errors import GnnlabError
from gnnlab.grading.gradebook import Entry
from gnnlab.grading.marks import Conflict, Mark, Rubric
from gnnlab.review.forms import typed_points, version_seen

pages = Blueprint("marking", __name__)
_COMMENT_KEYS = "qwertyui"


@pages.route("/", methods=["GET", "POST"])
def home() -> ResponseReturnValue:
    if name := request.form.get("marker", "").strip():
        g.marker = name[:40]
    progress = {id: (len(_unmarked(id)), len(_authors(id))) for id in g.standings.outline.written}
    first = {id: next(iter(_authors(id)), "") for id in progress}
    return render_template("home.html", progress=progress, first=first)


@pages.get("/mark/<question>/")
def next_answer(question: str) -> ResponseReturnValue:
    """The next unmarked one after `?after=`, so that an answer can be left for later."""
    after = request.args.get("after", "")
    waiting = sorted(_unmarked(question), key=lambda answer: answer <= after)
    if answer := g.gradebook.marks.claim(g.marker, waiting):
        return redirect(url_for(".mark", question=question, answer=answer), 303)
    return redirect(url_for(".home"), 303)


@pages.route("/mark/<question>/<answer>", methods=["GET", "POST"])
def mark(question: str, answer: str) -> ResponseReturnValue:
    authors = _authors(question)
    if answer not in authors:
        raise GnnlabError("no submission has this answer any more")
    saved = g.standings.marks.get((question, answer))
    draft, problem = g.standings.mark_of(authors[answer][0], question)[0], ""
    if request.method == "POST":
        draft = Mark(
            request.form.getlist("item", type=int), request.form.get("comment", "").strip()
        )
        if not (problem := _save(question, answer, draft)):
            return redirect(url_for(".next_answer", question=question, after=answer), 303)
        saved = g.gradebook.marks.all(Mark).get((question, answer))
    result = g.gradebook.result(authors[answer][0])
    order = list(authors)
    place = order.index(answer)
    comments = Counter(
        s.value.comment for key, s in g.standings.marks.items() if key[0] == question
    )
    del comments[""]
    page = render_template(
        "mark.html",
        question=question,
        written=g.standings.outline.written[question],
        rubric=g.standings.rubrics[question].value,
        text=next(found.text for found in result.written if found.id == question),
        authors=authors[answer],
        saved=saved,
        draft=draft,
        problem=problem,
        place=place,
        count=len(order),
        left=len(_unmarked(question)),
        neighbours=[order[place - 1], order[(place + 1) % len(order)]],
        comments=dict(zip(_COMMENT_KEYS, dict(comments.most_common()), strict=False)),
    )
    return page, 409 if problem else 200


@pages.route("/rubric/<question>", methods=["GET", "POST"])
def rubric(question: str) -> ResponseReturnValue:
    written = g.standings.outline.written.get(question) or abort(404)
    saved = g.standings.rubrics[question]
    if request.method == "GET":
        marks = [s.value for key, s in g.standings.marks.items() if key[0] == question]
        uses = Counter(item for mark in marks for item in mark.items)
        return render_template("rubric.html", question=question, saved=saved, uses=uses)
    items, new_id = {}, saved.value.last_id + 1
    for id in [*saved.value.items, new_id]:
        if text := request.form.get(f"text-{id}", "").strip():
            points = typed_points(request.form[f"points-{id}"], -written.points, written.points)
            items[id] = RubricItem(points, text)
    edited = Rubric(items, new_id, written.rubric)
    g.gradebook.marks.put(question, "", edited, version_seen(), g.marker)
    return redirect(url_for(".rubric", question=question), 303)


def _save(question: str, answer: str, mark: Mark) -> str:
    """What stands in the way, if anything."""
    if not mark.items and "none" not in request.form:
        return "Nothing is ticked. Press 0 if the answer meets none of the rubric."
    marks, saved = g.gradebook.marks, g.standings.marks.get((question, answer))
    with contextlib.suppress(Conflict):  # from the first mark on, the items keep their ids
        marks.put(question, "", g.standings.rubrics[question].value, 0, g.marker)
    try:
        if not (saved and saved.value == mark):
            marks.put(question, answer, mark, version_seen(), g.marker)
    except Conflict:
        return "Somebody else marked this while you had it open. Save again to replace their mark."
    return ""


def _authors(question: str) -> dict[str, list[Entry]]:
    """Who wrote each distinct answer, in the order of their hashes, which hides who is who."""
    if question not in g.standings.outline.written:
        abort(404)
    authors: dict[str, list[Entry]] = {}
    for entry in g.standings.entries:
        if answer := entry.summary.answers.get(question):
            authors.setdefault(answer, []).append(entry)
    return dict(sorted(authors.items()))


def _unmarked(question: str) -> list[str]:
    return [answer for answer in _authors(question) if (question, answer) not in g.standings.marks]
