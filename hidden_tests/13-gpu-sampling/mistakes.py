import torch

from gnnlab.authoring import mistake
from reference.gpu_sampling import (
    edges_into,
    make_block,
    sage_forward,
    sage_layer,
    sample_neighbours,
)
from reference.gpu_sampling import edges_into as right_rows
from reference.gpu_sampling import infer_layerwise as right_inference
from reference.gpu_sampling import make_block as right_block
from reference.gpu_sampling import sage_layer as right_layer


@mistake("`owners` holds the nodes' numbers. It should hold their positions in `nodes`.")
class OwnersAreNodes:
    def edges_into(indptr, indices, nodes):
        sources, owners = right_rows(indptr, indices, nodes)
        return sources, nodes[owners]


@mistake("The rows come in the graph's order. They should follow the order of `nodes`.")
class RowsInGraphOrder:
    def edges_into(indptr, indices, nodes):
        ascending, positions = nodes.sort()
        sources, owners = right_rows(indptr, indices, ascending)
        return sources, positions[owners]


@mistake("A tensor is made on the host. `torch.arange` too needs `device=nodes.device`.")
class RangeOnTheHost:
    def edges_into(indptr, indices, nodes):
        degrees = indptr[nodes + 1] - indptr[nodes]
        owners = torch.repeat_interleave(degrees)
        shifts = indptr[nodes + 1] - degrees.cumsum(0)
        return indices[torch.arange(len(owners)) + shifts[owners]], owners


@mistake(
    "One hub breaks your memory budget. If every row is padded to the largest degree, lay the "
    "rows end to end instead."
)
class RowsPadded:
    def edges_into(indptr, indices, nodes):
        starts, degrees = indptr[nodes], indptr[nodes + 1] - indptr[nodes]
        ranks = torch.arange(int(degrees.max()), device=nodes.device)
        real = ranks < degrees[:, None]
        return indices[(starts[:, None] + ranks)[real]], real.nonzero()[:, 0]


@mistake(
    "You make a tensor as long as the graph, such as all its degrees. Index `indptr` by `nodes` "
    "first, and subtract afterwards."
)
class EveryDegree:
    def edges_into(indptr, indices, nodes):
        degrees = indptr.diff()[nodes]
        owners = torch.repeat_interleave(degrees)
        shifts = indptr[nodes + 1] - degrees.cumsum(0)
        return indices[torch.arange(len(owners), device=nodes.device) + shifts[owners]], owners


@mistake("You slice the rows one at a time. Work out every place in `indices`, then index once.")
class SliceForEachNode:
    def edges_into(indptr, indices, nodes):
        rows = [indices[indptr[i] : indptr[i + 1]] for i in nodes]
        owners = [torch.full_like(row, place) for place, row in enumerate(rows)]
        return torch.cat(rows), torch.cat(owners)


def ranks_in_rows(owners):
    return torch.arange(len(owners), device=owners.device) - torch.searchsorted(owners, owners)


def smallest_keys(keys, sources, owners, nodes, fanout):
    by_key = keys.argsort(stable=True)
    kept = by_key[owners[by_key].argsort(stable=True)][ranks_in_rows(owners) < fanout]
    return torch.stack([sources[kept], nodes[owners[kept]]])


@mistake("A neighbour can be drawn twice for one node. Draw without replacement.")
class WithReplacement:
    def sample_neighbours(indptr, indices, nodes, fanout, rng):
        sources, owners = edges_into(indptr, indices, nodes)
        ranks, degrees = ranks_in_rows(owners), torch.bincount(owners)[owners]
        drawn = (torch.rand(len(owners), generator=rng, device=nodes.device) * degrees).long()
        places = indptr[nodes[owners]] + drawn
        sources = torch.where(degrees > fanout, indices[places], sources)
        return torch.stack([sources, nodes[owners]])[:, ranks < fanout]


@mistake("You always take the first neighbours of a row, so the others are never heard.")
class FirstNeighbours:
    def sample_neighbours(indptr, indices, nodes, fanout, rng):
        sources, owners = edges_into(indptr, indices, nodes)
        return torch.stack([sources, nodes[owners]])[:, ranks_in_rows(owners) < fanout]


