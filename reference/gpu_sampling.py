"""GraphSAGE mini-batches in PyTorch: sampling, training and inference on the inputs' device."""

import torch
from torch import Generator, Tensor


def edges_into(indptr: Tensor, indices: Tensor, nodes: Tensor) -> tuple[Tensor, Tensor]:
    """Every edge into `nodes`: their rows of the graph, laid end to end.

    Budget: 200 * (b + e) bytes, however large the graph is.

    Args:
        indptr, indices: the graph. The neighbours of i are indices[indptr[i]:indptr[i + 1]].
        nodes: shape (b,) with b >= 1: distinct nodes, in any order. Some or all may have no
            neighbours.

    Returns:
        (sources, owners), both of shape (e,), where e is the sum of the degrees of `nodes`.
        sources: the neighbours of nodes[0] as `indices` lists them, then those of nodes[1], and
            so on.
        owners: for each of those, the position in `nodes` of the node that it sends to.
    """
    starts = indptr[nodes]
    degrees = indptr[nodes + 1] - starts
    owners = torch.repeat_interleave(degrees)
    offsets = degrees.cumsum(0) - degrees
    ranks = torch.arange(len(owners), device=nodes.device) - offsets[owners]
    return indices[starts[owners] + ranks], owners


def sample_neighbours(
    indptr: Tensor, indices: Tensor, nodes: Tensor, fanout: int, rng: Generator
) -> Tensor:
    """For each of `nodes`, draw `fanout` of its neighbours without replacement.

    Every set of `fanout` neighbours is equally likely, whatever the other nodes drew, and even
    when b is a million. A node with `fanout` neighbours or fewer keeps them all, once each.

    Budget: 300 * (b * fanout + the sum of the degrees of `nodes`) bytes, however large the graph
    is. A loop of `fanout` steps is fine.

    Args:
        indptr, indices: the graph. The neighbours of i are indices[indptr[i]:indptr[i + 1]].
        nodes: shape (b,) with b >= 1: distinct nodes, in any order.
        fanout: at least 1.
        rng: the only source of randomness, on the same device as the graph. Draw from it in any
            way and in any order.

    Returns:
        The sampled edges in any order: integers, shape (2, e), and (2, 0) if there are none.
        Row 0 holds the neighbour that was drawn, and row 1 the node it was drawn for.
    """
    sources, owners = edges_into(indptr, indices, nodes)
    shuffled = torch.randperm(len(owners), generator=rng, device=nodes.device)
    regrouped = shuffled[owners[shuffled].argsort(stable=True)]
    # Each row is back in its own stretch, so `owners` still says whose every place is.
    ranks = torch.arange(len(owners), device=nodes.device) - torch.searchsorted(owners, owners)
    kept = regrouped[ranks < fanout]
    return torch.stack([sources[kept], nodes[owners[kept]]])


def make_block(targets: Tensor, edge_index: Tensor) -> tuple[Tensor, Tensor]:
    """Renumber the nodes that one layer needs, so that its targets come first.

    Budget: 400 * (b + e) bytes, however large the nodes' numbers are.

    Args:
        targets: shape (b,) with b >= 1: distinct nodes, in any order.
        edge_index: shape (2, e): sources, then targets, in any order. Every edge ends at one of
            `targets`, and may start at one. Some targets may have no edge, and e may be 0.

    Returns:
        (nodes, local_edges), both of integers.
        nodes: shape (s,). First `targets` in the order given, then in any order the sources
            that are not among them, once each.
        local_edges: shape (2, e). The same edges in any order, with each node replaced by its
            position in `nodes`.
    """
    sources = edge_index[0].unique()
    nodes = torch.cat([targets, sources[~torch.isin(sources, targets)]])
    ascending, positions = nodes.sort()
    return nodes, positions[torch.searchsorted(ascending, edge_index.contiguous())]


