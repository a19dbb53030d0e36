"""From nodes to graphs: batches, readouts, a graph classifier, and DiffPool."""

import numpy as np

from course.arrays import Array


def batch_graphs(features: list[Array], edge_indices: list[Array]) -> tuple[Array, Array, Array]:
    """Join graphs into one, whose nodes are those of graph 0, then those of graph 1, and so on.

    Args:
        features: for each graph, an array of shape (n, f) with a row for each of its n >= 1
            nodes. There is at least one graph, and f is the same for all.
        edge_indices: for each graph, integers of shape (2, m): sources, then targets, numbered
            from 0 within that graph. Edges may be directed, any node may be isolated, and m
            may be 0.

    Returns:
        The triple (X, edge_index, batch), for N nodes and M edges in all.
        X: shape (N, f), the features.
        edge_index: of an integer type, shape (2, M). It has the edges in the order given,
            graph after graph, with the nodes' new numbers.
        batch: of an integer type, shape (N,). batch[i] is the graph that node i came from.
    """
    sizes = np.array([len(X) for X in features])
    starts = np.cumsum(sizes) - sizes
    shifted = [edges + start for edges, start in zip(edge_indices, starts, strict=True)]
    return np.vstack(features), np.hstack(shifted), np.repeat(np.arange(len(sizes)), sizes)


def readout(H: Array, batch: Array, num_graphs: int, pool: str) -> Array:
    """One vector for each graph: the sum, mean or maximum of its nodes' rows, column by column.

    Args:
        H: shape (N, f), integers or floats of either sign, one row for each node. N >= 1.
        batch: integers, shape (N,), in any order. Node i belongs to graph batch[i].
        num_graphs: the number of graphs, which are numbered from 0. Some may have no nodes.
        pool: "sum", "mean" or "max".

    Returns:
        Shape (num_graphs, f). The row of a graph with no nodes is 0, whatever `pool` is.
    """
    sizes = np.bincount(batch, minlength=num_graphs)
    pooled = np.zeros((num_graphs, H.shape[1]))
    if pool == "max":
        pooled[sizes > 0] = -np.inf
        np.maximum.at(pooled, batch, H)
    else:
        np.add.at(pooled, batch, H)
    if pool == "mean":
        pooled /= np.maximum(sizes, 1)[:, None]
    return pooled


def padded_readout(H: Array, mask: Array, pool: str) -> Array:
    """The readout of a padded batch: the sum, mean or maximum over each graph's real nodes.

    Args:
        H: shape (num_graphs, slots, f), integers or floats of either sign. A slot that is
            padding may hold any finite numbers, and they must not affect the result.
        mask: booleans, shape (num_graphs, slots): True for a real node, False for padding.
            Every graph has at least one real node, and padding may be in any slot.
        pool: "sum", "mean" or "max", each taken column by column.

    Returns:
        Shape (num_graphs, f).
    """
    real = mask[:, :, None]
    if pool == "max":
        largest: Array = np.where(real, H, -np.inf).max(axis=1)
        return largest
    total: Array = np.where(real, H, 0).sum(axis=1)
    return total / real.sum(axis=1) if pool == "mean" else total


def classifier_shapes(
    input_dim: int, hidden_dims: list[int], classifier_dims: list[int], num_classes: int
) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """The shape (f_in, f_out) of every weight matrix of a graph classifier. Biases are left out.

    Args:
        input_dim: the number of features that a node starts with.
        hidden_dims: the width that each GCN layer gives, in order. There is at least one.
        classifier_dims: the width that each hidden layer of the head gives, in order. It may be
            empty. The head's output layer follows these.
        num_classes: the width that the output layer gives.

    Returns:
        The pair (gcn_shapes, head_shapes): two lists of pairs (f_in, f_out), first layer first.
    """
    widths = [input_dim, *hidden_dims, *classifier_dims, num_classes]
    shapes = [(widths[k], widths[k + 1]) for k in range(len(widths) - 1)]
    return shapes[: len(hidden_dims)], shapes[len(hidden_dims) :]


