from itertools import accumulate, combinations

import numpy as np
from scipy import sparse

from gnnlab.authoring import alternative


@alternative
class ListsOfNeighbours:
    def to_csr(edge_index, n):
        rows = [sorted(j for j, i in edge_index.T.tolist() if i == node) for node in range(n)]
        return [[0, *accumulate(map(len, rows))], [j for row in rows for j in row]]


@alternative
class OneSortedKey:
    def to_csr(edge_index, n):
        targets, sources = np.divmod(np.sort(edge_index[1] * n + edge_index[0]), n)
        return np.searchsorted(targets, np.arange(n + 1)).astype(np.int32), sources


@alternative
class ReservoirFromTheLastNode:
    def sample_neighbours(indptr, indices, nodes, fanout, rng):
        sources, targets = [], []
        for node in reversed(nodes):
            row = indices[indptr[node] : indptr[node + 1]].tolist()
            kept = row[:fanout]
            for seen in range(fanout, len(row)):
                if (place := rng.integers(seen + 1)) < fanout:
                    kept[place] = row[seen]
            sources += kept
            targets += [node] * len(kept)
        return [sources, targets]


@alternative
class SmallestRandomKeys:
    def sample_neighbours(indptr, indices, nodes, fanout, rng):
        targets = np.repeat(np.arange(len(indptr) - 1), np.diff(indptr))
        order = np.lexsort((rng.random(len(indices)), targets))
        rank = np.arange(len(indices)) - indptr[targets]
        keep = order[(rank < fanout) & np.isin(targets, nodes)]
        return np.stack([indices[keep], targets[keep]])[:, rng.permutation(len(keep))]


@alternative
class ChoiceFromAChildGenerator:
    def sample_neighbours(indptr, indices, nodes, fanout, rng):
        [child], edges = rng.spawn(1), []
        for i in nodes:
            row = indices[indptr[i] : indptr[i + 1]]
            row = child.choice(row, fanout, replace=False) if len(row) > fanout else row
            edges += [(j, i) for j in row]
        return np.array(edges).reshape(-1, 2).T


@alternative
class SparseInSinglePrecision:
    def sage_layer(H, edge_index, num_targets, W):
        H, (W_self, W_mean) = H.astype(np.float32), np.split(W.astype(np.float32), 2)
        shares = 1 / np.bincount(edge_index[1])[edge_index[1]].astype(np.float32)
        A = sparse.csr_array((shares, edge_index[::-1]), shape=(num_targets, len(H)))
        return H[:num_targets] @ W_self + A @ (H @ W_mean)


@alternative
class ByFirstAppearanceFromTheEnd:
    def make_block(targets, edge_index):
        position = {node: k for k, node in enumerate(targets)}
        local = [[position.setdefault(i, len(position)) for i in row[::-1]] for row in edge_index]
        return list(position), local


@alternative
class RecursiveWithItsOwnDraws:
    def sample_blocks(indptr, indices, batch, fanouts, rng):
        def blocks_for(targets, fanouts):
            if not fanouts:
                return ()
            position, edges = {node: k for k, node in enumerate(targets)}, []
            for i in sorted(targets, reverse=True):
                row = sorted(indices[indptr[i] : indptr[i + 1]], key=lambda _: rng.random())
                for j in row[: fanouts[-1]]:
                    edges.append((position.setdefault(j, len(position)), position[i]))
            block = [list(position), np.array(edges).reshape(-1, 2).T]
            return (*blocks_for(block[0], fanouts[:-1]), block)

        return blocks_for(batch.tolist(), fanouts)


@alternative
class OneMessageAtATime:
    def embed_new_node(x, neighbours, stored, weights):
        for H, W in zip(stored, weights, strict=True):
            z = x @ W[: len(x)] + sum(H[j] @ W[len(x) :] / len(neighbours) for j in neighbours)
            x = z * (z > 0)
        return z.tolist()


@alternative
class PartByPart:
    def cluster_batch(edge_index, parts, chosen):
        nodes = [i for part in chosen for i in range(len(parts)) if parts[i] == part]
        A = np.zeros((len(parts), len(parts)))
        A[edge_index[0], edge_index[1]] = 1
        return nodes, A[np.ix_(nodes, nodes)].nonzero()


@alternative
class OneEdgeAtATime:
    def split_edges(edge_index, count, rng):
        kept, held_out = edge_index.T.tolist(), []
        for _ in range(count):
            u, v = kept.pop(rng.integers(len(kept)))
            kept.remove([v, u])
            held_out.append([u, v])
        return np.transpose(kept).tolist(), np.transpose(held_out).tolist()


@alternative
class FromTheListOfNonEdges:
    def sample_negatives(edge_index, n, count, rng):
        joined = set(map(tuple, edge_index.T.tolist()))
        free = np.array([pair for pair in combinations(range(n), 2) if pair not in joined])
        return free.repeat(rng.multinomial(count, [1 / len(free)] * len(free)), axis=0).T


@alternative
class OnePairAtATime:
    def sample_negatives(edge_index, n, count, rng):
        pairs = []
        while len(pairs) < count:
            u, v = rng.choice(n, 2, replace=False)
            if not ((edge_index[0] == u) & (edge_index[1] == v)).any():
                pairs.append((u, v))
        return list(zip(*pairs, strict=True))
