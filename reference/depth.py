"""What depth does to a GNN: over-smoothing and its cures, over-squashing and rewiring."""

from itertools import combinations

import numpy as np

from course.arrays import Array


def dirichlet_energy(A: Array, H: Array) -> float:
    """The energy that GCN propagation drains: E(H) = trace(H^T (I - A_hat) H).

    It equals the sum of A[i, j] * ||H[i] / sqrt(d[i] + 1) - H[j] / sqrt(d[j] + 1)||^2 over the
    edges, each edge taken once, where d[i] is the sum of row i of A.

    Args:
        A: shape (n, n), integers or floats: the adjacency matrix, not A_hat. Undirected and
            without loops; it may have isolated nodes and positive weights.
        H: shape (n, f), integers or floats, one row for each node.

    Returns:
        One number.
    """
    scaled = H / np.sqrt(A.sum(axis=1, keepdims=True) + 1)
    i, j = np.nonzero(np.triu(A))
    return float(A[i, j] @ ((scaled[i] - scaled[j]) ** 2).sum(axis=1))


def stationary_law(A: Array) -> Array:
    """Where a random walker is found in the long run, once every node has a loop of weight 1.

    With A~ = A + I, the walker steps from j to i with probability A~[i, j] / (d[j] + 1), where
    d[j] is the sum of row j of A. An edge may be as weak as 1e-20, which defeats both simulation
    and eigensolvers. Use the closed form.

    Args:
        A: shape (n, n), integers or floats. Connected, undirected and without loops; it may
            have weights, which are positive.

    Returns:
        pi, shape (n,): the probabilities, adding up to 1, that one step leaves unchanged.
    """
    looped_degrees = A.sum(axis=1) + 1
    pi: Array = looped_degrees / looped_degrees.sum()
    return pi


def smoothing_rate(A_hat: Array) -> float:
    """The largest share of its energy that any H keeps in one step: max of E(A_hat H) / E(H).

    It is the largest square of an eigenvalue of A_hat, leaving out every eigenvalue that is 1.
    Count an eigenvalue as 1 when it is within 1e-9 of 1. In the matrices you are given, rounding
    errors in float64 are far below that, and every other eigenvalue is at most 1 - 1e-7.

    Args:
        A_hat: shape (n, n), the symmetric propagation matrix of a graph with at least one edge.
            The graph may be weighted, and may have several components and isolated nodes.

    Returns:
        One number, at least 0 and below 1.
    """
    eigenvalues = np.linalg.eigvalsh(A_hat)
    fading = eigenvalues[eigenvalues < 1 - 1e-9]
    return float((fading**2).max())


def residual_propagation(A_hat: Array, X: Array, keep: float, steps: int) -> Array:
    """Propagation in which every step keeps a share of the step before.

    Start from H = X. In each step, H becomes keep * H + (1 - keep) * A_hat H.

    Args:
        A_hat: shape (n, n), ready to use as it is. A_hat[i, j] is the weight of the edge
            from j to i. It need not be symmetric.
        X: shape (n, f), integers or floats, one row for each node.
        keep: from 0 to 1, both included.
        steps: how many steps to take. It may be 0.

    Returns:
        The last H, shape (n, f).
    """
    H = X.astype(float)
    for _ in range(steps):
        H = keep * H + (1 - keep) * (A_hat @ H)
    return H


def appnp(A_hat: Array, X: Array, alpha: float, steps: int) -> Array:
    """Propagation in which every step goes back to the input for a share.

    Start from H = X. In each step, H becomes alpha * X + (1 - alpha) * A_hat H.

    Args:
        A_hat: shape (n, n), ready to use as it is. A_hat[i, j] is the weight of the edge
            from j to i. It need not be symmetric.
        X: shape (n, f), integers or floats, one row for each node.
        alpha: from 0 to 1, both included.
        steps: how many steps to take. It may be 0.

    Returns:
        The last H, shape (n, f).
    """
    H = X.astype(float)
    for _ in range(steps):
        H = alpha * X + (1 - alpha) * (A_hat @ H)
    return H


