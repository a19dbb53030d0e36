"""Judging the embedding answers that are not unique: neighbours, components and thresholds."""

import numpy as np

from course.arrays import Array
from gnnlab.kit import Student, as_array, assert_close


def assert_neighbours(student: Student, S: Array, k: int) -> None:
    """Each row lists different other items, as similar as the reference's, place by place."""
    best = np.take_along_axis(S, student.nearest_neighbours.expected(S, k), axis=1)
    found = as_array(student.nearest_neighbours(S, k), (len(S), k))
    assert np.isin(found, np.arange(len(S))).all(), (
        f"The result should hold indices: whole numbers from 0 to {len(S) - 1}."
    )
    for i, row in enumerate(found.astype(int).tolist()):
        assert i not in row, f"Item {i} is listed as its own neighbour."
        assert len(set(row)) == k, f"Row {i} is {row}, which lists an item twice."
        assert np.allclose(S[i, row], best[i], rtol=0, atol=1e-6), (
            f"Row {i} is {row}, with the similarities {S[i, row].tolist()}. "
            f"The best, in order, are {best[i].tolist()}."
        )


def assert_components(student: Student, S: Array, threshold: float) -> None:
    """The labels group the items as the reference's do, whatever their values."""
    right = student.meta_components.expected(S, threshold)
    found = as_array(student.meta_components(S, threshold), (len(S),))
    assert (found.astype(float) % 1 == 0).all(), "The labels should be whole numbers."
    together = np.equal.outer(right, right)
    for i, j in np.argwhere(np.equal.outer(found, found) != together)[:1]:
        raise AssertionError(
            f"A path joins items {i} and {j}, but their labels differ."
            if together[i, j]
            else f"No path joins items {i} and {j}, but they have the same label."
        )


def assert_distances(student: Student, lat: Array, lon: Array, within_km: float) -> None:
    """For very near and for opposite places, where right formulas round differently."""
    expected = student.haversine_matrix.expected(lat, lon)
    assert_close(student.haversine_matrix(lat, lon), expected, atol=within_km)


def assert_best_rule(student: Student, x: Array, y: Array) -> None:
    """The rule gets as many labels right as the reference's."""
    best_t, best_above = student.fit_threshold.expected(x, y)
    rule = student.fit_threshold(x, y)
    is_pair = isinstance(rule, tuple | list) and len(rule) == 2
    assert is_pair or (isinstance(rule, np.ndarray) and rule.shape == (2,)), (
        "The result should be a pair, (t, above)."
    )
    # An infinite threshold is a fair way to put every item on one side.
    infinite = isinstance(rule[0], float | np.floating) and np.isinf(rule[0])
    t = float(rule[0] if infinite else as_array(rule[0], (), "`t`"))
    above = float(as_array(rule[1], (), "`above`"))
    assert above in (0, 1), f"`above` should be 0 or 1, not {above:g}."
    found = np.count_nonzero((x > t) == (y == above))
    most = np.count_nonzero((x > best_t) == (y == best_above))
    assert found == most, (
        f"Predicting {above:g} where x > {t:g} gets {found} of {len(x)} labels right. "
        f"Another rule gets {most}."
    )
