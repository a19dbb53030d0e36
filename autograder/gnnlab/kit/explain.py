"""Turning a failure into something a student can read: the call, its inputs, and both results."""

import builtins
import reprlib
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from gnnlab.kit.codec import is_sparse, is_tensor
from gnnlab.kit.failures import Failure, Kind
from gnnlab.kit.records import Problem, Shown
from gnnlab.kit.student import Call

# A course's drawing of a call's inputs, given the mask of wrong entries: SVG, or "" for none.
Picture = Callable[[Mapping[str, Any], "np.ndarray[Any, Any] | None"], str]

_MAX_ROWS, _MAX_COLUMNS = 12, 10


def explain(failure: Failure, call: Call | None, picture: Picture | None) -> Problem:
    kind, message = failure.kind, str(failure)
    if kind in (Kind.NOT_STARTED, Kind.MISSING):
        return Problem(kind, message)
    given = call.inputs if call else {}
    inputs = {name: _plain(value) for name, value in given.items() if not name.startswith("_")}
    wrong = failure.wrong
    shown = [show(name, value, member=_member(wrong)) for name, value in inputs.items()]
    outputs = []
    if failure.compared:
        expected, found = failure.compared
        outputs = [show("expected", expected, wrong), show("found", found, wrong)]
    return Problem(
        kind,
        message,
        exception=_builtin_exception(message) if kind is Kind.ERROR else "",
        trace=failure.trace,
        call=_introduction(call) if call and inputs else "",
        inputs=shown,
        outputs=outputs,
        picture=picture(inputs, wrong) if picture and inputs else "",
    )


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple) and any(map(is_tensor, value)):
        return [_plain(part) for part in value]
    return value.numpy(force=True) if is_tensor(value) else value


def _introduction(call: Call) -> str:
    if not call.name:
        return "Your answers were run on:"
    return f"The call was `{call.name}({', '.join(call.inputs)})`, with:"


def show(label: str, value: Any, wrong: Any = None, member: int = 0) -> Shown:
    """Of a stack of matrices, shows the one with the first wrong entry, or else `member`."""
    if is_sparse(value) and max(value.shape) <= 100:
        label, value = f"{label}, sparse", value.toarray()
    if isinstance(value, np.ndarray) and value.ndim and value.size:
        return _grid(label, value, np.zeros(value.shape, bool) if wrong is None else wrong, member)
    if isinstance(value, list | tuple) and any(isinstance(part, np.ndarray) for part in value):
        parts = [show(f"[{i}]", part, None, member) for i, part in enumerate(value[:_MAX_ROWS])]
        return Shown(label, [row for part in parts for row in [[part.label], *part.rows]])
    return Shown(label, [[_text(value)]], [] if wrong is None else [(0, 0)])


def _member(wrong: Any) -> int:
    return int(np.argwhere(wrong)[0, 0]) if wrong is not None and wrong.ndim > 2 else 0


def _grid(label: str, array: Any, wrong: Any, member: int) -> Shown:
    label = f"{label}, shape {array.shape}"
    first = [int(i) for i in np.unravel_index(np.argmax(wrong), wrong.shape)]
    if array.ndim > 2:
        first[0] = first[0] or min(member, len(array) - 1)
        label += f", slice {first[:-2]}"
        array, wrong = array[tuple(first[:-2])], wrong[tuple(first[:-2])]
    array, wrong = np.atleast_2d(array, wrong)
    row, column = [0, *first][-2:]
    top, left = row - row % _MAX_ROWS, column - column % _MAX_COLUMNS
    window = np.s_[top : top + _MAX_ROWS, left : left + _MAX_COLUMNS]
    if array[window].shape != array.shape:
        label += f", the part from row {top} and column {left}"
    rows = [[_text(entry) for entry in line] for line in array[window].tolist()]
    return Shown(label, rows, [(int(i), int(j)) for i, j in np.argwhere(wrong[window])])


def _text(value: Any) -> str:
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    if isinstance(value, float):
        return f"{value + 0.0:.5g}"
    if type(value).__name__ == "Generator":
        return "a seeded generator"
    if callable(value):
        return f"{value.__name__}: {value.__doc__}" if value.__doc__ else str(value.__name__)
    return reprlib.repr(value)


def _builtin_exception(message: str) -> str:
    named = getattr(builtins, message.partition(":")[0], None)
    return named.__name__ if isinstance(named, type) and issubclass(named, Exception) else ""
