"""The template engine, which escapes every value unless it is marked as HTML."""

import contextlib
import functools
import hashlib
import re
from collections.abc import Callable
from pathlib import Path

import jinja2
from markupsafe import Markup

from gnnlab.errors import GnnlabError
from gnnlab.kit import html


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def feedback_name(student: str) -> str:
    """The student's own name, unless some file system would refuse or misread it."""
    safe = re.sub(r'[<>:"/\\|?*]', "_", student).encode()[:200].decode(errors="ignore")
    if safe != student:
        safe += "-" + hashlib.sha256(student.encode()).hexdigest()[:8]
    return f"{safe}.html"


def write(path: Path, content: str | bytes) -> None:
    """All of the file or none of it."""
    partial = path.with_name(".partial")
    try:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    except OSError as error:
        with contextlib.suppress(OSError):
            partial.unlink()
        raise GnnlabError(f"cannot write {path}: {error.strerror}") from None


FILTERS: dict[str, Callable[..., str]] = {
    "g": lambda number: "" if number is None else f"{number:g}",
    "prose": lambda text: Markup(html.prose(text)),
    "feedback_name": feedback_name,
}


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
    environment.filters |= FILTERS
    return environment
