"""Results as HTML, for the notebook and the feedback page alike.

Colours are translucent or inherited, so that they suit light and dark themes, and every verdict
is also spelled out in words or marks.
"""

import re
from collections.abc import Iterable
from html import escape

from gnnlab.kit.records import CheckResult, Problem, QuestionResult, Shown

GOOD, BAD, NEUTRAL = "#2e9e5b", "#e0533d", "#8a8a8a"
_MONO = "font-family:ui-monospace,Menlo,Consolas,monospace;font-size:12px"
_ROW = "display:flex;flex-wrap:wrap;gap:8px 24px;align-items:flex-start;margin:8px 0"


def prose(text: str) -> str:
    """Escaped text, with `backticks` as code."""
    return re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escape(text))


def panel(colour: str, body: str) -> str:
    # The class names keep MathJax from reading a student's dollar signs.
    style = f"border-left:4px solid {colour};background:{colour}12;padding:8px 14px;margin:6px 0"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{body}</div>'


def line(body: str) -> str:
    return f'<div style="margin:4px 0">{body}</div>'


def question(result: QuestionResult, verdict: str, footer: str = "", *, staff: bool = False) -> str:
    """Only `staff` see the details of hidden checks."""
    colour = GOOD if result.passed else BAD if result.started else NEUTRAL
    parts = [line(f"<b>{escape(result.id)}. {prose(result.title)}: {escape(verdict)}</b>")]
    if result.started:
        if result.cause:
            parts.append(line(prose(result.cause)))
        if result.hint:
            parts.append(line(f"<b>Hint:</b> {prose(result.hint)}"))
        first = result.first_failure
        checks = result.checks if staff else result.for_student()
        parts += [_check(check, check is first, not result.hint) for check in checks]
    if footer:
        parts.append(line(prose(footer)))
    return panel(colour, "".join(parts))


def table(rows: Iterable[Iterable[str]]) -> str:
    cell = '<{0} style="text-align:left;padding:2px 18px 2px 0">{1}</{0}>'
    body = "".join(
        f'<tr style="background:none">{"".join(cell.format(tag, prose(text)) for text in row)}</tr>'
        for number, row in enumerate(rows)
        for tag in ["td" if number else "th"]
    )
    return f'<table style="margin:4px 0;color:inherit;font-size:inherit">{body}</table>'


def _check(check: CheckResult, in_full: bool, with_hint: bool) -> str:
    mark, colour = ("✓ Passed", GOOD) if check.problem is None else ("✗ Failed", BAD)
    hidden = ' <span style="opacity:.7">(hidden check)</span>' if check.hidden else ""
    title = line(f'<b style="color:{colour}">{mark}:</b> {prose(check.title)}{hidden}')
    if check.problem is None:
        return title
    body = line(prose(check.problem.message))
    if check.hint and with_hint:
        body += line(f"<b>Hint:</b> {prose(check.hint)}")
    details = _details(check.problem)
    if details and not in_full:
        details = f'<details><summary style="cursor:pointer">Details</summary>{details}</details>'
    return f'{title}<div style="margin-left:20px">{body}{details}</div>'


def _details(problem: Problem) -> str:
    parts = []
    if problem.trace:
        parts.append(f'<pre style="{_MONO};white-space:pre-wrap">{escape(problem.trace)}</pre>')
    if problem.call:
        parts.append(line(prose(problem.call)))
        inputs = "".join(map(_shown, problem.inputs))
        parts.append(f'<div style="{_ROW}">{problem.picture}{inputs}</div>')
    if problem.outputs:
        parts.append(f'<div style="{_ROW}">{"".join(map(_shown, problem.outputs))}</div>')
    return "".join(parts)


def _shown(shown: Shown) -> str:
    def entry(i: int, j: int, text: str) -> str:
        marked = f";outline:2px solid {BAD};outline-offset:-2px;font-weight:bold"
        style = f"text-align:right;padding:1px 6px{marked if (i, j) in shown.marked else ''}"
        return f'<td style="{style}">{escape(text)}</td>'

    rows = "".join(
        f'<tr style="background:none">{"".join(entry(i, j, x) for j, x in enumerate(row))}</tr>'
        for i, row in enumerate(shown.rows)
    )
    frame = f"{_MONO};color:inherit;margin:2px 0;border:1px solid #8886;border-collapse:collapse"
    label = f'<div style="opacity:.75;font-size:12px">{escape(shown.label)}</div>'
    return f'<div>{label}<table style="{frame}">{rows}</table></div>'
