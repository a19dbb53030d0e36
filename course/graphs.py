"""Graphs to try things on, as adjacency matrices. A[i, j] weighs the edge from j to i."""

import numpy as np

from course.arrays import Array


def _drawn(picture: str) -> Array:
    return np.array([[float(digit) for digit in row] for row in picture.split()])


def kite() -> Array:
    """The running example: the triangle 0, 1, 2, with node 3 hanging from node 1."""
    return _drawn("0110 1011 1100 0100")


def two_rings() -> Array:
    """Eight nodes: a six-cycle, node 2 joined to three of its nodes, and the leaf 7."""
    return _drawn("01110000 10101000 11001000 10000100 01100010 00010010 00001101 00000010")


def path(n: int) -> Array:
    return np.eye(n, k=1) + np.eye(n, k=-1)


def cycle(n: int) -> Array:
    """Needs n >= 3."""
    return path(n) + np.eye(n, k=n - 1) + np.eye(n, k=1 - n)


def clique(n: int) -> Array:
    return 1 - np.eye(n)


def star(leaves: int) -> Array:
    """Node 0 is the hub."""
    A = np.zeros((leaves + 1, leaves + 1))
    A[0, 1:] = A[1:, 0] = 1
    return A


def isolated(n: int = 1) -> Array:
    return np.zeros((n, n))


def disjoint(*graphs: Array) -> Array:
    """The graphs side by side, numbered in the order given."""
    return np.block(
        [
            [one if i == j else np.zeros((len(one), len(other))) for j, other in enumerate(graphs)]
            for i, one in enumerate(graphs)
        ]
    )


def ladder() -> list[Array]:
    """Connected, unweighted, undirected graphs, smallest first: a failure shows the simplest."""
    return [path(2), path(3), kite(), two_rings()]


def weighted_ladder() -> list[Array]:
    """Connected undirected graphs with weights, some of them fractions below 1."""
    return [3 * path(2), _drawn("010 104 040") / 2, _drawn("0120 1013 2100 0300") / 8]


def isolated_ladder() -> list[Array]:
    """Undirected graphs that have a node with no edges."""
    return [disjoint(path(2), isolated()), _drawn("01010 10011 00000 11000 01000"), isolated(2)]


def directed_ladder() -> list[Array]:
    """Directed graphs, from the single edge 0 -> 1 up. The last has weights."""
    return [_drawn("00 10"), _drawn("000 100 110"), _drawn("0010 2000 1300 0100")]


def features(*shape: int) -> Array:
    """Small whole numbers of both signs, as floats: the same every time, and easy to add up."""
    count = int(np.prod(shape))
    steps = np.arange(count) + sum(shape)
    return ((steps * steps * 5 + steps * 3) % 11 - 4.0).reshape(shape)


def random_graph(
    rng: np.random.Generator,
    n: int,
    *,
    density: float = 0.3,
    directed: bool = False,
    weighted: bool = False,
    lone_nodes: int = 0,
) -> Array:
    """A graph without loops, connected but for `lone_nodes` nodes that have no edges.

    It is irregular when it has three connected nodes or more, and not symmetric when `directed`.
    """
    core = n - lone_nodes
    A = np.triu(rng.random((n, n)) < density, 1).astype(float)
    later = np.arange(1, core)
    A[rng.integers(later), later] = 1
    # Leaving the last connected node as a leaf makes the degrees differ.
    A[:, core - 1 :] = 0
    if core > 1:
        A[rng.integers(core - 1), core - 1] = 1
    back = A.T.copy()
    if directed:
        back *= rng.random((n, n)) < 0.5
        back[core - 1] = 0
    A += back
    if weighted:
        weights = rng.uniform(0.1, 2.5, (n, n))
        A *= weights if directed else (weights + weights.T) / 2
    order = rng.permutation(n)
    return A[np.ix_(order, order)]
