import numpy as np

from gnnlab.authoring import mistake
from reference.sampled_sage import make_block as right_block
from reference.sampled_sage import sample_negatives as right_negatives
from reference.sampled_sage import sample_neighbours as right_sample
from reference.sampled_sage import split_edges as right_split
from reference.sampled_sage import to_csr as right_csr


@mistake("You grouped the edges by source. Row i lists the nodes that send to i.")
class GroupedBySource:
    def to_csr(edge_index, n):
        return right_csr(edge_index[::-1], n)


@mistake("`indptr` lacks its leading 0. It has n + 1 entries: each row's start, then the end.")
class NoLeadingZero:
    def to_csr(edge_index, n):
        indptr, indices = right_csr(edge_index, n)
        return indptr[1:], indices


@mistake("`indptr` stops at the last node that an edge enters. Each of the `n` nodes has a row.")
class RowsFromEdges:
    def to_csr(edge_index, n):
        return right_csr(edge_index, 0)


@mistake("The rows hold the right sources, but in the order of the list. Each row should ascend.")
class RowsUnsorted:
    def to_csr(edge_index, n):
        return right_csr(edge_index, n)[0], edge_index[0, np.argsort(edge_index[1], kind="stable")]


def sampled_by(pick, indptr, indices, nodes):
    rows = [(i, indices[indptr[i] : indptr[i + 1]]) for i in nodes]
    edges = [(j, i) for i, row in rows if len(row) for j in pick(row)]
    return np.array(edges, dtype=int).reshape(-1, 2).T


@mistake("A neighbour can be drawn twice for one node. Draw without replacement.")
class WithReplacement:
    def sample_neighbours(indptr, indices, nodes, fanout, rng):
        def pick(row):
            return rng.choice(row, fanout) if len(row) > fanout else row

        return sampled_by(pick, indptr, indices, nodes)


@mistake("You always take the first neighbours of a row, so the others are never heard.")
class FirstNeighbours:
    def sample_neighbours(indptr, indices, nodes, fanout, rng):
        return sampled_by(lambda row: row[:fanout], indptr, indices, nodes)


@mistake(
    "You take a run of consecutive neighbours from a random start. Each neighbour is equally "
    "likely, but most sets of them can never come up."
)
class RandomRun:
    def sample_neighbours(indptr, indices, nodes, fanout, rng):
        def pick(row):
            if len(row) <= fanout:
                return row
            return row[(rng.integers(len(row)) + np.arange(fanout)) % len(row)]

        return sampled_by(pick, indptr, indices, nodes)


@mistake(
    "Your shuffle is biased. Swapping each place with any place favours some sets: a fair "
    "shuffle never goes back to a place that it has filled."
)
class BiasedShuffle:
    def sample_neighbours(indptr, indices, nodes, fanout, rng):
        def pick(row):
            row = row.tolist()
            for place in range(fanout if len(row) > fanout else 0):
                other = rng.integers(len(row))
                row[place], row[other] = row[other], row[place]
            return row[:fanout]

        return sampled_by(pick, indptr, indices, nodes)


@mistake("The edges point the wrong way. The neighbour is the source, so it goes in row 0.")
class SampleReversed:
    def sample_neighbours(indptr, indices, nodes, fanout, rng):
        return right_sample(indptr, indices, nodes, fanout, rng)[::-1]


def inboxes(H, edge_index, num_targets):
    A = np.zeros((num_targets, len(H)))
    A[edge_index[1], edge_index[0]] = 1
    return A @ H, A.sum(axis=1, keepdims=True)


@mistake("The node is counted in its own mean. It enters only through the first half of W.")
class SelfInMean:
    def sage_layer(H, edge_index, num_targets, W):
        own, (sums, counts) = H[:num_targets], inboxes(H, edge_index, num_targets)
        return np.hstack([own, (sums + own) / (counts + 1)]) @ W


@mistake("The halves are swapped. The node's own features come first, then the mean.")
class MeanFirst:
    def sage_layer(H, edge_index, num_targets, W):
        sums, counts = inboxes(H, edge_index, num_targets)
        return np.hstack([sums / np.maximum(counts, 1), H[:num_targets]]) @ W


@mistake("You divide every sum by the largest count. Each target has its own number of edges.")
class DividesByFanout:
    def sage_layer(H, edge_index, num_targets, W):
        sums, counts = inboxes(H, edge_index, num_targets)
        return np.hstack([H[:num_targets], sums / counts.max(initial=1)]) @ W


@mistake("A target with no edges gets 0 / 0, which is NaN. Its mean counts as 0.")
class EmptyMean:
    def sage_layer(H, edge_index, num_targets, W):
        sums, counts = inboxes(H, edge_index, num_targets)
        return np.hstack([H[:num_targets], sums / counts]) @ W


