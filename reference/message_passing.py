"""Message passing: as a matrix product, over an edge list, in general, and under renumbering."""

from collections.abc import Callable

import numpy as np

from course.arrays import Array

h_hand = [3, 5, 12, 8]


def simple_message_passing(H: Array, A: Array) -> Array:
    """One round: each node keeps its features, and adds those sent to it, times their weights.

    Row i of the result is H[i] plus the sum over all j of A[i, j] * H[j]. That is (A + I) H.

    Args:
        H: shape (n, d), integers or floats. Row i holds the features of node i.
        A: shape (n, n), integers or floats. A[i, j] is the weight of the edge from j to i,
            which is positive, or 0 if there is no edge. The graph may be directed and have
            isolated nodes. A loop, A[i, i], sends a message like any other edge.

    Returns:
        The new features, shape (n, d).
    """
    updated: Array = H + A @ H  # (A + I) H, without building I
    return updated


def to_edge_index(A: Array) -> tuple[Array, Array]:
    """The graph as a list of directed edges, one for each entry of A that is not 0.

    The edges may come in any order, as long as their weights come in the same one.

    Args:
        A: shape (n, n), integers or floats. A[i, j] is the weight of the edge from j to i,
            which is positive, or 0 if there is no edge. The graph may be directed, and may
            have loops, isolated nodes, or no edges at all (then m is 0).

    Returns:
        The pair (edge_index, weights).
        edge_index: shape (2, m), of an integer type. Edge k runs from the source
            edge_index[0, k] to the target edge_index[1, k].
        weights: shape (m,). weights[k] is the weight of edge k.
    """
    targets, sources = np.nonzero(A)
    return np.stack([sources, targets]), A[targets, sources]


def scatter_sum(messages: Array, edge_index: Array, n: int) -> Array:
    """For each node, the sum of the messages that arrive at it; 0 if none does.

    Args:
        messages: shape (m, d), integers or floats. Row k travels along edge k. m may be 0.
        edge_index: integers, shape (2, m): sources in row 0, targets in row 1. The edges come
            in any order. Loops and repeated edges deliver their messages like any others.
        n: the number of nodes. Some may have no edges.

    Returns:
        Shape (n, d). Row i is the sum of the messages whose target is i.
    """
    totals = np.zeros((n, messages.shape[1]))
    np.add.at(totals, edge_index[1], messages)
    return totals


def scatter_mean(messages: Array, edge_index: Array, n: int) -> Array:
    """For each node, the mean of the messages that arrive at it; 0 if none does.

    Args:
        messages, edge_index, n: as for scatter_sum, which you may call.

    Returns:
        Shape (n, d). Row i is the sum of the messages whose target is i, over their number.
    """
    arrivals = np.bincount(edge_index[1], minlength=n)
    means: Array = scatter_sum(messages, edge_index, n) / np.maximum(arrivals, 1)[:, None]
    return means


def scatter_max(messages: Array, edge_index: Array, n: int) -> Array:
    """For each node and feature, the largest value that arrives; 0 if no message does.

    Args:
        messages: shape (m, d), integers or floats, finite, of any size and sign. Row k travels
            along edge k. m may be 0.
        edge_index: integers, shape (2, m): sources in row 0, targets in row 1. The edges come
            in any order. Loops and repeated edges deliver their messages like any others.
        n: the number of nodes. Some may have no edges.

    Returns:
        Shape (n, d). Entry [i, c] is the largest messages[k, c] among edges k with target i.
    """
    targets = edge_index[1]
    largest = np.zeros((n, messages.shape[1]))
    largest[targets] = -np.inf  # loses to any message, and only where one is due
    np.maximum.at(largest, targets, messages)
    return largest


def mpnn_step(
    H: Array,
    edge_index: Array,
    E: Array,
    message: Callable[[Array, Array, Array], Array],
    aggregate: Callable[[Array, Array, int], Array],
    update: Callable[[Array, Array], Array],
) -> Array:
    """One step of a message passing neural network, made of the three functions given.

    Each of them works on all edges, or all nodes, at once. Use the edges as they are listed,
    adding none. Every node is updated, even one that receives no message.

    Args:
        H: floats, shape (n, d). Row i holds the features of node i. Some nodes may have no edges.
        edge_index: integers, shape (2, m) with m >= 1: sources in row 0, targets in row 1. The
            edges come in any order, and may include loops and repeats.
        E: floats, shape (m, c). Row k holds the features of edge k.
        message: message(H_target, H_source, E) returns the messages, shape (m, p). Row k of
            H_target holds the features of edge k's target, and row k of H_source its source's.
        aggregate: aggregate(messages, edge_index, n) combines the messages at their targets,
            and returns M, shape (n, p). It might be scatter_sum, or any other such function.
        update: update(H, M) returns the new features, shape (n, q).

    Returns:
        The new features, shape (n, q).
    """
    sources, targets = edge_index
    messages = message(H[targets], H[sources], E)
    return update(H, aggregate(messages, edge_index, len(H)))


def permute_graph(H: Array, A: Array, perm: Array) -> tuple[Array, Array]:
    """The same graph with its nodes renumbered: new node i is old node perm[i].

    Args:
        H: shape (n, d). Row i holds the features of old node i.
        A: shape (n, n). A[i, j] is the weight of the edge from old node j to old node i.
            The graph may be directed, and have weights, loops and isolated nodes.
        perm: integers, shape (n,). It holds each of 0, ..., n - 1 once.

    Returns:
        The pair (H_new, A_new), of shapes (n, d) and (n, n), in the new numbering.
    """
    return H[perm], A[np.ix_(perm, perm)]


def permute_edge_index(edge_index: Array, perm: Array) -> Array:
    """The same edges with their ends renumbered: new node i is old node perm[i].

    Keep the edges in their order, so that row k of any edge features still belongs to edge k.

    Args:
        edge_index: integers, shape (2, m) with m >= 1: sources in row 0, targets in row 1, in
            the old numbering. It may include loops and repeats, and leave some nodes out.
        perm: integers, shape (n,). It holds each of 0, ..., n - 1 once.

    Returns:
        Shape (2, m): sources and targets in the new numbering.
    """
    new_number = np.argsort(perm)  # the inverse permutation
    renumbered: Array = new_number[edge_index]
    return renumbered


def equivariance_gap(layer: Callable[[Array, Array], Array], H: Array, A: Array, P: Array) -> float:
    """How far a layer is from equivariant, on one graph and for one renumbering.

    It is the largest absolute value among the entries of layer(P H, P A P^T) - P layer(H, A).

    Args:
        layer: layer(H, A) returns an array of shape (n, q), and changes neither input.
        H: floats, shape (n, d). Row i holds the features of node i.
        A: floats, shape (n, n). A[i, j] is the weight of the edge from j to i. The graph may
            be directed.
        P: floats, shape (n, n), a permutation matrix.

    Returns:
        One number, which is 0 up to rounding if the layer is equivariant.
    """
    renumbered_first = layer(P @ H, P @ A @ P.T)
    renumbered_last = P @ layer(H, A)
    return float(np.abs(renumbered_first - renumbered_last).max())
