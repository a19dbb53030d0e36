"""GraphSAGE on samples: neighbours, blocks, clusters, and the edges of link prediction."""

import numpy as np

from course.arrays import Array


def to_csr(edge_index: Array, n: int) -> tuple[Array, Array]:
    """Group the edges by their target, in compressed sparse row form.

    Args:
        edge_index: integers, shape (2, m): sources, then targets. The graph is directed, with
            no loops and no edge listed twice. The edges come in any order, and m may be 0.
        n: the number of nodes. Some may have no edges.

    Returns:
        (indptr, indices), integers of shapes (n + 1,) and (m,). indptr starts at 0, and
        indices[indptr[i]:indptr[i + 1]] holds the sources of the edges into i, ascending.
    """
    sources, targets = edge_index
    indptr = np.concatenate([[0], np.bincount(targets, minlength=n).cumsum()])
    return indptr, sources[np.lexsort((sources, targets))]


def sample_neighbours(
    indptr: Array, indices: Array, nodes: Array, fanout: int, rng: np.random.Generator
) -> Array:
    """For each of `nodes`, draw `fanout` of its neighbours without replacement.

    Every set of `fanout` neighbours is equally likely, whatever the other nodes drew. A node
    with `fanout` neighbours or fewer keeps them all, once each.

    Args:
        indptr, indices: the graph. The neighbours of i are indices[indptr[i]:indptr[i + 1]].
        nodes: integers, shape (b,) with b >= 1: distinct nodes, in any order.
        fanout: at least 1.
        rng: the only source of randomness. Draw from it in any way and in any order.

    Returns:
        The sampled edges in any order: integers, shape (2, e), and (2, 0) if there are none.
        Row 0 holds the neighbour that was drawn, and row 1 the node it was drawn for.
    """
    drawn = [rng.permutation(indices[indptr[i] : indptr[i + 1]])[:fanout] for i in nodes]
    targets = np.repeat(nodes, [len(neighbours) for neighbours in drawn])
    return np.stack([np.concatenate(drawn), targets])


def sage_layer(H: Array, edge_index: Array, num_targets: int, W: Array) -> Array:
    """The GraphSAGE mean layer, for the nodes 0, ..., num_targets - 1.

    Row i is [H[i], m_i] @ W, where m_i is the mean of H[j] over the edges j -> i, and is 0 if
    there are none. No loops are added, and there is no bias, activation or normalisation.

    Args:
        H: shape (n, f), integers or floats.
        edge_index: integers, shape (2, m): sources below n, then targets below num_targets.
            It has no loops and no edge twice, and m may be 0.
        num_targets: from 1 to n.
        W: shape (2 * f, f_out). Its first f rows multiply the node's own features.

    Returns:
        Shape (num_targets, f_out).
    """
    sources, targets = edge_index
    sums = np.zeros((num_targets, H.shape[1]))
    np.add.at(sums, targets, H[sources])
    counts = np.bincount(targets, minlength=num_targets)
    means = sums / np.maximum(counts, 1)[:, None]
    result: Array = np.hstack([H[:num_targets], means]) @ W
    return result


def make_block(targets: Array, edge_index: Array) -> tuple[Array, Array]:
    """Renumber the nodes that one layer needs, so that its targets come first.

    Args:
        targets: integers, shape (b,) with b >= 1: distinct nodes, in any order.
        edge_index: integers, shape (2, e): sources, then targets. Every edge ends at one of
            `targets`, and may start at one. Some targets may have no edge, and e may be 0.

    Returns:
        (nodes, local_edges), both of integers.
        nodes: shape (s,). First `targets` in the order given, then in any order the sources
            that are not among them, once each.
        local_edges: shape (2, e). The same edges in any order, with each node replaced by its
            position in `nodes`.
    """
    nodes = np.concatenate([targets, np.setdiff1d(edge_index[0], targets)]).astype(int)
    by_id = np.argsort(nodes)
    return nodes, by_id[np.searchsorted(nodes[by_id], edge_index)]


def sample_blocks(
    indptr: Array, indices: Array, batch: Array, fanouts: list[int], rng: np.random.Generator
) -> list[tuple[Array, Array]]:
    """The blocks that a network of len(fanouts) layers needs for the outputs of `batch`.

    The targets of the last block are `batch`. The targets of each earlier block are all the
    `nodes` of the block after it, in that order. Every block draws afresh for all its targets,
    as `sample_neighbours` does.

    Args:
        indptr, indices: the graph. The neighbours of i are indices[indptr[i]:indptr[i + 1]].
        batch: integers, shape (b,) with b >= 1: distinct nodes, in any order.
        fanouts: one or more. fanouts[0] is for the first layer, which reads the raw features,
            and fanouts[-1] for the last, whose targets are `batch`.
        rng: the only source of randomness.

    Returns:
        A list with the first layer's block first. A block is a pair (nodes, local_edges), as
        from `make_block`.
    """
    blocks = []
    targets = batch
    for fanout in reversed(fanouts):
        edges = sample_neighbours(indptr, indices, targets, fanout, rng)
        nodes, local_edges = make_block(targets, edges)
        blocks.append((nodes, local_edges))
        targets = nodes
    return blocks[::-1]


