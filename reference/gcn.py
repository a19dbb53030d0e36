"""The graph convolutional network: its propagation matrix, one layer, and a batched stack."""

from collections.abc import Callable

import numpy as np

from course.arrays import Array


def gcn_propagation_matrix(A: Array) -> Array:
    """The propagation matrix A_hat = D~^(-1/2) A~ D~^(-1/2), where A~ = A + I.

    D~ is diagonal, and D~[i, i] is the sum of row i of A~.

    Args:
        A: shape (n, n), integers or floats. Undirected and without loops; it may have
            weights, which are positive, and isolated nodes.

    Returns:
        A_hat alone, shape (n, n).
    """
    looped = A + np.eye(len(A))
    scale = looped.sum(axis=1) ** -0.5  # the loop makes every degree at least 1
    A_hat: Array = scale[:, None] * looped * scale[None, :]
    return A_hat


def propagation_limit(A: Array, H: Array) -> Array:
    """What the features tend to when multiplied by A_hat over and over: the limit of A_hat^k H.

    A_hat is the propagation matrix of A, as in q1. Its second largest eigenvalue may be as
    large as 0.9999, so a few thousand steps need not come close. Use the closed form.

    Args:
        A: shape (n, n), integers or floats: the adjacency matrix, not A_hat. Connected,
            undirected and without loops; it may have weights, which are positive.
        H: shape (n, f), integers or floats, one row for each node.

    Returns:
        The limit, shape (n, f).
    """
    u = np.sqrt(A.sum(axis=1) + 1)
    u /= np.linalg.norm(u)
    return np.outer(u, u @ H)


def gcn_layer(A_hat: Array, H: Array, W: Array, b: Array) -> Array:
    """One GCN layer, ReLU(A_hat H W + b), where ReLU(z) = max(z, 0) entry by entry.

    Args:
        A_hat: shape (n, n), ready to use as it is. A_hat[i, j] is the weight of the edge
            from j to i. It need not be symmetric.
        H: shape (n, f_in), integers or floats, one row for each node.
        W: shape (f_in, f_out).
        b: shape (f_out,), added to every row.

    Returns:
        The new features, shape (n, f_out).
    """
    new: Array = np.maximum(A_hat @ H @ W + b, 0)
    return new


def gcn_message(h_i: Array, h_j: Array, a_ij: float, d_i: float, d_j: float, W: Array) -> Array:
    """What node j sends to its neighbour i. You need not use every argument.

    Only the pair is graded: on an undirected graph without loops, `gcn_message`, a sum and
    `gcn_update` must together give ReLU(A_hat H W + b). Share the work as you like.

    Args:
        h_i, h_j: floats, shape (f_in,), the features of the receiver i and the sender j.
        a_ij: A[i, j], the weight of the edge from j to i, which is positive. i is never j.
        d_i, d_j: their degrees in A, which are its row sums. No loop is counted.
        W: shape (f_in, f_out).

    Returns:
        A vector, of the same length for every edge.
    """
    message: Array = a_ij / np.sqrt((d_i + 1) * (d_j + 1)) * (h_j @ W)
    return message


def gcn_update(h_i: Array, m_i: Array, d_i: float, W: Array, b: Array) -> Array:
    """The new features of node i: row i of ReLU(A_hat H W + b).

    Args:
        h_i: floats, shape (f_in,), the node's own features.
        m_i: the sum of the messages that it received. For an isolated node, a vector of
            zeros as long as your messages.
        d_i: its degree in A, with no loop counted: 0 for an isolated node.
        W: shape (f_in, f_out).
        b: shape (f_out,).

    Returns:
        A vector, shape (f_out,).
    """
    new: Array = np.maximum(m_i + h_i @ W / (d_i + 1) + b, 0)
    return new


def softmax(Z: Array) -> Array:
    """Each row of logits as probabilities: P[i, c] = exp(Z[i, c]) / sum over k of exp(Z[i, k]).

    Write it with NumPy, and with nothing from `scipy.special`.

    Args:
        Z: shape (n, classes), integers or floats. They are finite, but may be as large as
            1e6 or as small as -1e6, and one row may be far from another.

    Returns:
        P, shape (n, classes). Each row adds up to 1.
    """
    powers = np.exp(Z - Z.max(axis=1, keepdims=True))
    P: Array = powers / powers.sum(axis=1, keepdims=True)
    return P


