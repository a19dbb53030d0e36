"""Judging the training answers that are not unique: random graphs, embeddings and clusters."""

from itertools import combinations_with_replacement, pairwise

import numpy as np

from course.arrays import Array
from gnnlab.kit import Student, as_array

# By Chernoff's bound a right draw fails one count with probability below 2 exp(-32). All the
# checks together make fewer than 4,000 counts, which gives about 1e-10.
_SURPRISE = 32


def drawn_graph(student: Student, sizes: list[int], P: Array, seed: int) -> Array:
    """The student's block model, once it is known to be a simple undirected graph."""
    found = student.block_model(sizes, P, np.random.default_rng(seed))
    A = as_array(found, (sum(sizes), sum(sizes))).astype(float)
    assert not np.diag(A).any(), "The diagonal should be 0: no node is joined to itself."
    assert np.isin(A, (0, 1)).all(), "Every entry should be 0 or 1."
    assert (A == A.T).all(), "The matrix should be symmetric: one draw settles A[i, j] and A[j, i]."
    return A


def _is_plausible(hits: Array, trials: int, p: float) -> Array:
    if p in (0, 1):
        return np.asarray(hits == p * trials)
    divergence = sum(
        count * np.log(np.maximum(count, 1) / (max(trials, 1) * chance))
        for count, chance in [(hits, p), (trials - hits, 1 - p)]
    )
    return np.asarray(divergence < _SURPRISE)


def assert_block_model(student: Student, sizes: list[int], P: Array, seed: int) -> None:
    """Each pair of blocks, and each node in it, has a believable number of edges."""
    A = drawn_graph(student, sizes, P, seed)
    blocks = [slice(*ends) for ends in pairwise(np.cumsum([0, *sizes]))]
    for a, b in combinations_with_replacement(range(len(sizes)), 2):
        part, same = A[blocks[a], blocks[b]], int(a == b)
        edges, pairs = part.sum() / (1 + same), sizes[a] * (sizes[b] - same) // (1 + same)
        where = f"within block {a}" if same else f"between blocks {a} and {b}"
        assert _is_plausible(edges, pairs, P[a, b]), (
            f"Of the {pairs} pairs {where}, {edges:.0f} are joined. With probability "
            f"{P[a, b]:g}, expect {pairs * P[a, b]:.0f}."
        )
        for side in (part, part.T):
            assert _is_plausible(side.sum(axis=1), side.shape[1] - same, P[a, b]).all(), (
                f"The edges {where} are spread too unevenly over the nodes. Each pair needs a "
                "draw of its own."
            )


def assert_drawn_from_generator(student: Student, sizes: list[int], P: Array, seed: int) -> None:
    """The graph, which must have hundreds of uncertain pairs, depends on `rng` alone."""
    first, again, other = (drawn_graph(student, sizes, P, one) for one in (seed, seed, seed + 1))
    assert (first == again).all(), (
        "Two generators in the same state gave different graphs. Draw from `rng` only, not from "
        "`np.random`."
    )
    assert (first != other).any(), (
        "Two different generators gave the same graph. Draw from the `rng` you are given."
    )


def assert_embedding(found: object, expected: Array) -> None:
    """The points are the expected ones, turned or mirrored: all their angles agree."""
    points = as_array(found, expected.shape).astype(float)
    for node, length in enumerate(np.linalg.norm(points, axis=1)):
        assert abs(length - 1) < 1e-4, f"Row {node} has length {length:.5g}, not 1."
    cosines, right = points @ points.T, expected @ expected.T
    i, j = np.unravel_index(np.abs(cosines - right).argmax(), right.shape)
    assert abs(cosines[i, j] - right[i, j]) < 1e-3, (
        f"Rows {i} and {j} have the dot product {cosines[i, j]:.3f}. With the right "
        f"eigenvectors, whatever their signs or basis, it is {right[i, j]:.3f}."
    )


def assert_grouping(found: object, expected: Array, k: int) -> None:
    """The same points are together, whatever their clusters are called."""
    clusters = as_array(found, expected.shape)
    assert np.isin(clusters, range(k)).all(), f"Number the clusters from 0 to {k - 1}."
    together = expected[:, None] == expected
    for i, j in np.argwhere((clusters[:, None] == clusters) != together):
        where = "the same cluster" if together[i, j] else "different clusters"
        raise AssertionError(f"Points {i} and {j} should be in {where}.")