def classify_graphs(
    A_hat: Array,
    X: Array,
    batch: Array,
    gcn_weights: list[Array],
    head: list[tuple[Array, Array]],
    pool: str,
) -> Array:
    """The logits of each graph of a batch. Start from H = X, and then:

      1. For each W of `gcn_weights`, the last one too, H becomes ReLU(A_hat H W).
      2. H becomes its readout by `pool`, with one row for each graph.
      3. For each (W, b) of `head` but the last, H becomes ReLU(H W + b).
      4. For the last (W, b), H becomes H W + b, with no ReLU and no softmax.

    Args:
        A_hat: shape (N, N), ready to use as it is. A_hat[i, j] is the weight of the edge from
            j to i, and is 0 between graphs. It need not be symmetric.
        X: shape (N, input_dim), integers or floats.
        batch: integers, shape (N,), in any order. Node i belongs to graph batch[i]. The graphs
            are numbered from 0, and here each has at least one node.
        gcn_weights: at least one matrix, each of shape (f_in, f_out).
        head: at least one pair (W, b), of shapes (f_in, f_out) and (f_out,).
        pool: "sum", "mean" or "max".

    Returns:
        The logits, shape (num_graphs, num_classes).
    """
    H = X
    for W in gcn_weights:
        H = np.maximum(A_hat @ H @ W, 0)
    H = readout(H, batch, int(batch.max()) + 1, pool)
    for W, b in head[:-1]:
        H = np.maximum(H @ W + b, 0)
    W, b = head[-1]
    logits: Array = H @ W + b
    return logits


def count_features(edge_index: Array, batch: Array) -> Array:
    """The number of nodes and the number of edges of each graph of a batch.

    Args:
        edge_index: integers, shape (2, M), in any order. The graphs are undirected and without
            loops, and each edge is listed once in each direction. No edge joins two graphs.
            Any node may be isolated, and M may be 0.
        batch: integers, shape (N,), in any order. Node i belongs to graph batch[i]. The graphs
            are numbered from 0, and each has at least one node.

    Returns:
        Shape (num_graphs, 2). Row g is (nodes, edges) of graph g; a triangle gives (3, 3).
    """
    nodes = np.bincount(batch)
    directions = np.bincount(batch[edge_index[0]], minlength=len(nodes))
    return np.column_stack([nodes, directions // 2])


def soft_assignment(A_hat: Array, H: Array, W_pool: Array) -> Array:
    """How each node is shared among k clusters: S = softmax(A_hat H W_pool), row by row.

    There is no ReLU. The logits are finite, but may be as large as 1e6 or as small as -1e6, and
    one row may be far from another.

    Args:
        A_hat: shape (n, n), ready to use as it is. A_hat[i, j] is the weight of the edge from
            j to i. It need not be symmetric.
        H: shape (n, f), integers or floats, one row for each node.
        W_pool: shape (f, k).

    Returns:
        S, shape (n, k). Each row adds up to 1.
    """
    logits = A_hat @ H @ W_pool
    shares = np.exp(logits - logits.max(axis=1, keepdims=True))
    S: Array = shares / shares.sum(axis=1, keepdims=True)
    return S


def diffpool(A: Array, A_hat: Array, H: Array, W_embed: Array, S: Array) -> tuple[Array, Array]:
    """The graph of clusters: A' = S^T A S and H' = S^T Z, where Z = ReLU(A_hat H W_embed).

    Args:
        A: shape (n, n), integers or floats. A[i, j] is the weight of the edge from j to i.
            It may be directed, and may have weights, loops and isolated nodes.
        A_hat: shape (n, n), its propagation matrix, ready to use as it is.
        H: shape (n, f), integers or floats, one row for each node.
        W_embed: shape (f, f_out).
        S: shape (n, k), the assignment: no entry is negative, and each row adds up to 1.
            A cluster may be empty.

    Returns:
        The pair (A', H'), of shapes (k, k) and (k, f_out). A' keeps its diagonal.
    """
    Z = np.maximum(A_hat @ H @ W_embed, 0)
    return S.T @ A @ S, S.T @ Z


def link_loss(A: Array, S: Array) -> float:
    """The Frobenius norm of A - S S^T: the square root of the sum of its squared entries.

    All n * n entries count, the diagonal too, and the result is not divided by anything.

    Args:
        A: shape (n, n), integers or floats, to be used as it is. It may be directed, and may
            have weights, loops and isolated nodes.
        S: shape (n, k), integers or floats. No entry is negative, and each row adds up to 1.

    Returns:
        One number.
    """
    return float(np.sqrt(((A - S @ S.T) ** 2).sum()))


def entropy_loss(S: Array) -> float:
    """The mean over the nodes i of the entropy -(sum over c of S[i, c] * ln S[i, c]).

    The logarithm is the natural one, and 0 * ln 0 counts as 0.

    Args:
        S: shape (n, k), integers or floats. No entry is negative, and each row adds up to 1.
            Entries may be exactly 0.

    Returns:
        One number, from 0 to ln k.
    """
    shares = S[S > 0]
    return float(-(shares * np.log(shares)).sum() / len(S))