def embed_new_node(x: Array, neighbours: Array, stored: list[Array], weights: list[Array]) -> Array:
    """The output of a trained GraphSAGE network for a node that was not in the graph.

    Start from h = x. Layer l replaces h by [h, m] @ weights[l], where m is the mean of the
    rows `neighbours` of stored[l], and is 0 if there are none. ReLU follows every layer but
    the last. The new node only receives messages, so the stored rows stay as they are.

    Args:
        x: shape (f_0,), the new node's features.
        neighbours: integers, shape (d,): distinct old nodes. d may be 0.
        stored: stored[l], shape (n, f_l), is the old nodes' input to layer l.
        weights: one or more, as many as `stored`. weights[l] has shape (2 * f_l, f_(l+1)).

    Returns:
        A vector with one entry for each column of weights[-1].
    """
    h = x
    for layer, (H, W) in enumerate(zip(stored, weights, strict=True)):
        mean = H[neighbours].sum(axis=0) / max(len(neighbours), 1)
        h = np.concatenate([h, mean]) @ W
        if layer < len(weights) - 1:
            h = np.maximum(h, 0)
    return h


def cluster_batch(edge_index: Array, parts: Array, chosen: Array) -> tuple[Array, Array]:
    """A Cluster-GCN batch: the subgraph induced by the nodes of the chosen parts.

    Args:
        edge_index: integers, shape (2, m): sources, then targets. The graph is directed, with
            no loops and no edge listed twice. Some nodes may have no edges.
        parts: integers, shape (n,). Node i belongs to the part parts[i].
        chosen: integers, shape (q,) with q >= 1: distinct parts that have nodes, in any order.

    Returns:
        (nodes, local_edges), both of integers.
        nodes: shape (s,). Every node of the chosen parts once, in any order.
        local_edges: shape (2, e), and (2, 0) if there are none. Every edge with both ends in
            `nodes`, in any order, with each end replaced by its position in `nodes`.
    """
    inside = np.isin(parts, chosen)
    position = inside.cumsum() - 1
    return np.flatnonzero(inside), position[edge_index[:, inside[edge_index].all(axis=0)]]


def split_edges(edge_index: Array, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Hold out `count` edges of an undirected graph. Every set of that many is equally likely.

    Args:
        edge_index: integers, shape (2, 2 * m). It lists each of the m edges once in each
            direction, in any order, and has no loops.
        count: from 1 to m - 1.
        rng: the only source of randomness. Draw from it in any way and in any order.

    Returns:
        (kept, held_out), both of integers, with their columns in any order.
        kept: shape (2, 2 * (m - count)). All the other edges, in both directions. It is fine
            if a node is left with none.
        held_out: shape (2, count). Each held-out edge once, in either direction.
    """
    once = edge_index[:, edge_index[0] < edge_index[1]]
    shuffled = once[:, rng.permutation(once.shape[1])]
    held_out, rest = shuffled[:, :count], shuffled[:, count:]
    return np.hstack([rest, rest[::-1]]), held_out


def sample_negatives(edge_index: Array, n: int, count: int, rng: np.random.Generator) -> Array:
    """Draw `count` pairs of two different nodes that no edge joins.

    The draws are independent, and in each one every such pair {u, v} is equally likely. So a
    pair may come up again, and `count` may exceed the number of such pairs.

    Args:
        edge_index: integers, shape (2, 2 * m). It lists each of the m edges once in each
            direction, in any order, and has no loops. m may be 0.
        n: the number of nodes. Some may have no edges, and at least one pair is not joined.
        count: at least 1.
        rng: the only source of randomness. Draw from it in any way and in any order.

    Returns:
        Integers, shape (2, count). Each column is a pair, with either node first.
    """
    joined = edge_index[0] * n + edge_index[1]  # one number for each edge
    found = np.empty((2, 0), dtype=int)
    while found.shape[1] < count:
        u, v = pairs = rng.integers(n, size=(2, count))
        found = np.hstack([found, pairs[:, (u != v) & ~np.isin(u * n + v, joined)]])
    return found[:, :count]