@mistake(
    "You take a run of consecutive neighbours from a random start. Each neighbour is equally "
    "likely, but most sets of them can never come up."
)
class RandomRun:
    def sample_neighbours(indptr, indices, nodes, fanout, rng):
        sources, owners = edges_into(indptr, indices, nodes)
        starts = torch.randint(2**31, nodes.shape, generator=rng, device=nodes.device)
        turned = (ranks_in_rows(owners) + starts[owners]) % torch.bincount(owners)[owners]
        return torch.stack([sources, nodes[owners]])[:, turned < fanout]


@mistake(
    "Nodes with the same neighbours all draw the same ones. A random key belongs to an edge, "
    "not to the node that sends it."
)
class KeyForEachSource:
    def sample_neighbours(indptr, indices, nodes, fanout, rng):
        sources, owners = edges_into(indptr, indices, nodes)
        senders, which = sources.unique(return_inverse=True)
        keys = torch.rand(len(senders), generator=rng, device=nodes.device)
        return smallest_keys(keys[which], sources, owners, nodes, fanout)


@mistake("Your keys are often equal, and the earlier neighbour wins each tie. Draw finer keys.")
class CoarseKeys:
    def sample_neighbours(indptr, indices, nodes, fanout, rng):
        sources, owners = edges_into(indptr, indices, nodes)
        keys = torch.rand(len(owners), generator=rng, device=nodes.device)
        keys = (keys * torch.bincount(owners)[owners]).long()
        return smallest_keys(keys, sources, owners, nodes, fanout)


@mistake("Row 1 holds positions in `nodes`. It should hold the nodes themselves.")
class TargetsArePositions:
    def sample_neighbours(indptr, indices, nodes, fanout, rng):
        sources, owners = edges_into(indptr, indices, nodes)
        keys = torch.randperm(len(owners), generator=rng, device=nodes.device).argsort()
        positions = torch.arange(len(nodes), device=nodes.device)
        return smallest_keys(keys, sources, owners, positions, fanout)


@mistake(
    "Something is made on the host. A draw needs `device=nodes.device` as well as `generator=rng`."
)
class DrawsOnTheHost:
    def sample_neighbours(indptr, indices, nodes, fanout, rng):
        sources, owners = edges_into(indptr, indices, nodes)
        keys = torch.rand(len(owners), generator=rng).to(nodes.device)
        return smallest_keys(keys, sources, owners, nodes, fanout)


def others(targets, edge_index):
    sources = edge_index[0].unique()
    return sources[~torch.isin(sources, targets)]


@mistake("`nodes` is sorted, which moves the targets. The layer needs them first, in their order.")
class AllSorted:
    def make_block(targets, edge_index):
        nodes = torch.cat([targets, edge_index[0]]).unique()
        return nodes, torch.searchsorted(nodes, edge_index)


@mistake(
    "`nodes` is right, but the edges hold places in a sorted list. `searchsorted` needs a sorted "
    "copy of `nodes`, and its answers must be mapped back."
)
class SortNotUndone:
    def make_block(targets, edge_index):
        nodes = torch.cat([targets, others(targets, edge_index)])
        return nodes, torch.searchsorted(nodes.sort().values, edge_index)


@mistake("A target that is also a source is listed twice. It keeps its one place at the front.")
class TargetListedTwice:
    def make_block(targets, edge_index):
        sources, which = edge_index[0].unique(return_inverse=True)
        local_targets = right_block(targets, edge_index)[1][1]
        return torch.cat([targets, sources]), torch.stack([len(targets) + which, local_targets])


@mistake(
    "Your memory grows with the nodes' numbers, as a table with a place for each does. Sort and "
    "search instead."
)
class TableOfAllNodes:
    def make_block(targets, edge_index):
        nodes = torch.cat([targets, others(targets, edge_index)])
        table = nodes.new_empty(int(nodes.max()) + 1)
        table[nodes] = torch.arange(len(nodes), device=nodes.device)
        return nodes, table[edge_index]


