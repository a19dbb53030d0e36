"""A student's Markdown and maths as HTML that runs nothing and fetches nothing."""

from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

MAX_RENDERED = 20_000
_TAGS = """
    blockquote br code div em h1 h2 h3 h4 h5 h6 hr li ol p pre s strong table tbody td th thead tr
    ul math menclose mfrac mi mn mo mover mpadded mroot mrow mspace msqrt mstyle msub msubsup msup
    mtable mtd mtext mtr munder munderover
"""
_ATTRIBUTES = "accent columnalign display fence form linethickness mathvariant start stretchy"


def as_html(text: str) -> Markup:
    if len(text) > MAX_RENDERED:
        return Markup("<pre>{}</pre>").format(text)
    # latex2mathml passes markup through, so its output is no safer than its input.
    allowed = {"*": set(_ATTRIBUTES.split())}
    return Markup(nh3.clean(_PARSER.render(text), tags=set(_TAGS.split()), attributes=allowed))


def _maths(source: str, options: dict[str, Any] | None = None) -> str:
    display = "block" if options is None or options["display_mode"] else "inline"
    try:
        if "newcommand" in source or "\\def" in source or "newenvironment" in source:
            raise ValueError("a macro can expand without end")
        return convert(source.replace("<", r"\lt ").replace(">", r"\gt "), display=display)
    except Exception:  # it has many kinds, and the source is still worth reading
        return f"<code>{escape(source)}</code>"


# Links and pictures are shown as they were typed.
_PARSER = (
    MarkdownIt("js-default")
    .disable(["autolink", "image", "link", "reference"])
    .use(dollarmath_plugin, allow_labels=False, double_inline=True, renderer=_maths)
    .use(amsmath_plugin, renderer=_maths)
)
