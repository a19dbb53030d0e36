"""Comparison from coarse to fine: presence, type, shape, finiteness, values."""

from collections.abc import Mapping, Set
from typing import Any

import numpy as np

from gnnlab.kit.codec import MAX_BYTES, is_sparse
from gnnlab.kit.failures import Failure, Kind

# Wide enough for a right answer worked out in float32, whatever type it is returned as.
RELATIVE_TOLERANCE = 1e-4
SCALE_TOLERANCE = 1e-5


def as_array(
    found: Any, shape: tuple[int | None, ...], what: str = "The result"
) -> np.ndarray[Any, Any]:
    """`found` as a finite real array of this shape, where None admits any length."""
    array = _shaped(found, shape, what)
    _refuse_non_finite(array, ~np.isfinite(array), what)
    return array


def assert_close(
    found: Any, expected: Any, what: str = "The result", *, atol: float | None = None
) -> None:
    """Fail unless `found` is `expected`. Tuples, lists of arrays and dicts match part by part."""
    if isinstance(expected, tuple) or _is_list_of_parts(expected):
        _compare_parts(found, expected, what, atol)
    elif isinstance(expected, Mapping):
        if not isinstance(found, Mapping) or found.keys() != expected.keys():
            raise Failure(Kind.TYPE, f"{what} should be a dict with the keys {list(expected)}.")
        for key in expected:
            assert_close(
                found[key], expected[key], f"{what.rstrip(',')}, under {key!r},", atol=atol
            )
    elif expected is None or isinstance(expected, str | Set):
        if type(found) is not type(expected) or found != expected:
            failure = Failure(Kind.VALUES, f"{what} is not the expected one.")
            failure.compared = (expected, found)
            raise failure
    else:
        _compare_arrays(found, _dense(expected), what, atol)


def alike(one: Any, other: Any) -> bool:
    """Whether two results are the same, in whatever state: NaN equals NaN, None equals None."""
    try:
        assert_close(one, other)
    except (Failure, TypeError, ValueError):
        return False
    return True


def _is_list_of_parts(value: object) -> bool:
    return isinstance(value, list) and not all(isinstance(item, int | float) for item in value)


def _compare_parts(found: Any, expected: Any, what: str, atol: float | None) -> None:
    if not (isinstance(found, tuple | list) or (isinstance(found, np.ndarray) and found.ndim)):
        raise Failure(Kind.TYPE, f"{what} should be {len(expected)} values, not {_name(found)}.")
    if len(found) != len(expected):
        raise Failure(Kind.SHAPE, f"{what} should be {len(expected)} values, not {len(found)}.")
    for index, (part, wanted) in enumerate(zip(found, expected, strict=True)):
        assert_close(part, wanted, f"{what.rstrip(',')}, at position {index},", atol=atol)


def _compare_arrays(
    found: Any, expected: np.ndarray[Any, Any], what: str, atol: float | None
) -> None:
    try:
        found = _shaped(found, expected.shape, what)
        finite = np.isfinite(expected)
        _refuse_non_finite(found, finite & ~np.isfinite(found), what)
        wrong = _differences(found, expected, finite, atol)
        if wrong.any():
            where = _first(wrong)
            values = f"{_number(found[where])}, where {_number(expected[where])} is expected"
            count = f" {wrong.sum()} of {wrong.size} entries are wrong." if where else ""
            failure = Failure(Kind.VALUES, f"{what}{_at(where)} is {values}.{count}")
            failure.wrong = wrong
            raise failure
    except Failure as failure:
        failure.compared = (expected, found)
        raise


def _differences(found: Any, expected: Any, finite: Any, atol: float | None) -> Any:
    with np.errstate(all="ignore"):
        if expected.dtype.kind != "f":
            # Counts and indices are exact, however large.
            allowed: Any = SCALE_TOLERANCE if atol is None else atol
        elif atol is None:
            size = np.abs(expected)
            allowed = RELATIVE_TOLERANCE * size + SCALE_TOLERANCE * size.max(
                initial=1, where=finite
            )
        else:
            allowed = atol
        close = finite & (np.abs(found.astype(float) - expected) <= allowed)
    if not finite.all():
        close |= (found == expected) | (np.isnan(found) & np.isnan(expected))
    return np.asarray(~close)


def _dense(value: Any) -> np.ndarray[Any, Any]:
    return np.asarray(value.toarray() if is_sparse(value) else value)


def _shaped(found: Any, shape: tuple[int | None, ...], what: str) -> np.ndarray[Any, Any]:
    if found is None:
        raise Failure(Kind.TYPE, f"{what} is None. Is a `return` missing?")
    if is_sparse(found):
        _refuse_other_shape(found.shape, shape, what)
        if np.prod(found.shape, dtype=float) > MAX_BYTES:
            raise Failure(Kind.SHAPE, f"{what} has shape {found.shape}, which is too large.")
    try:
        array = _dense(found)
    except (ValueError, TypeError):
        raise Failure(Kind.SHAPE, f"{what} has parts of different shapes.") from None
    if array.dtype.kind == "c":
        # General eigen-solvers return real numbers as complex ones.
        if (np.abs(array.imag) > SCALE_TOLERANCE).any():
            raise Failure(Kind.TYPE, f"{what} holds complex numbers.")
        array = array.real
    if array.dtype.kind not in "biuf":
        raise Failure(Kind.TYPE, f"{what} should be made of numbers, but is {_name(found)}.")
    _refuse_other_shape(array.shape, shape, what)
    return array


def _refuse_other_shape(found: tuple[int, ...], shape: tuple[int | None, ...], what: str) -> None:
    if len(found) == len(shape) and all(n in (None, m) for m, n in zip(found, shape, strict=True)):
        return
    wanted = f"shape {shape}".replace("None", "any") if shape else "a single number"
    state = "is a single number" if not found else f"has shape {found}"
    empty = " is empty: it" if 0 in found else ""
    raise Failure(Kind.SHAPE, f"{what}{empty} {state}, where {wanted} is expected.")


def _refuse_non_finite(array: np.ndarray[Any, Any], bad: Any, what: str) -> None:
    if bad.any():
        where = _first(bad)
        value = "NaN" if np.isnan(array[where]) else "infinite"
        failure = Failure(Kind.NOT_FINITE, f"{what}{_at(where)} is {value}.")
        failure.wrong = np.asarray(bad)
        raise failure


def _first(mask: Any) -> tuple[int, ...]:
    return tuple(int(i) for i in np.unravel_index(np.argmax(mask), np.shape(mask)))


def _at(where: tuple[int, ...]) -> str:
    return f" at {list(where)}" if where else ""


def _number(value: Any) -> str:
    return f"{value.item() + 0.0:.6g}" if value.dtype.kind == "f" else str(value)


def _name(value: object) -> str:
    return "None" if value is None else f"of type {type(value).__name__}"