@mistake(
    "Your memory grows with the square of the block, as when every edge is compared with every "
    "node. Sort and search instead."
)
class ComparesAllPairs:
    def make_block(targets, edge_index):
        nodes = torch.cat([targets, others(targets, edge_index)])
        return nodes, (edge_index[..., None] == nodes).nonzero()[:, 2].view(2, -1)


@mistake("The nodes are renumbered on the host, as with a dict. Use `sort` and `searchsorted`.")
class DictOnTheHost:
    def make_block(targets, edge_index):
        nodes = torch.cat([targets, others(targets, edge_index)])
        place = {node: position for position, node in enumerate(nodes.tolist())}
        return nodes, nodes.new_tensor([[place[i] for i in row] for row in edge_index.tolist()])


def outwards(indptr, indices, targets, fanouts, generator, onward=lambda nodes, edges: nodes):
    blocks = []
    for fanout in fanouts:
        edges = sample_neighbours(indptr, indices, targets, fanout, generator())
        blocks.append(make_block(targets, edges))
        targets = onward(blocks[-1][0], edges)
    return blocks


@mistake("The blocks are in the order they were drawn. The first layer's is drawn last.")
class BlocksReversed:
    def sample_blocks(indptr, indices, batch, fanouts, rng):
        return outwards(indptr, indices, batch, fanouts[::-1], lambda: rng)


@mistake("The fan-outs are used backwards. The batch itself draws with the last one.")
class FanoutsReversed:
    def sample_blocks(indptr, indices, batch, fanouts, rng):
        return outwards(indptr, indices, batch, fanouts, lambda: rng)[::-1]


@mistake("Only the neighbours go on to the next hop. The targets need their own earlier rows too.")
class OnlyNeighboursGoOn:
    def sample_blocks(indptr, indices, batch, fanouts, rng):
        def onward(nodes, edges):
            return edges[0].unique()

        return outwards(indptr, indices, batch, fanouts[::-1], lambda: rng, onward)[::-1]


@mistake("Every block starts from the same random state, so their draws agree. Pass `rng` on.")
class GeneratorRestarted:
    def sample_blocks(indptr, indices, batch, fanouts, rng):
        def restarted():
            return rng.manual_seed(rng.initial_seed())

        return outwards(indptr, indices, batch, fanouts[::-1], restarted)[::-1]


def inboxes(H, edge_index, num_targets):
    sources, targets = edge_index
    sums = H.new_zeros(num_targets, H.shape[1]).index_add(0, targets, H[sources])
    return sums, torch.bincount(targets, minlength=num_targets)[:, None]


@mistake("A target with no edges gets 0 / 0, which is NaN. Its mean counts as 0.")
class EmptyMean:
    def sage_layer(H, edge_index, num_targets, W):
        sums, counts = inboxes(H, edge_index, num_targets)
        return torch.cat([H[:num_targets], sums / counts], dim=1) @ W


@mistake(
    "Each mean is divided by one too many, as if it included a row of zeros. `scatter_reduce` "
    "and `index_reduce` need `include_self=False`."
)
class ZerosInTheMean:
    def sage_layer(H, edge_index, num_targets, W):
        sums, counts = inboxes(H, edge_index, num_targets)
        return torch.cat([H[:num_targets], sums / (counts + 1)], dim=1) @ W


@mistake("The values are right, but no gradient flows back through the messages. Do not detach.")
class MessagesDetached:
    def sage_layer(H, edge_index, num_targets, W):
        sums, counts = inboxes(H.detach(), edge_index, num_targets)
        return torch.cat([H[:num_targets], sums / counts.clamp(min=1)], dim=1) @ W


@mistake(
    "Your memory grows with targets times nodes, as a dense adjacency does. Gather the messages, "
    "and add them up with `index_add`."
)
class DenseAdjacency:
    def sage_layer(H, edge_index, num_targets, W):
        A = H.new_zeros(num_targets, len(H))
        A[edge_index[1], edge_index[0]] = 1
        means = A @ H / A.sum(dim=1, keepdim=True).clamp(min=1)
        return torch.cat([H[:num_targets], means], dim=1) @ W


