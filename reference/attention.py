"""Attention on graphs: along the edges (GAT, GATv2), and over all pairs (GPS, Graphormer)."""

import numpy as np

from course.arrays import Array


def leaky_relu(u: Array) -> Array:
    return np.where(u > 0, u, 0.2 * u)


def with_loops(edge_index: Array, n: int) -> Array:
    return np.hstack([edge_index, np.tile(np.arange(n), (2, 1))])


def weighted_sum(alpha: Array, values: Array, edge_index: Array) -> Array:
    sources, targets = edge_index
    totals = np.zeros(values.shape)
    np.add.at(totals, targets, alpha[:, None] * values[sources])
    return totals


def segment_softmax(scores: Array, edge_index: Array, n: int) -> Array:
    """A softmax of the edges' scores, taken separately over the edges that arrive at each node.

    Args:
        scores: shape (m,), integers or floats, one for each edge. m may be 0. They are finite,
            but may be thousands above or below 0, and thousands apart.
        edge_index: integers, shape (2, m): sources in row 0, targets in row 1, in any order.
            Loops and repeated edges count like any others.
        n: the number of nodes. Some may have no edges.

    Returns:
        alpha, shape (m,). alpha[k] is exp(scores[k]), divided by the sum of exp(scores) over
        the edges that have the same target as edge k.
    """
    targets = edge_index[1]
    largest = np.full(n, -np.inf)
    np.maximum.at(largest, targets, scores)
    powers = np.exp(scores - largest[targets])
    totals = np.bincount(targets, weights=powers, minlength=n)
    alpha: Array = powers / totals[targets]
    return alpha


def gat_scores(H: Array, edge_index: Array, W: Array, a_target: Array, a_source: Array) -> Array:
    """GAT's score of each edge, before any softmax.

    With Z = H W, the edge from j to i scores LeakyReLU(a_target . Z[i] + a_source . Z[j]).
    LeakyReLU has the slope 0.2 below zero.

    Args:
        H: floats, shape (n, d), a row for each node.
        edge_index: integers, shape (2, m): sources in row 0, targets in row 1. Score the edges
            as they are listed, loops included, and add none.
        W: shape (d, c).
        a_target, a_source: each of shape (c,).

    Returns:
        Shape (m,), in the order of the edges.
    """
    sources, targets = edge_index
    Z = H @ W
    return leaky_relu((Z @ a_target)[targets] + (Z @ a_source)[sources])


def gat_layer(
    H: Array, edge_index: Array, W: Array, a_target: Array, a_source: Array, concat: bool
) -> Array:
    """A GAT layer with several heads, and with no bias or final activation.

    Add a loop at every node. Head k scores the edges with W[k], a_target[k] and a_source[k],
    turns the scores into alpha by a segment softmax, and gives node i the sum of
    alpha * (H W[k])[j] over the edges from j to i. You may call your earlier functions.

    Args:
        H: floats, shape (n, d).
        edge_index: integers, shape (2, m): sources in row 0, targets in row 1. It may be
            directed and has no loops or repeats. m may be 0, and nodes may have no edges.
        W: shape (heads, d, c).
        a_target, a_source: each of shape (heads, c).
        concat: whether to put the heads' outputs side by side, or to average them.

    Returns:
        If concat, shape (n, heads * c): head 0 in the first c columns, head 1 in the next c,
        and so on. If not, the mean of the heads, shape (n, c).
    """
    edges = with_loops(edge_index, len(H))
    heads = []
    for k in range(len(W)):
        scores = gat_scores(H, edges, W[k], a_target[k], a_source[k])
        heads.append(weighted_sum(segment_softmax(scores, edges, len(H)), H @ W[k], edges))
    joined: Array = np.hstack(heads) if concat else np.mean(heads, axis=0)
    return joined


def gatv2_scores(H: Array, edge_index: Array, W_target: Array, W_source: Array, a: Array) -> Array:
    """GATv2's score of each edge, before any softmax.

    The edge from j to i scores a . LeakyReLU(H[i] W_target + H[j] W_source), with slope 0.2.

    Args:
        H: floats, shape (n, d).
        edge_index: integers, shape (2, m): sources in row 0, targets in row 1. Score the edges
            as they are listed, loops included, and add none.
        W_target, W_source: each of shape (d, c).
        a: shape (c,).

    Returns:
        Shape (m,), in the order of the edges.
    """
    sources, targets = edge_index
    scores: Array = leaky_relu((H @ W_target)[targets] + (H @ W_source)[sources]) @ a
    return scores


def gatv2_layer(H: Array, edge_index: Array, W_target: Array, W_source: Array, a: Array) -> Array:
    """A GATv2 layer with one head, and with no bias or final activation.

    Add a loop at every node, score the edges, and turn the scores into alpha by a segment
    softmax. Node i gets the sum of alpha * (H W_source)[j] over the edges from j to i.

    Args:
        H, W_target, W_source, a: as for gatv2_scores.
        edge_index: as for gat_layer: perhaps directed or empty, with no loops or repeats.

    Returns:
        Shape (n, c).
    """
    edges = with_loops(edge_index, len(H))
    alpha = segment_softmax(gatv2_scores(H, edges, W_target, W_source, a), edges, len(H))
    return weighted_sum(alpha, H @ W_source, edges)


