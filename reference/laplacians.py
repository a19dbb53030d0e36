"""Graphs as matrices: adjacency, degrees, both Laplacians, and what their spectra say."""

import numpy as np

from course.arrays import Array

D_hand = [
    [2, 0, 0, 0],
    [0, 3, 0, 0],
    [0, 0, 2, 0],
    [0, 0, 0, 1],
]
L_hand = [
    [2, -1, -1, 0],
    [-1, 3, -1, -1],
    [-1, -1, 2, 0],
    [0, -1, 0, 1],
]
L_sym_hand = [
    [1, -1 / 6**0.5, -1 / 2, 0],
    [-1 / 6**0.5, 1, -1 / 6**0.5, -1 / 3**0.5],
    [-1 / 2, -1 / 6**0.5, 1, 0],
    [0, -1 / 3**0.5, 0, 1],
]


def adjacency_from_edges(edges: Array, n: int) -> Array:
    """The adjacency matrix of an undirected, unweighted graph.

    Args:
        edges: integers, shape (m, 2). Each row holds the two ends of one edge, in either order.
            An edge may be listed more than once, and m may be 0. No edge joins a node to itself.
        n: the number of nodes. They are numbered from 0, and some may have no edges.

    Returns:
        A, shape (n, n): A[i, j] is 1 if i and j are joined, and 0 if not.
    """
    A = np.zeros((n, n))
    one_end, other_end = edges.T
    A[one_end, other_end] = A[other_end, one_end] = 1
    return A


def laplacian(A: Array) -> Array:
    """The Laplacian L = D - A, where D is diagonal and D[i, i] is the sum of row i of A.

    Args:
        A: shape (n, n), integers or floats. Undirected and without loops; it may have
            weights, which are positive, and isolated nodes.

    Returns:
        L, shape (n, n).
    """
    degrees = A.sum(axis=1)
    L: Array = np.diag(degrees) - A
    return L


def normalized_laplacian(A: Array) -> Array:
    """The symmetric normalised Laplacian L_sym = I - D^(-1/2) A D^(-1/2).

    For an isolated node 1/sqrt(0) counts as 0, so its row of L_sym is its row of I.

    Args:
        A: shape (n, n), integers or floats. Undirected and without loops; it may have
            isolated nodes, and positive weights, which may be as small as 1e-18.

    Returns:
        L_sym, shape (n, n).
    """
    degrees = A.sum(axis=1)
    scale = np.zeros(len(A))
    scale[degrees > 0] = degrees[degrees > 0] ** -0.5
    L_sym: Array = np.eye(len(A)) - scale[:, None] * A * scale[None, :]
    return L_sym


def quadratic_form(A: Array, x: Array) -> float:
    """How much a signal varies along the edges: x^T L x, where L = D - A.

    It equals the sum of A[i, j] * (x[i] - x[j])**2 over the edges, each edge taken once.

    Args:
        A: shape (n, n), integers or floats. Undirected and without loops; it may have
            weights and isolated nodes.
        x: shape (n,), one number for each node.

    Returns:
        One number.
    """
    differences = x[:, None] - x[None, :]
    return float((A * differences**2).sum() / 2)


def count_components(L: Array) -> int:
    """The number of connected components, read from the spectrum of the Laplacian.

    Count an eigenvalue as zero when its absolute value is below 1e-8. In the graphs you are
    given, rounding errors are far below that and every other eigenvalue is above 1e-6.

    Args:
        L: shape (n, n), the Laplacian D - A of an undirected graph, perhaps weighted.
            An isolated node is a component of its own.

    Returns:
        A whole number from 1 to n.
    """
    eigenvalues = np.linalg.eigvalsh(L)
    return int(np.count_nonzero(np.abs(eigenvalues) < 1e-8))


def smoothest_signal(L: Array) -> Array:
    """The signal x that makes x^T L x least, among those of length 1 that sum to 0.

    It is an eigenvector of L for the second smallest eigenvalue. Either sign is right, and
    if that eigenvalue is repeated, so is any unit vector of its eigenspace.

    Args:
        L: shape (n, n) with n >= 2, the Laplacian D - A of a connected undirected graph,
            perhaps weighted.

    Returns:
        x, shape (n,), real and not rounded.
    """
    _, eigenvectors = np.linalg.eigh(L)  # in columns, by ascending eigenvalue
    return eigenvectors[:, 1]
