"""Reading what a marker typed."""

import math

from flask import request

from gnnlab.errors import GnnlabError


def typed_points(text: str, least: float, most: float) -> float:
    try:
        points = float(text.replace(",", "."))
    except ValueError:
        points = math.nan
    if not least <= points <= most:
        raise GnnlabError(f"points must be a number from {least:g} to {most:g}, not {text!r}")
    return points


def version_seen() -> int:
    return request.form.get("version", 0, type=int)
