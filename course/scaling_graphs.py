"""Random graphs of any size, as edge lists. Drawn with NumPy, so every device gets the same."""

import numpy as np

from course.arrays import Array


def random_edges(rng: np.random.Generator, n: int, m: int, hub: int = 0) -> Array:
    """Directed, with repeats but no loops. `hub` of them arrive at one node.

    The first and the last node have no edges, and node 1 only sends.
    """
    targets = rng.integers(2, n - 1, m)
    targets[rng.choice(m, hub, replace=False)] = n // 2
    sources = rng.integers(1, n - 2, m)
    sources += sources >= targets
    return np.stack([sources, targets])


def untidy_edges(rng: np.random.Generator, n: int, m: int, hub: int = 0) -> Array:
    """Likewise, but sure to have a loop and a repeat."""
    edges = random_edges(rng, n, m, hub)
    edges[0, 0] = edges[1, 0]
    edges[:, -1] = edges[:, 1]
    return edges


def compressed(edges: Array, n: int) -> tuple[Array, Array]:
    """`indptr` and `indices` without repeats, in the order that every sparse library accepts."""
    keys = np.sort(edges[1] * n + edges[0])
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return np.searchsorted(keys, np.arange(n + 1) * n), keys % n


def both_ways(edges: Array) -> Array:
    return np.hstack([edges, edges[::-1]])
