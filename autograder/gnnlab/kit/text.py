"""Results as plain text, for terminals."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from gnnlab.kit.records import CheckResult, Problem, QuestionResult, Shown


def question(result: QuestionResult, verdict: str, footer: str = "") -> str:
    lines = [f"{result.id}. {result.title}: {verdict}"]
    if result.started:
        lines += [f"  {result.cause}"] if result.cause else []
        lines += [f"  Hint: {result.hint}"] if result.hint else []
        first = result.first_failure
        for check in result.for_student():
            lines.append(textwrap.indent(_check(check, check is first, not result.hint), "  "))
    return "\n".join([*lines, f"  {footer}"] if footer else lines)


def problem(found: Problem) -> str:
    lines = [found.message, found.trace]
    if found.call:
        lines += [found.call, *map(_shown, found.inputs)]
    return "\n".join(filter(None, [*lines, *map(_shown, found.outputs)]))


def table(rows: Sequence[Sequence[str]], align: str = "<") -> str:
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    return "\n".join(
        "  ".join(f"{text:{align}{size}}" for text, size in zip(row, widths, strict=False)).rstrip()
        for row in rows
    )


def failure(check: CheckResult, better_hint: str = "") -> str:
    """All that there is to say of one check, which is nothing if it passed."""
    if check.problem is None:
        return ""
    hint = better_hint or check.hint
    return problem(check.problem) + (f"\nHint: {hint}" if hint else "")


def _check(check: CheckResult, in_full: bool, with_hint: bool) -> str:
    if check.problem is None:
        return f"passed: {check.title}"
    shown = check if with_hint else replace(check, hint="")
    body = failure(shown) if in_full else check.problem.message
    return f"FAILED: {check.title}\n" + textwrap.indent(body, "    ")


def _shown(shown: Shown) -> str:
    rows = [
        [f">{text}<" if (i, j) in shown.marked else f"{text} " for j, text in enumerate(row)]
        for i, row in enumerate(shown.rows)
    ]
    return f"{shown.label}:\n" + textwrap.indent(table(rows, ">"), "  ")