@mistake("Only one message reaches each target: `+=` through an index array drops the repeats.")
class RepeatsLost:
    def sage_layer(H, edge_index, num_targets, W):
        sums = np.zeros((num_targets, H.shape[1]))
        sums[edge_index[1]] += H[edge_index[0]]
        counts = inboxes(H, edge_index, num_targets)[1]
        return np.hstack([H[:num_targets], sums / np.maximum(counts, 1)]) @ W


def numbered(nodes, edge_index):
    nodes = list(nodes)
    local = [[nodes.index(node) for node in row] for row in edge_index]
    return np.array(nodes, dtype=int), np.array(local, dtype=int)


@mistake("`nodes` is sorted, which moves the targets. The layer needs them first, in their order.")
class AllSorted:
    def make_block(targets, edge_index):
        return numbered(np.union1d(targets, edge_index[0]), edge_index)


@mistake("A target that is also a source is listed twice. It keeps its one place at the front.")
class TargetListedTwice:
    def make_block(targets, edge_index):
        return numbered([*targets, *np.unique(edge_index[0])], edge_index)


@mistake("A target with no edges is dropped. It still needs its row, for its own features.")
class LonelyTargetLost:
    def make_block(targets, edge_index):
        return right_block(targets[np.isin(targets, edge_index[1])], edge_index)


@mistake("The edges keep the graph's node numbers. They should hold positions in `nodes`.")
class BlockNotRenumbered:
    def make_block(targets, edge_index):
        return right_block(targets, edge_index)[0], edge_index


def outwards(indptr, indices, targets, fanouts, generator, onward=lambda nodes, edges: nodes):
    blocks = []
    for fanout in fanouts:
        edges = right_sample(indptr, indices, targets, fanout, generator())
        blocks.append(right_block(targets, edges))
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
            return np.unique(edges[0])

        return outwards(indptr, indices, batch, fanouts[::-1], lambda: rng, onward)[::-1]


@mistake("Every block draws for the batch alone, so nothing lies more than one hop away.")
class NeverMovesOut:
    def sample_blocks(indptr, indices, batch, fanouts, rng):
        return outwards(indptr, indices, batch, fanouts[::-1], lambda: rng, lambda *_: batch)[::-1]


@mistake("Each block starts a generator with a fixed seed, so the draws repeat. Pass `rng` on.")
class GeneratorRestarted:
    def sample_blocks(indptr, indices, batch, fanouts, rng):
        blocks = outwards(indptr, indices, batch, fanouts[::-1], lambda: np.random.default_rng(0))
        return blocks[::-1]


@mistake("Every block starts from the same random state, so their draws agree. Pass `rng` on.")
class OneSeedForAllBlocks:
    def sample_blocks(indptr, indices, batch, fanouts, rng):
        seed, blocks = rng.integers(2**31), []
        for fanout in fanouts[::-1]:
            edges = right_sample(
                indptr, indices, np.sort(batch), fanout, np.random.default_rng(seed)
            )
            blocks.append(right_block(batch, edges))
            batch = blocks[-1][0]
        return blocks[::-1]


def mean_or_zero(rows):
    return rows.sum(axis=0) / max(len(rows), 1)


def through(x, neighbours, stored, weights, mean=mean_or_zero, floor=0):
    for H, W in zip(stored, weights, strict=True):
        z = np.concatenate([x, mean(H[neighbours])]) @ W
        x = np.maximum(z, floor)
    return z


@mistake("The output has been through ReLU. The last layer has no activation.")
class ReluAtTheEnd:
    def embed_new_node(x, neighbours, stored, weights):
        return np.maximum(through(x, neighbours, stored, weights), 0)


@mistake("There is no ReLU between the layers, so this is not the network that was trained.")
class NoRelu:
    def embed_new_node(x, neighbours, stored, weights):
        return through(x, neighbours, stored, weights, floor=-np.inf)


@mistake("The neighbours' rows are added up. The weights were trained on their mean.")
class NeighboursSummed:
    def embed_new_node(x, neighbours, stored, weights):
        return through(x, neighbours, stored, weights, lambda rows: rows.sum(axis=0))


@mistake("A node with no neighbours gets NaN, the mean of no rows. That mean counts as 0.")
class ColdStart:
    def embed_new_node(x, neighbours, stored, weights):
        return through(x, neighbours, stored, weights, lambda rows: rows.mean(axis=0))


def among(edge_index, nodes):
    return edge_index[:, np.isin(edge_index, nodes).all(axis=0)]


