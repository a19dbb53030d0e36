"""One student's page."""

from markupsafe import Markup

from gnnlab.kit import html
from gnnlab.kit.records import QuestionResult, in_words
from gnnlab.pages.rendering import render
from gnnlab.records import Result


def verdict(question: QuestionResult) -> str:
    score = f"{question.score:g} of {in_words(question.points)}"
    return score if question.started else f"not started, {score}"


def feedback_page(title: str, result: Result) -> str:
    panels = [Markup(html.question(question, verdict(question))) for question in result.questions]
    return render("feedback.html", title=title, result=result, panels=panels)
