"""Judging eigenvectors, whose sign and basis are free, by their properties."""

import numpy as np

from course.arrays import Array
from gnnlab.kit import as_array


def assert_smoothest(found: object, L: Array) -> None:
    """`found` is a unit signal that adds up to 0 and varies as little as such a signal can."""
    x = as_array(found, (len(L),)).astype(float)
    length = np.linalg.norm(x)
    assert abs(length - 1) < 1e-4, f"The signal has length {length:.4g}, not 1."
    assert abs(x.sum()) < 1e-4, f"The signal adds up to {x.sum():.4g}, not 0."
    variation, least = x @ L @ x, np.linalg.eigvalsh(L)[1]
    assert np.abs(L @ x - least * x).max() < 1e-4 * np.abs(L).max(), (
        f"The signal has x^T L x = {variation:.6g}, but the smoothest has {least:.6g}."
    )
