"""The class, and all there is to see of one student."""

from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from gnnlab.errors import GnnlabError
from gnnlab.grading.marks import TOTAL, Override
from gnnlab.grading.standings import answer_hash
from gnnlab.kit import html
from gnnlab.pages.feedback import verdict
from gnnlab.pages.report import concerns
from gnnlab.review.forms import typed_points, version_seen

pages = Blueprint("students", __name__)
_PAGE = 100


@pages.get("/students")
def everyone() -> ResponseReturnValue:
    """Those who need a look come first."""
    wanted, start = request.args.get("find", ""), max(request.args.get("start", 0, type=int), 0)
    found = [
        (standing, concerns(standing))
        for standing in g.standings.all()
        if wanted.casefold() in f"{standing.entry.student} {standing.entry.name}".casefold()
    ]
    found.sort(key=lambda row: not row[1])
    rows = found[start : start + _PAGE]
    return render_template(
        "students.html", rows=rows, wanted=wanted, start=start, step=_PAGE, count=len(found)
    )


@pages.route("/student", methods=["GET", "POST"])
def student() -> ResponseReturnValue:
    """The student is in the query, since a browser would resolve a name like `..` in a path."""
    who = request.args["id"]
    entry = next((entry for entry in g.standings.entries if entry.student == who), None) or abort(
        404
    )
    maxima = g.standings.outline.points | {TOTAL: g.standings.total_max}
    if request.method == "POST":
        question, reason = request.form["question"], request.form.get("reason", "").strip()
        points = None
        if question not in maxima:
            abort(404)
        if "withdraw" not in request.form:
            points = typed_points(request.form["points"], 0, maxima[question])
            if not reason:
                raise GnnlabError("an override needs a reason")
        override = Override(points, reason, answer_hash(entry, question))
        g.gradebook.marks.put(question, who, override, version_seen(), g.marker)
        return redirect(url_for(".student", id=who, _anchor=question), 303)
    result, standing = g.gradebook.result(entry), g.standings.of(entry)
    panels = {q.id: Markup(html.question(q, verdict(q), staff=True)) for q in result.questions}
    return render_template(
        "student.html",
        standing=standing,
        concerns=concerns(standing),
        result=result,
        panels=panels,
        maxima=maxima,
    )
