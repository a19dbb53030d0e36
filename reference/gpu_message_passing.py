"""Message passing in PyTorch, on any device, in memory that grows only with the graph."""

import torch
import torch.nn.functional as F
from torch import Tensor


def scatter_mean(messages: Tensor, edge_index: Tensor, n: int) -> Tensor:
    """For each node, the mean of the messages that arrive at it; 0 if none does.

    Budget: 8 copies of `messages`, 8 of the result, and 100 bytes an edge. The number of
    operations must not grow with the graph.

    Args:
        messages: shape (m, d). Row k travels along edge k. m may be 0. Gradients flow to it.
        edge_index: shape (2, m): sources in row 0, targets in row 1, in any order. Loops and
            repeated edges deliver their messages like any others.
        n: the number of nodes. Some may have no edges.

    Returns:
        Shape (n, d). Row i is the sum of the messages whose target is i, over their number.
    """
    targets = edge_index[1]
    totals = messages.new_zeros(n, messages.shape[1]).index_add(0, targets, messages)
    arrivals = torch.bincount(targets, minlength=n)
    return totals / arrivals.clamp(min=1)[:, None]


def scatter_max(messages: Tensor, edge_index: Tensor, n: int) -> Tensor:
    """For each node and feature, the largest value that arrives; 0 if no message does.

    Budget: as for scatter_mean.

    Args:
        messages, edge_index, n: as for scatter_mean. Messages are finite, of any size and sign.
            Where two tie for a maximum, the gradient is not checked.

    Returns:
        Shape (n, d). Entry [i, c] is the largest messages[k, c] among edges k with target i.
    """
    places = edge_index[1, :, None].expand_as(messages)
    nothing = messages.new_zeros(n, messages.shape[1])
    return nothing.scatter_reduce(0, places, messages, "amax", include_self=False)


def with_loops(edge_index: Tensor, n: int) -> Tensor:
    """The m edges in their order, and then the n loops 0 -> 0, 1 -> 1, and so on.

    Budget: 100 bytes an edge and 100 a node. The number of operations must not grow with the graph.

    Args:
        edge_index: shape (2, m): sources in row 0, targets in row 1, in any order. m may be 0.
            The graph may be directed and have repeated edges. It has no loops.
        n: the number of nodes. Some may have no edges.

    Returns:
        Shape (2, m + n), int64.
    """
    nodes = torch.arange(n, device=edge_index.device)
    return torch.cat([edge_index, nodes.expand(2, n)], dim=1)


def gcn_weights(edge_index: Tensor, weights: Tensor, n: int) -> Tensor:
    """The entries of GCN's propagation matrix, one for each edge of `with_loops(edge_index, n)`.

    Each loop has the weight 1. Let d[i] be the total weight that arrives at node i, its loop
    included. An edge j -> i of weight w gets w / sqrt(d[i] * d[j]), and so does each loop.

    Budget: as for with_loops.

    Args:
        edge_index, n: as for with_loops, so without the loops.
        weights: shape (m,), positive. weights[k] is the weight of edge k. Gradients flow to it,
            through the degrees too.

    Returns:
        Shape (m + n,): the m edges in their order, and then the n loops.
    """
    sources, targets = edge_index
    degrees = weights.new_ones(n).index_add(0, targets, weights)
    scale = degrees.rsqrt()
    return torch.cat([scale[targets] * weights * scale[sources], 1 / degrees])


def to_csr(edge_index: Tensor, n: int) -> tuple[Tensor, Tensor, Tensor]:
    """The edges grouped by target: first those that arrive at node 0, then at node 1, and so on.

    Edges with the same target may come in any order. Loops and repeated edges are all kept.

    Budget: 200 bytes an edge and 100 a node.

    Args:
        edge_index: shape (2, m): sources in row 0, targets in row 1, in any order. m may be 0.
        n: the number of nodes, below 2**31. Some may have no edges.

    Returns:
        (indptr, indices, order), all int64.
        indptr: shape (n + 1,). The edges into node i fill the places from indptr[i] up to, but
            not including, indptr[i + 1].
        indices: shape (m,). indices[p] is the source of the edge at place p.
        order: shape (m,). order[p] is the column of `edge_index` that is now at place p, so
            `weights[order]` would put the edges' weights in their new places.
    """
    sources, targets = edge_index
    order = targets.int().argsort()  # half the bytes, so a faster sort
    ends = torch.bincount(targets, minlength=n).cumsum(0)
    return F.pad(ends, (1, 0)), sources.index_select(0, order), order


def csr_sum(indptr: Tensor, indices: Tensor, weights: Tensor, x: Tensor) -> Tensor:
    """The product A x: for each node, its sources' features times their edges' weights, added up.

    Budget: 8 copies of `x` and 100 bytes an edge. A tensor of shape (m, d) does not fit.

    Args:
        indptr, indices: shapes (n + 1,) and (m,). indices[indptr[i]:indptr[i + 1]] are the sources
            of the edges into node i, perhaps none, perhaps i itself. m may be 0.
        weights: shape (m,), of any sign, in the order of `indices`. It needs no gradient.
        x: shape (n, d). Row j holds the features of node j. Gradients flow to it.

    Returns:
        Shape (n, d). A node that receives nothing gets 0.
    """
    return F.embedding_bag(
        indices, x, indptr, mode="sum", per_sample_weights=weights, include_last_offset=True
    )


