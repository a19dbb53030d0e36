"""Graphs for the assignment on depth, and judging a choice of edge, where ties are free."""

import numpy as np

from course import graphs
from course.arrays import Array
from gnnlab.kit import as_array


def dumbbell(left: int = 5, right: int = 5, bridge: float = 1.0) -> Array:
    """Two cliques, with an edge from the last node of one to the first node of the other."""
    A = graphs.disjoint(graphs.clique(left), graphs.clique(right))
    A[left - 1, left] = A[left, left - 1] = bridge
    return A


def with_edge(A: Array, i: int, j: int, weight: float = 1.0) -> Array:
    """A copy of the undirected graph in which i and j are joined."""
    joined = A.astype(float)
    joined[i, j] = joined[j, i] = weight
    return joined


def two_sides(left: int, right: int) -> Array:
    """The complete bipartite graph."""
    side = np.arange(left + right) < left
    return np.not_equal.outer(side, side).astype(float)


def a_hat(A: Array) -> Array:
    """The GCN's propagation matrix of an undirected graph, from SciPy."""
    from scipy.sparse.csgraph import laplacian

    # SciPy ignores loops. In two copies of the graph, joined crosswise, a loop is a plain edge.
    n = len(A)
    doubled = np.kron(graphs.path(2), A + np.eye(n))
    A_hat: Array = 0.0 - np.asarray(laplacian(doubled, normed=True))[:n, n:]
    return A_hat


def assert_best_edge(found: object, A: Array, best: float) -> None:
    """`found` is (i, j, value) for a new edge that brings the Fiedler value to `best`."""
    from scipy.sparse.csgraph import laplacian

    *ends, claimed = as_array(found, (3,), "The result, (i, j, value),").astype(float)
    assert all(end.is_integer() and 0 <= end < len(A) for end in ends), (
        f"The first two values should be nodes: whole numbers from 0 to {len(A) - 1}."
    )
    i, j = map(int, ends)
    assert i != j, f"Both ends are node {i}. A new edge joins two different nodes."
    assert A[i, j] == 0, f"Nodes {i} and {j} are already joined, with the weight {A[i, j]:g}."
    value = np.linalg.eigvalsh(np.asarray(laplacian(with_edge(A, i, j))))[1]
    assert value > best - 1.01e-4, (
        f"Joining {i} and {j} gives the Fiedler value {value:.6g}. Another edge gives {best:.6g}."
    )
    assert abs(claimed - value) < 2e-4 * max(1, value), (
        f"Joining {i} and {j} is a best choice, but it gives {value:.6g}, not {claimed:.6g}."
    )
