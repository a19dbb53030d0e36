"""One student's page."""

from markupsafe import Markup

from gnnlab.grading.standings import Standing, Standings
from gnnlab.kit import html
from gnnlab.kit.records import QuestionResult, in_words
from gnnlab.pages.rendering import render
from gnnlab.records import Result


def verdict(question: QuestionResult) -> str:
    score = f"{question.score:g} of {in_words(question.points)}"
    return score if question.started else f"not started, {score}"


def feedback_page(standings: Standings, standing: Standing, result: Result) -> str:
    panels = {q.id: Markup(html.question(q, verdict(q))) for q in result.questions}
    return render(
        "feedback.html", standings=standings, standing=standing, result=result, panels=panels
    )
