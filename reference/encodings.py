"""Structural and positional encodings: random walks, cliques, and Laplacian eigenvectors."""

from collections.abc import Callable

import numpy as np

from course.arrays import Array

hexagon_hand = [0, 1 / 2, 0, 3 / 8]
triangle_hand = [0, 1 / 2, 1 / 4, 3 / 8]
leaf_hand = [0, 1 / 3, 0, 2 / 9]


def transition_matrix(A: Array) -> Array:
    """The random walk's matrix P = D^(-1) A, where D[i, i] is the sum of row i of A.

    P[i, j] is the probability that a walker at i steps to j. No loops are added, and the row
    of an isolated node is all 0.

    Args:
        A: shape (n, n), integers or floats. Undirected and without loops; it may have
            isolated nodes, and positive weights of any size, however small.

    Returns:
        P, shape (n, n).
    """
    degrees = A.sum(axis=1, keepdims=True)
    P: Array = A / np.where(degrees > 0, degrees, 1)
    return P


def rwse(A: Array, steps: int) -> Array:
    """The random-walk structural encoding: each node's return probabilities, from step 1.

    Entry [i, t - 1] is entry [i, i] of the matrix power P^t, for t = 1, ..., steps, where
    P is `transition_matrix(A)`. So an isolated node gets a row of 0.

    Args:
        A: shape (n, n), integers or floats. Undirected and without loops; it may have
            isolated nodes, and positive weights of any size, however small.
        steps: at least 1. It may be more than n.

    Returns:
        The encoding, shape (n, steps).
    """
    P = transition_matrix(A)
    encoding = np.zeros((len(A), steps))
    power = np.eye(len(A))
    for column in range(steps):
        power = power @ P
        encoding[:, column] = power.diagonal()
    return encoding


def same_rows(X: Array, Y: Array) -> bool:
    """Whether some reordering of the rows of X gives Y: the same rows, each equally often.

    Two numbers count as equal when they differ by less than 1e-6. In the checks, any two
    entries differ by less than 1e-12 or by more than 1e-3.

    Args:
        X: shape (n, d), floats, with n and d at least 1.
        Y: shape (m, d), floats, with m at least 1. If m is not n, the answer is False.

    Returns:
        True or False.
    """
    if len(X) != len(Y):
        return False

    def copies(row: Array, rows: Array) -> int:
        return int((np.abs(rows - row) < 1e-6).all(axis=1).sum())

    return all(copies(row, X) == copies(row, Y) for row in X)


def four_cliques(A: Array) -> Array:
    """For each node, the number of 4-cliques that it belongs to.

    A 4-clique is a set of four nodes in which all six pairs are joined. It counts once for
    each of its nodes, also when it lies inside a larger clique.

    Args:
        A: shape (n, n) with n at most 16. Its entries are 0 and 1, as integers or floats.
            Undirected and without loops; it may have isolated nodes.

    Returns:
        Whole numbers, shape (n,).
    """
    counts = np.zeros(len(A), dtype=int)
    for node, row in enumerate(A):
        neighbours = np.flatnonzero(row)
        among = A[np.ix_(neighbours, neighbours)]
        # Each triangle of neighbours is six closed walks: three starts, two directions.
        counts[node] = np.trace(among @ among @ among) // 6
    return counts


def laplacian_pe(A: Array, k: int) -> Array:
    """The Laplacian positional encoding: eigenvectors 1 to k of L_sym, as columns.

    L_sym = I - D^(-1/2) A D^(-1/2), where 1/sqrt(0) counts as 0, so an isolated node keeps its
    1 on the diagonal. Number the eigenvalues 0, ..., n - 1 in ascending order, with repeats.
    Column j is an eigenvector for eigenvalue number j + 1: exactly one is skipped, even if the
    graph is not connected. These columns have length 1 and are orthogonal to each other. Any
    signs are right, and so is any such choice within the eigenspace of a repeated eigenvalue.
    If k > n - 1 the eigenvectors run out, and the remaining columns are all 0.

    Args:
        A: shape (n, n) with n >= 2, integers or floats. Undirected and without loops; it may
            have positive weights, several components and isolated nodes.
        k: the number of columns, at least 1.

    Returns:
        U, shape (n, k), real. Row i is the position of node i.
    """
    degrees = A.sum(axis=1)
    scale = np.where(degrees > 0, degrees, np.inf) ** -0.5
    _, eigenvectors = np.linalg.eigh(np.eye(len(A)) - np.outer(scale, scale) * A)
    kept = eigenvectors[:, 1 : k + 1]
    return np.pad(kept, [(0, 0), (0, k - kept.shape[1])])


def flip_signs(U: Array, rng: np.random.Generator) -> Array:
    """A copy of U in which each column is negated with probability 1/2, independently.

    Args:
        U: shape (n, k), floats. Any matrix: k may be more than n.
        rng: the only source of randomness. Draw from it in any way you like.

    Returns:
        Shape (n, k). Column j is U[:, j] or -U[:, j].
    """
    signs = rng.choice([-1.0, 1.0], size=U.shape[1])
    flipped: Array = U * signs
    return flipped


def sign_net(U: Array, phi: Callable[[Array], Array]) -> Array:
    """Features that ignore the signs of U's columns: phi(u) + phi(-u) for each column u.

    Args:
        U: shape (n, k), floats, with k at least 1.
        phi: takes one whole column, shape (n,), and returns shape (n, h). It may mix the
            nodes, and it does not change its input.

    Returns:
        The k results side by side, shape (n, k * h). That of U[:, j] fills the columns from
        j * h up to, but not including, (j + 1) * h.
    """
    return np.hstack([phi(u) + phi(-u) for u in U.T])


def eigenspace_projectors(eigenvalues: Array, U: Array) -> Array:
    """For each distinct eigenvalue, V V^T, where V holds the columns of U that belong to it.

    Two eigenvalues count as equal when they differ by less than 1e-6. In the checks, any two
    differ by less than 1e-12 or by more than 1e-3.

    Args:
        eigenvalues: shape (k,), ascending, with k at least 1.
        U: shape (n, k), with orthonormal columns. U[:, j] belongs to eigenvalues[j].

    Returns:
        Shape (m, n, n), where m is the number of distinct eigenvalues, the smallest first.
    """
    starts = np.flatnonzero(np.diff(eigenvalues) >= 1e-6) + 1
    return np.stack([V @ V.T for V in np.split(U, starts, axis=1)])