def dynamic_witness(H: Array) -> tuple[Array, Array, Array]:
    """GATv2 weights under which every node ranks itself first.

    For all nodes i and j != i, gatv2_scores must score the loop at i higher than the edge
    from j to i, by at least 1. Any weights that do so are right.

    Args:
        H: shape (n, d), with 2 <= n <= 12 and 1 <= d <= 5. Its entries are whole numbers from
            -9 to 9, stored as floats, and no two rows are equal.

    Returns:
        (W_target, W_source, a), of shapes (d, c), (d, c) and (c,). Choose any c from 1 to 200.
    """
    identity = np.eye(H.shape[1])
    W_target = np.hstack([identity, -identity])
    # Each pair of columns yields 0.8 |H[i, k] - H[j, k]|, and distinct rows differ by 1 or more.
    return W_target, -W_target, np.full(W_target.shape[1], -2.0)


def global_attention(
    H: Array, batch: Array, W_Q: Array, W_K: Array, W_V: Array, bias: Array
) -> Array:
    """Scaled dot-product attention among all the nodes of each graph.

    With Q = H W_Q and K = H W_K, node i gives node j the score Q[i] . K[j] / sqrt(c) + bias[i, j].
    A softmax over the nodes j of i's own graph, i included, turns these into alpha[i, j].
    Nodes of other graphs get no weight. Scores may be thousands above or below 0.

    Args:
        H: floats, shape (n, d): the nodes of one or more graphs.
        batch: integers, shape (n,), in any order. Node i belongs to graph number batch[i].
        W_Q, W_K: each of shape (d, c).
        W_V: shape (d, v).
        bias: finite floats, shape (n, n), not always symmetric.

    Returns:
        alpha H W_V, shape (n, v).
    """
    scores = (H @ W_Q) @ (H @ W_K).T / np.sqrt(W_Q.shape[1]) + bias
    scores[batch[:, None] != batch[None, :]] = -np.inf
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    mixed: Array = powers / powers.sum(axis=1, keepdims=True) @ (H @ W_V)
    return mixed


def layer_norm(H: Array) -> Array:
    """Each row less its mean, divided by sqrt(its variance + 1e-5).

    The variance is the mean of the d squared deviations. There is no learned scale or shift.

    Args:
        H: floats, shape (n, d). A row may be tiny, or constant.

    Returns:
        Shape (n, d).
    """
    centred = H - H.mean(axis=1, keepdims=True)
    normed: Array = centred / np.sqrt(H.var(axis=1, keepdims=True) + 1e-5)
    return normed


def gps_layer(
    H: Array,
    A: Array,
    batch: Array,
    W_local: Array,
    W_Q: Array,
    W_K: Array,
    W_V: Array,
    W_1: Array,
    W_2: Array,
) -> Array:
    """A GPS layer: a local and a global branch side by side, then a feed-forward block.

        M = layer_norm(H + ReLU(A H W_local))
        T = layer_norm(H + global attention on H, within each graph, with a bias of 0)
        S = M + T
        result = layer_norm(S + ReLU(S W_1) W_2)

    Args:
        H: floats, shape (n, d).
        A: shape (n, n). A[i, j] weighs the edge from j to i, and no edge joins two graphs.
            It may be directed and have isolated nodes. Use it as it is: add no loops.
        batch: integers, shape (n,), in any order: the graph that each node belongs to.
        W_local, W_V: each of shape (d, d).
        W_Q, W_K: each of shape (d, c).
        W_1, W_2: shapes (d, f) and (f, d).

    Returns:
        Shape (n, d).
    """
    local = layer_norm(H + np.maximum(A @ H @ W_local, 0))
    distant = layer_norm(H + global_attention(H, batch, W_Q, W_K, W_V, np.zeros(A.shape)))
    S = local + distant
    return layer_norm(S + np.maximum(S @ W_1, 0) @ W_2)


def distance_bias(A: Array, b: Array, b_unreachable: float) -> Array:
    """Graphormer's bias: a learned number for each distance between two nodes.

    The distance from i to j is the least number of edges on a path between them; 0 if i = j.

    Args:
        A: shape (n, n), zeros and ones, as integers or floats. Undirected and without loops;
            it may be in several pieces and have isolated nodes.
        b: floats, shape (K + 1,) with K >= 1: the biases of the distances 0 to K.
        b_unreachable: the bias of two nodes that no path joins.

    Returns:
        Shape (n, n). Entry [i, j] is b[min(distance, K)], or b_unreachable if there is no path.
    """
    bias = np.full(A.shape, float(b_unreachable))
    # A breadth-first search from every node at once: column j is the search from j.
    frontier = np.eye(len(A), dtype=bool)
    seen = frontier.copy()
    distance = 0
    while frontier.any():
        bias[frontier] = b[min(distance, len(b) - 1)]
        frontier = (A @ frontier > 0) & ~seen
        seen |= frontier
        distance += 1
    return bias


comparison = {
    "GCN": ("local", "none", "yes", "no"),
    "GraphSAGE": ("local", "none", "no", "no"),
    "GIN": ("local", "none", "yes", "no"),
    "GAT": ("local", "static", "no", "no"),
    "GATv2": ("local", "dynamic", "no", "no"),
    "GPS": ("global", "dynamic", "yes", "no"),
    "Graphormer": ("global", "dynamic", "no", "yes"),
}