@mistake(
    "Edges between two chosen parts are dropped. Taking several parts is meant to restore them."
)
class PartsKeptApart:
    def cluster_batch(edge_index, parts, chosen):
        nodes = np.flatnonzero(np.isin(parts, chosen))
        within = edge_index[:, parts[edge_index[0]] == parts[edge_index[1]]]
        return numbered(nodes, among(within, nodes))


@mistake("The edges keep the graph's node numbers. They should hold positions in the batch.")
class BatchNotRenumbered:
    def cluster_batch(edge_index, parts, chosen):
        nodes = np.flatnonzero(np.isin(parts, chosen))
        return nodes, among(edge_index, nodes)


@mistake("A node with no edge inside the batch is lost. Take the nodes from `parts`.")
class NodesFromEdges:
    def cluster_batch(edge_index, parts, chosen):
        edges = among(edge_index, np.flatnonzero(np.isin(parts, chosen)))
        return numbered(np.unique(edges), edges)


@mistake("Edges with one end outside the chosen parts are kept. Both ends must be inside.")
class OneEndInside:
    def cluster_batch(edge_index, parts, chosen):
        nodes = np.flatnonzero(np.isin(parts, chosen))
        edges = edge_index[:, np.isin(edge_index, nodes).any(axis=0)]
        return numbered(np.union1d(nodes, edges), edges)


@mistake("The reverse of each held-out edge is still in `kept`, so the answer leaks through it.")
class ReverseLeaks:
    def split_edges(edge_index, count, rng):
        kept, held_out = right_split(edge_index, count, rng)
        return np.hstack([kept, held_out[::-1]]), held_out


@mistake("`kept` lists each edge in one direction only. Messages have to flow both ways.")
class KeptOneWay:
    def split_edges(edge_index, count, rng):
        kept, held_out = right_split(edge_index, count, rng)
        return kept[:, kept[0] < kept[1]], held_out


@mistake("You also remove edges whose two ends merely occur in held-out edges. Match whole pairs.")
class EndsMatchedApart:
    def split_edges(edge_index, count, rng):
        kept, held_out = right_split(edge_index, count, rng)
        return kept[:, ~np.isin(kept, held_out).all(axis=0)], held_out


@mistake("You always hold out the first edges of the list. Choose them at random.")
class FirstEdges:
    def split_edges(edge_index, count, rng):
        once = edge_index[:, edge_index[0] < edge_index[1]]
        return np.hstack([once[:, count:], once[::-1, count:]]), once[:, :count]


@mistake("You draw among the columns, so both directions of one edge can be held out as two edges.")
class DrawsColumns:
    def split_edges(edge_index, count, rng):
        held_out = edge_index[:, rng.choice(edge_index.shape[1], count, replace=False)]
        hidden = {frozenset(edge) for edge in held_out.T.tolist()}
        return edge_index[:, [set(edge) not in hidden for edge in edge_index.T.tolist()]], held_out


def are_edges(pairs, edge_index, n):
    return np.isin(pairs[0] * n + pairs[1], edge_index[0] * n + edge_index[1])


@mistake("Some pairs join a node to itself. Those are not edges, but they are no negatives either.")
class LoopsAllowed:
    def sample_negatives(edge_index, n, count, rng):
        found = np.empty((2, 0), dtype=int)
        while found.shape[1] < count:
            pairs = rng.integers(n, size=(2, count))
            found = np.hstack([found, pairs[:, ~are_edges(pairs, edge_index, n)]])
        return found[:, :count]


@mistake("Some pairs are edges of the graph. Refuse those and draw again.")
class EdgesAllowed:
    def sample_negatives(edge_index, n, count, rng):
        return right_negatives(edge_index[:, :0], n, count, rng)


@mistake("There are too few pairs. Each one that you refuse has to be replaced.")
class NotToppedUp:
    def sample_negatives(edge_index, n, count, rng):
        pairs = rng.integers(n, size=(2, count))
        return pairs[:, (pairs[0] != pairs[1]) & ~are_edges(pairs, edge_index, n)]


@mistake(
    "You fix one node and then look for its partner, which favours pairs at nodes of high degree. "
    "When a pair is refused, draw both nodes again."
)
class OneEndRedrawn:
    def sample_negatives(edge_index, n, count, rng):
        free = ~np.eye(n, dtype=bool)
        free[edge_index[0], edge_index[1]] = False
        first = rng.choice(np.flatnonzero(free.any(axis=1)), count)
        return np.stack([first, (rng.random((count, n)) * free[first]).argmax(axis=1)])


@mistake(
    "You draw only up to the largest node in the edge list. Isolated nodes count too: use `n`."
)
class NodesFromEdgeList:
    def sample_negatives(edge_index, n, count, rng):
        return right_negatives(edge_index, edge_index.max() + 1, count, rng)
