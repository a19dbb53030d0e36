"""Judging a list of weighted edges, whose order is free."""

from collections import Counter

import numpy as np

from course.arrays import Array
from gnnlab.kit import as_array


def assert_same_edges(found: object, expected: tuple[Array, Array]) -> None:
    """`found` is a pair (edge_index, weights) that lists the expected edges in some order."""
    assert isinstance(found, tuple | list) and len(found) == 2, (
        "The result should be a pair: `edge_index`, then `weights`."
    )
    edge_index = as_array(found[0], (2, None), "`edge_index`")
    weights = as_array(found[1], (edge_index.shape[1],), "`weights`")
    assert edge_index.dtype.kind in "iu" or not edge_index.size, (
        f"`edge_index` has the type {edge_index.dtype}. Only integers can index an array."
    )
    listed, wanted = _in_order(edge_index, weights), _in_order(*expected)
    _assert_same_ends([edge[:2] for edge in listed], [edge[:2] for edge in wanted])
    for (source, target, weight), (_, _, right) in zip(listed, wanted, strict=True):
        assert np.isclose(weight, right, rtol=1e-4, atol=0), (
            f"The edge {source} -> {target} has the weight {weight:g}, where {right:g} is expected."
        )


def _in_order(edge_index: Array, weights: Array) -> list[tuple[int, int, float]]:
    sources, targets = edge_index.tolist()
    return sorted(zip(sources, targets, weights.astype(float).tolist(), strict=True))


def _assert_same_ends(listed: list[tuple[int, int]], wanted: list[tuple[int, int]]) -> None:
    if listed == wanted:
        return
    assert sorted((target, source) for source, target in listed) != wanted, (
        "Every edge points the wrong way. A[i, j] is the edge from j to i, and sources come first."
    )
    missing = Counter(wanted) - Counter(listed)
    source, target = edge = min(missing or Counter(listed) - Counter(wanted))
    surplus = "is listed too often" if edge in wanted else "is not in the graph"
    raise AssertionError(f"The edge {source} -> {target} {'is missing' if missing else surplus}.")