def sample_blocks(
    indptr: Tensor, indices: Tensor, batch: Tensor, fanouts: list[int], rng: Generator
) -> list[tuple[Tensor, Tensor]]:
    """The blocks that a network of len(fanouts) layers needs for the outputs of `batch`.

    The targets of the last block are `batch`. The targets of each earlier block are all the
    `nodes` of the block after it, in that order. Every block draws afresh for all its targets,
    as `sample_neighbours` does.

    Budget: the sum of what `sample_neighbours` and `make_block` may use for each block.

    Args:
        indptr, indices: the graph. The neighbours of i are indices[indptr[i]:indptr[i + 1]].
        batch: shape (b,) with b >= 1: distinct nodes, in any order.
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


def sage_layer(H: Tensor, edge_index: Tensor, num_targets: int, W: Tensor) -> Tensor:
    """The GraphSAGE mean layer, for the nodes 0, ..., num_targets - 1.

    Row i is [H[i], m_i] @ W, where m_i is the mean of H[j] over the edges j -> i, and is 0 if
    there are none. No loops are added, and there is no bias, activation or normalisation.
    Gradients must reach H and W.

    Budget: (100 + 16 * (f + f_out)) * (s + e) bytes, which leaves room for a message an edge.

    Args:
        H: shape (s, f).
        edge_index: shape (2, e): sources below s, then targets below num_targets. The edges
            come in any order, and e may be 0.
        num_targets: from 1 to s.
        W: shape (2 * f, f_out). Its first f rows multiply the node's own features.

    Returns:
        Shape (num_targets, f_out).
    """
    sources, targets = edge_index
    sums = H.new_zeros(num_targets, H.shape[1]).index_add(0, targets, H[sources])
    counts = torch.bincount(targets, minlength=num_targets).clamp(min=1)
    return torch.cat([H[:num_targets], sums / counts[:, None]], dim=1) @ W


def sage_forward(
    X: Tensor, blocks: list[tuple[Tensor, Tensor]], batch_size: int, weights: list[Tensor]
) -> Tensor:
    """The outputs of a GraphSAGE network for one mini-batch.

    Start from the rows of X that blocks[0] lists. Layer l is `sage_layer` on blocks[l] with
    weights[l]. ReLU follows every layer but the last. Gradients must reach X and every weight.

    Budget: the sum of what `sage_layer` may use for each block, however many rows X has.

    Args:
        X: shape (n, f_0), the features of the whole graph.
        blocks: one or more pairs (nodes, local_edges), the first layer's first. The targets of
            a block are the `nodes` of the next, and stand first among its own `nodes`.
        batch_size: the number of targets of the last block.
        weights: as many as `blocks`. weights[l] has shape (2 * f_l, f_(l+1)).

    Returns:
        Shape (batch_size, f_L): a row for each target of the last block.
    """
    H = X[blocks[0][0]]
    for (_, edges), (targets, _), W in zip(blocks, blocks[1:], weights, strict=False):
        H = sage_layer(H, edges, len(targets), W).relu()
    return sage_layer(H, blocks[-1][1], batch_size, weights[-1])


def train_step(
    X: Tensor,
    y: Tensor,
    batch: Tensor,
    blocks: list[tuple[Tensor, Tensor]],
    weights: list[Tensor],
    lr: float,
) -> tuple[Tensor, list[Tensor]]:
    """One step of gradient descent on a mini-batch.

    The logits are the outputs of `sage_forward`. The loss is the mean, over the batch, of
    -log softmax(logits)[the node's class]. Each W becomes W - lr * (the gradient of the loss).

    Budget: three times that of `sage_forward`, however many rows X and y have.

    Args:
        X: shape (n, f_0), the features of the whole graph.
        y: shape (n,), the class of every node of the graph, from 0 to f_L - 1.
        batch: shape (b,), the targets of the last block.
        blocks: as for `sage_forward`.
        weights: as for `sage_forward`. Leave their values as they are. They need not require
            gradients, and may be the ones that your previous step returned.
        lr: the learning rate.

    Returns:
        (loss, new_weights): the loss before the step, as a tensor of shape (), and a list of
        the weights after it. None of them carries autograd history: each has no `grad_fn`.
    """
    leaves = [W.detach().requires_grad_() for W in weights]
    logits = sage_forward(X, blocks, len(batch), leaves)
    loss = torch.nn.functional.cross_entropy(logits, y[batch])
    gradients = torch.autograd.grad(loss, leaves)
    return loss.detach(), [W.detach() - lr * G for W, G in zip(weights, gradients, strict=True)]


def infer_layerwise(
    indptr: Tensor, indices: Tensor, X: Tensor, weights: list[Tensor], chunk_size: int
) -> Tensor:
    """The exact outputs of a GraphSAGE network for every node, with no sampling.

    Layer l replaces each row H[i] by [H[i], m_i] @ weights[l], where m_i is the mean of H over
    all the neighbours of i, and is 0 if it has none. ReLU follows every layer but the last.
    A chunk is `chunk_size` consecutive nodes, from node 0 on; the last may be shorter.

    Budget: 32 * n * f + (200 + 16 * f) * c bytes, where f is the largest width, and c is the
    largest number, for any chunk, of its nodes plus the edges into them. A loop over layers and
    chunks is fine: the checks leave room for 140 operations for each chunk of each layer.

    Args:
        indptr, indices: the graph. The neighbours of i are indices[indptr[i]:indptr[i + 1]].
        X: shape (n, f_0).
        weights: one or more. weights[l] has shape (2 * f_l, f_(l+1)). They may require gradients.
        chunk_size: at least 1, and perhaps more than n.

    Returns:
        Shape (n, f_L), with no autograd history.
    """
    H, n = X, len(X)
    with torch.no_grad():
        for layer, W in enumerate(weights, 1):
            out = H.new_empty(n, W.shape[1])
            for start in range(0, n, chunk_size):
                rows = slice(start, start + chunk_size)
                bounds = indptr[start : start + chunk_size + 1]
                degrees, sources = bounds.diff(), indices[bounds[0] : bounds[-1]]
                owners = torch.repeat_interleave(degrees)
                sums = torch.zeros_like(H[rows]).index_add_(0, owners, H.index_select(0, sources))
                out[rows] = torch.cat([H[rows], sums / degrees.clamp(min=1)[:, None]], dim=1) @ W
            H = out if layer == len(weights) else out.relu_()
    return H