@mistake("A tensor is made on the host. Start the sums from `H.new_zeros(...)`.")
class SumsOnTheHost:
    def sage_layer(H, edge_index, num_targets, W):
        sources, targets = edge_index
        sums = torch.zeros(num_targets, H.shape[1]).index_add(0, targets, H[sources])
        counts = torch.bincount(targets, minlength=num_targets).clamp(min=1)
        return torch.cat([H[:num_targets], sums / counts[:, None]], dim=1) @ W


def through(H, blocks, batch_size, weights, between=torch.relu):
    sizes = [len(nodes) for nodes, _ in blocks[1:]] + [batch_size]
    for layer, W in enumerate(weights):
        H = sage_layer(between(H) if layer else H, blocks[layer][1], sizes[layer], W)
    return H


@mistake("The last layer has a ReLU too. Its outputs are logits, and may be negative.")
class ReluOnLogits:
    def sage_forward(X, blocks, batch_size, weights):
        return through(X[blocks[0][0]], blocks, batch_size, weights).relu()


@mistake("You read the first rows of X. A block's edges point into its `nodes`: gather those rows.")
class FeaturesNotGathered:
    def sage_forward(X, blocks, batch_size, weights):
        return through(X[: len(blocks[0][0])], blocks, batch_size, weights)


@mistake("The gradient stops between the layers, so only the last would learn. Do not detach.")
class LayersDetached:
    def sage_forward(X, blocks, batch_size, weights):
        return through(X[blocks[0][0]], blocks, batch_size, weights, lambda H: H.relu().detach())


@mistake(
    "You make a tensor with a row for every node of the graph. Gather the first block's rows "
    "once: each layer's output is already in the next block's order."
)
class HiddenRowsForAllNodes:
    def sage_forward(X, blocks, batch_size, weights):
        for layer, W in enumerate(weights[:-1]):
            (nodes, edges), (targets, _) = blocks[layer : layer + 2]
            H = sage_layer(X[nodes], edges, len(targets), W).relu()
            X = H.new_zeros(len(X), H.shape[1]).index_copy(0, targets, H)
        return sage_layer(X[blocks[-1][0]], blocks[-1][1], batch_size, weights[-1])


def descend(X, batch, blocks, weights, lr, loss_of):
    leaves = [W.detach().requires_grad_() for W in weights]
    loss = loss_of(sage_forward(X, blocks, len(batch), leaves))
    loss.backward()
    return loss.detach(), [W.detach() - lr * W.grad for W in leaves]


@mistake("The loss is summed over the batch. Take the mean, or the step grows with the batch.")
class LossSummed:
    def train_step(X, y, batch, blocks, weights, lr):
        def loss_of(logits):
            return torch.nn.functional.cross_entropy(logits, y[batch], reduction="sum")

        return descend(X, batch, blocks, weights, lr, loss_of)


@mistake("The softmax is taken twice. `cross_entropy` wants the logits themselves.")
class SoftmaxTwice:
    def train_step(X, y, batch, blocks, weights, lr):
        def loss_of(logits):
            return torch.nn.functional.cross_entropy(logits.softmax(dim=1), y[batch])

        return descend(X, batch, blocks, weights, lr, loss_of)


@mistake("You use the first classes in `y`. It covers the whole graph, so index it by `batch`.")
class FirstLabels:
    def train_step(X, y, batch, blocks, weights, lr):
        def loss_of(logits):
            return torch.nn.functional.cross_entropy(logits, y[: len(batch)])

        return descend(X, batch, blocks, weights, lr, loss_of)


@mistake("You make a tensor as long as the graph, such as one-hot classes. Take `y[batch]` first.")
class OneHotForAllNodes:
    def train_step(X, y, batch, blocks, weights, lr):
        def loss_of(logits):
            wanted = torch.nn.functional.one_hot(y, logits.shape[1])[batch]
            return -(wanted * logits.log_softmax(dim=1)).sum(dim=1).mean()

        return descend(X, batch, blocks, weights, lr, loss_of)


