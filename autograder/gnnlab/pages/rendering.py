"""The template engine, which escapes every value unless it is marked as HTML."""

import functools
import hashlib
import re
from pathlib import Path

import jinja2
from markupsafe import Markup

from gnnlab.kit import html


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def feedback_name(student: str) -> str:
    """The student's own name, unless some file system would refuse or misread it."""
    safe = re.sub(r'[<>:"/\\|?*]', "_", student).encode()[:200].decode(errors="ignore")
    if safe != student:
        safe += "-" + hashlib.sha256(student.encode()).hexdigest()[:8]
    return f"{safe}.html"


def write(path: Path, text: str) -> None:
    """All of the file or none of it."""
    partial = path.with_name(".partial")
    partial.write_text(text, encoding="utf-8", newline="")
    partial.replace(path)


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("gnnlab.pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["g"] = lambda number: "" if number is None else f"{number:g}"
    environment.filters["prose"] = lambda text: Markup(html.prose(text))
    environment.filters["feedback_name"] = feedback_name
    return environment