def csr_mean(indptr: Tensor, indices: Tensor, x: Tensor) -> Tensor:
    """GraphSAGE's aggregation: for each node, the mean of its sources' features.

    Budget: as for csr_sum.

    Args:
        indptr, indices, x: as for csr_sum, which you may call.

    Returns:
        Shape (n, d). A node that receives nothing gets 0.
    """
    return F.embedding_bag(indices, x, indptr, mode="mean", include_last_offset=True)


def gatv2_scores(S: Tensor, T: Tensor, a: Tensor, edge_index: Tensor, megabytes: float) -> Tensor:
    """For each edge j -> i, the score a . LeakyReLU(S[j] + T[i]), within a given amount of memory.

    LeakyReLU(z) is z where z > 0, and 0.2 z elsewhere.

    Budget: `megabytes`, and 16 bytes an edge for the scores. It is measured without gradients.

    Args:
        S, T: shape (n, d): each node's features as a source, and as a target.
        a: shape (d,). Gradients flow to S, T and a.
        edge_index: shape (2, m) with m >= 1: sources in row 0, targets in row 1, in any order.
            It may include loops and repeats.
        megabytes: in millions of bytes. It is room for at least 100 rows of d floats, and for
            at least a fifth of m such rows.

    Returns:
        Shape (m,), in the order of the edges.
    """
    # Four rows an edge at most: its two ends, their sum, and the activation.
    edges_at_once = int(megabytes * 1e6) // (4 * len(a) * a.element_size())
    chunks = edge_index.split(edges_at_once, dim=1)
    return torch.cat([F.leaky_relu(S[ends[0]] + T[ends[1]], 0.2) @ a for ends in chunks])


def edge_softmax(scores: Tensor, edge_index: Tensor, n: int) -> Tensor:
    """For each head, a softmax of the scores over the edges that arrive at each node.

    Budget: 16 copies of `scores`, 8 tensors of shape (n, heads), and 100 bytes an edge. The number
    of operations must not grow with the graph.

    Args:
        scores: shape (m, heads). m may be 0. They are finite, but may be thousands above or
            below 0, and thousands apart, even at one node. Gradients flow to it.
        edge_index: shape (2, m): sources in row 0, targets in row 1, in any order. Loops and
            repeated edges count like any others.
        n: the number of nodes. Some may have no edges.

    Returns:
        Shape (m, heads). Entry [k, h] is exp(scores[k, h]), divided by the sum of exp(scores[:, h])
        over the edges that have the same target as edge k.
    """
    targets = edge_index[1]
    places = targets[:, None].expand_as(scores)
    zeros = scores.new_zeros(n, scores.shape[1])
    # The shift cancels in the ratio, so it needs no gradient.
    largest = zeros.scatter_reduce(0, places, scores.detach(), "amax", include_self=False)
    powers = (scores - largest[targets]).exp()
    return powers / zeros.index_add(0, targets, powers)[targets]


def refine(colours: Tensor, edge_index: Tensor, generator: torch.Generator) -> Tensor:
    """One round of colour refinement.

    Two nodes get the same new colour exactly when they have the same old colour, and the same
    multiset of old colours at the sources of their incoming edges. A random method is fine if a
    wrong result is very unlikely even on a million nodes.

    Budget: 300 bytes an edge and 300 a node, though one node may have thousands of neighbours.

    Args:
        colours: shape (n,), int64, each from 0 to n - 1.
        edge_index: shape (2, m): sources in row 0, targets in row 1, in any order. m may be 0.
            Loops and repeated edges count like any others. Some nodes may have no edges.
        generator: on the inputs' device. If you draw random numbers, draw them from it.

    Returns:
        The new colours, shape (n,), int64, each from 0 to n - 1. Which number names which colour
        is up to you.
    """
    sources, targets = edge_index
    shape = (2, len(colours))
    own, sent = torch.randint(2**62, shape, generator=generator, device=colours.device)
    # Integer sums wrap around exactly, so the order of the additions cannot matter.
    signatures = own[colours].index_add(0, targets, sent[colours[sources]])
    return signatures.unique(return_inverse=True)[1]


def rwse(indptr: Tensor, indices: Tensor, nodes: Tensor, steps: int) -> Tensor:
    """The exact return probabilities of random walks from some of the nodes, from step 1.

    Entry [k, t - 1] is entry [i, i] of the matrix power P^t, where i = nodes[k] and P = D^-1 A.
    An isolated node gets a row of 0.

    Budget: 8 tensors of n by b floats, 100 bytes an edge and 100 a node. Neither an (n, n) nor
    an (m, b) tensor fits.

    Args:
        indptr, indices: shapes (n + 1,) and (m,). indices[indptr[i]:indptr[i + 1]] are the
            neighbours of node i. The graph is undirected, so each edge is listed from both
            ends. It has no weights, loops or repeats, and may have isolated nodes.
        nodes: shape (b,) with b from 1 to a few hundred: different nodes, in any order.
        steps: from 1 to 10.

    Returns:
        Shape (b, steps).
    """
    columns = torch.arange(len(nodes), device=nodes.device)
    power = torch.zeros(len(indptr) - 1, len(nodes), device=nodes.device)
    power[nodes, columns] = 1  # these columns of P^0
    returns = []
    for _ in range(steps):
        power = F.embedding_bag(indices, power, indptr, mode="mean", include_last_offset=True)
        returns.append(power[nodes, columns])
    return torch.stack(returns, dim=1)