@mistake(
    "The new weights remember how they were made, so the history grows with every step. Update "
    "them under `torch.no_grad()`, or detach them."
)
class HistoryKept:
    def train_step(X, y, batch, blocks, weights, lr):
        leaves = [W.requires_grad_() for W in weights]
        logits = sage_forward(X, blocks, len(batch), leaves)
        loss = torch.nn.functional.cross_entropy(logits, y[batch])
        gradients = torch.autograd.grad(loss, leaves)
        return loss.detach(), [W - lr * G for W, G in zip(leaves, gradients, strict=True)]


@mistake(
    "You overwrite the weights that you were passed. `detach()` shares their memory, so make new "
    "tensors, or `clone()` before updating in place."
)
class UpdatedInPlace:
    def train_step(X, y, batch, blocks, weights, lr):
        leaves = [W.detach().requires_grad_() for W in weights]
        logits = sage_forward(X, blocks, len(batch), leaves)
        loss = torch.nn.functional.cross_entropy(logits, y[batch])
        loss.backward()
        return loss.detach(), [W.detach().sub_(lr * W.grad) for W in leaves]


def chunk_outputs(indptr, indices, H, W, start, chunk_size):
    rows = torch.arange(start, min(start + chunk_size, len(H)), device=H.device)
    sources, owners = right_rows(indptr, indices, rows)
    sums, counts = inboxes(H, (sources, owners), len(rows))
    return torch.cat([H[rows], sums / counts.clamp(min=1)], dim=1) @ W


@mistake(
    "You hold a message for every edge of the graph at once. Gather only those of one chunk, and "
    "finish it before the next."
)
class AllEdgesAtOnce:
    def infer_layerwise(indptr, indices, X, weights, chunk_size):
        edges = torch.stack([indices, torch.repeat_interleave(indptr.diff())])
        for layer, W in enumerate(weights):
            X = right_layer(X.relu() if layer else X, edges, len(X), W.detach())
        return X


@mistake(
    "Autograd is recording, so it keeps every chunk's tensors for a backward pass that never "
    "comes. Work under `torch.no_grad()`."
)
class AutogradLeftOn:
    def infer_layerwise(indptr, indices, X, weights, chunk_size):
        for layer, W in enumerate(weights):
            H, starts = X.relu() if layer else X, range(0, len(X), chunk_size)
            X = torch.cat([chunk_outputs(indptr, indices, H, W, s, chunk_size) for s in starts])
        return X


@mistake(
    "Detaching the result comes too late: until then autograd keeps every chunk's messages. Work "
    "under `torch.no_grad()`."
)
class DetachedAtTheEnd:
    def infer_layerwise(indptr, indices, X, weights, chunk_size):
        for layer, W in enumerate(weights):
            H, starts = X.relu() if layer else X, range(0, len(X), chunk_size)
            X = torch.cat([chunk_outputs(indptr, indices, H, W, s, chunk_size) for s in starts])
        return X.detach()


@mistake(
    "Later chunks read rows that earlier ones have overwritten. Write each layer into a new "
    "tensor, and leave its input as it is until the layer is done."
)
class LayerOverwritten:
    def infer_layerwise(indptr, indices, X, weights, chunk_size):
        for layer, W in enumerate(weights):
            H = X.relu() if layer else X.clone()
            X = H if W.shape[1] == H.shape[1] else H.new_empty(len(H), W.shape[1])
            for s in range(0, len(H), chunk_size):
                X[s : s + chunk_size] = chunk_outputs(indptr, indices, H, W.detach(), s, chunk_size)
        return X


@mistake("The last layer has a ReLU too. Its outputs are logits, and may be negative.")
class ReluOnOutputs:
    def infer_layerwise(indptr, indices, X, weights, chunk_size):
        return right_inference(indptr, indices, X, weights, chunk_size).relu()


@mistake("The outputs make a round trip through the host. Here they fit on the device: stay there.")
class ChunksParkedOnTheHost:
    def infer_layerwise(indptr, indices, X, weights, chunk_size):
        for layer, W in enumerate(weights):
            H, starts = X.relu() if layer else X, range(0, len(X), chunk_size)
            parts = [chunk_outputs(indptr, indices, H, W.detach(), s, chunk_size) for s in starts]
            X = torch.cat([part.cpu() for part in parts]).to(H.device)
        return X