def two_layer_gcn(A_hat: Array, X: Array, W0: Array, W1: Array) -> Array:
    """Class probabilities for every node: softmax(A_hat ReLU(A_hat X W0) W1), with no biases.

    Args:
        A_hat: shape (n, n), ready to use as it is. A_hat[i, j] is the weight of the edge
            from j to i. It need not be symmetric.
        X: shape (n, f_in), integers or floats, one row for each node.
        W0: shape (f_in, hidden).
        W1: shape (hidden, classes).

    Returns:
        P, shape (n, classes). Each row adds up to 1.
    """
    hidden = np.maximum(A_hat @ X @ W0, 0)
    return softmax(A_hat @ hidden @ W1)


def batched_propagation(A: Array, add_self_loops: bool) -> Array:
    """The propagation matrix of each graph in a batch, with or without self-loops.

    For one graph, let M be A + I if `add_self_loops`, and A if not. Let d[i] be the sum of
    row i of M. Entry [i, j] of the result is M[i, j] * s[i] * s[j], where s[i] = 1/sqrt(d[i])
    and 1/sqrt(0) counts as 0.

    Args:
        A: shape (batch, n, n), integers or floats. A[g, i, j] is the weight of the edge from
            j to i in graph g. The graphs have no loops. They may be directed, and may have
            isolated nodes and positive weights, as small as 1e-15.
        add_self_loops: whether every node, isolated or not, gets a loop of weight 1.

    Returns:
        A_hat, shape (batch, n, n).
    """
    M = A + np.eye(A.shape[-1]) if add_self_loops else A
    degrees = M.sum(axis=-1)
    scale = np.zeros(degrees.shape)
    scale[degrees > 0] = degrees[degrees > 0] ** -0.5
    A_hat: Array = scale[:, :, None] * M * scale[:, None, :]
    return A_hat


def init_weights(
    input_dim: int, hidden_dims: list[int], num_classes: int | None, rng: np.random.Generator
) -> tuple[list[Array], Array | None]:
    """Random starting weights for a stack of GCN layers, and for its head if it has one.

    Every matrix has shape (f_in, f_out): the width that it takes, then the width that it gives.
    Its entries are independent and uniform between -a and a, where a = sqrt(6 / (f_in + f_out)).

    Args:
        input_dim: the number of features that a node starts with.
        hidden_dims: the width that each GCN layer gives, in order. There is at least one.
        num_classes: the width that the head gives, or None for no head.
        rng: the only source of randomness. Draw from it in any order.

    Returns:
        The pair (weights, head). `weights` is a list with one matrix for each GCN layer.
        `head` is the matrix that follows the last of them, or None if `num_classes` is None.
    """

    def glorot(f_in: int, f_out: int) -> Array:
        limit = np.sqrt(6 / (f_in + f_out))
        return rng.uniform(-limit, limit, (f_in, f_out))

    widths = [input_dim, *hidden_dims]
    weights = [glorot(widths[k], widths[k + 1]) for k in range(len(hidden_dims))]
    head = None if num_classes is None else glorot(widths[-1], num_classes)
    return weights, head


def gcn_stack(
    A_hat: Array,
    X: Array,
    weights: list[Array],
    head: Array | None,
    activation: Callable[[Array], Array],
    dropout: float,
    masks: list[Array] | None,
) -> Array:
    """Run a stack of GCN layers, without biases, on each graph of a batch.

    Start from H = X. Every layer k, the last one too, does two things in this order:
      1. H becomes activation(A_hat H weights[k]).
      2. If there are masks, H becomes 0 where masks[k] is False, and H / (1 - dropout) elsewhere.
    Then, if there is a head, H becomes H head: no propagation, activation, dropout or softmax.

    Args:
        A_hat: shape (batch, n, n), ready to use as it is. A_hat[g, i, j] is the weight of the
            edge from j to i in graph g. It need not be symmetric.
        X: shape (batch, n, input_dim), integers or floats.
        weights: one matrix of shape (f_in, f_out) for each layer. There is at least one.
        head: shape (f_out of the last layer, num_classes), or None.
        activation: a function that acts entry by entry on an array of any shape.
        dropout: the rate at which the masks drop entries, at least 0 and below 1.
        masks: in training, one boolean array of shape (batch, n, f_out) for each layer, True
            where an entry is kept. In evaluation it is None, and `dropout` has no effect.

    Returns:
        The last H: shape (batch, n, num_classes), or (batch, n, f_out) without a head.
    """
    H = X
    for k, W in enumerate(weights):
        H = activation(A_hat @ H @ W)
        if masks is not None:
            H = H * masks[k] / (1 - dropout)
    return H if head is None else H @ head