def pagerank_matrix(A_hat: Array, alpha: float) -> Array:
    """The matrix Pi such that, for any X, H = Pi X solves H = alpha * X + (1 - alpha) * A_hat H.

    Args:
        A_hat: shape (n, n), ready to use as it is. A_hat[i, j] is the weight of the edge from j
            to i. It need not be symmetric. No eigenvalue is above 1 in absolute value.
        alpha: from 1e-6 to 1, both included. At the small end, on a graph with a weak edge,
            thousands of steps of APPNP do not come close, and float32 is too coarse.

    Returns:
        Pi, shape (n, n). Pi[i, j] is the weight of node j's input in node i's output.
    """
    identity = np.eye(len(A_hat))
    return np.linalg.solve(identity - (1 - alpha) * A_hat, alpha * identity)


def influence(A_hat: Array, X: Array, weights: list[Array], nudge: Array) -> Array:
    """How fast a GCN's output moves as its input moves: d/dt of gcn(X + t * nudge), at t = 0.

    The GCN starts from H = X. For each W in `weights`, the last one too, H becomes
    ReLU(A_hat H W). The slope of ReLU is 1 above 0, and 0 below. You are given only inputs at
    which the derivative exists, so the slope that you choose at exactly 0 does not matter.

    Args:
        A_hat: shape (n, n), ready to use as it is. A_hat[i, j] is the weight of the edge
            from j to i. It need not be symmetric.
        X: shape (n, f), floats, one row for each node.
        weights: one matrix of shape (f_in, f_out) for each layer. There is at least one.
        nudge: shape (n, f), floats: the direction in which X moves.

    Returns:
        The derivative, with the shape of the output: (n, f_out of the last layer).
    """
    H, change = X, nudge
    for W in weights:
        Z = A_hat @ H @ W
        H, change = np.maximum(Z, 0), (Z > 0) * (A_hat @ change @ W)
    return change


def effective_resistance(A: Array) -> Array:
    """The resistance between every two nodes, when edge {i, j} is a resistor of 1 / A[i, j] ohms.

    R[i, j] = G[i, i] + G[j, j] - 2 G[i, j], where G is the inverse of L + J / n. Here L = D - A,
    and J is the n by n matrix of ones.

    Args:
        A: shape (n, n), integers or floats. Connected, undirected and without loops; it may
            have weights, which are positive.

    Returns:
        R, shape (n, n): symmetric, with 0 on its diagonal.
    """
    L = np.diag(A.sum(axis=1)) - A
    G = np.linalg.inv(L + 1 / len(A))
    own = np.diag(G)
    R: Array = own[:, None] + own[None, :] - 2 * G
    return R


def best_new_edge(A: Array) -> tuple[int, int, float]:
    """The new edge of weight 1 that gives the graph the largest Fiedler value.

    The Fiedler value is the second smallest eigenvalue of L = D - A, counting repeats. A new edge
    joins two different nodes whose A[i, j] is exactly 0: a weight of 1e-12 is already an edge.
    Any new edge that comes within 1e-4 of the best value is right, with its ends in either order.

    Args:
        A: shape (n, n) with n <= 12, integers or floats. Undirected, without loops, and with
            room for a new edge. It may have positive weights, and need not be connected.

    Returns:
        (i, j, value): the edge's two ends, and the Fiedler value of the graph with that edge.
    """

    def fiedler_value_with(i: int, j: int) -> float:
        rewired = A.copy()
        rewired[i, j] = rewired[j, i] = 1
        return float(np.linalg.eigvalsh(np.diag(rewired.sum(axis=1)) - rewired)[1])

    missing = [(i, j) for i, j in combinations(range(len(A)), 2) if A[i, j] == 0]
    value, i, j = max((fiedler_value_with(i, j), i, j) for i, j in missing)
    return i, j, value
