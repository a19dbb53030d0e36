import torch
import torch.nn.functional as F

from gnnlab.authoring import alternative


@alternative
class ReduceAndMask:
    def scatter_mean(messages, edge_index, n):
        places = edge_index[1].unsqueeze(1).repeat(1, messages.size(1))
        start = torch.zeros((n, messages.size(1)), device=messages.device)
        return start.scatter_reduce_(0, places, messages, "mean", include_self=False)

    def scatter_max(messages, edge_index, n):
        places = edge_index[1].unsqueeze(1).repeat(1, messages.size(1))
        start = torch.full((n, messages.size(1)), -torch.inf).to(messages.device)
        largest = start.scatter_reduce(0, places, messages, "amax")
        return largest.masked_fill(largest.isinf(), 0)


@alternative
class OnlyNodesThatHear:
    def scatter_mean(messages, edge_index, n):
        nodes, slots, counts = edge_index[1].unique(return_inverse=True, return_counts=True)
        means = messages.new_zeros(n, messages.shape[1])
        return means.index_put((nodes[slots],), messages / counts[slots, None], accumulate=True)

    def scatter_max(messages, edge_index, n):
        ranked, by_value = messages.sort(dim=0)
        by_target = edge_index[1][by_value].argsort(dim=0, stable=True)
        counts = edge_index[1].bincount(minlength=n)
        largest = messages.new_zeros(n, messages.shape[1])
        largest[counts > 0] = ranked.gather(0, by_target)[counts.cumsum(0)[counts > 0] - 1]
        return largest


@alternative
class LoopsFirstThenDegrees:
    def with_loops(edge_index, n):
        nodes = edge_index.new_ones(n).nonzero().T
        return torch.hstack([edge_index, torch.vstack([nodes, nodes])])

    def gcn_weights(edge_index, weights, n):
        loops = torch.arange(n, device=weights.device).repeat(2, 1)
        sources, targets = torch.cat([edge_index, loops], 1)
        looped = F.pad(weights, (0, n), value=1.0).double()
        degrees = looped.new_zeros(n).scatter_add(0, targets, looped)
        return looped / (degrees[sources] * degrees[targets]).sqrt()


@alternative
class SortedBySourceToo:
    def to_csr(edge_index, n):
        keys, order = (edge_index[1] * n + (n - 1 - edge_index[0])).sort()
        starts = torch.arange(n + 1, device=keys.device) * n
        return [torch.searchsorted(keys, starts), n - 1 - keys % n, order]


@alternative
class CountsOfUniqueTargets:
    def to_csr(edge_index, n):
        nodes, counts = edge_index[1].unique(return_counts=True)
        indptr = edge_index.new_zeros(n + 1)
        indptr[nodes + 1] = counts
        order = edge_index[1].argsort(descending=True, stable=True).flip(0)
        return indptr.cumsum(0), edge_index[:, order][0], order


@alternative
class SparseMatrices:
    def csr_sum(indptr, indices, weights, x):
        return torch.sparse_csr_tensor(indptr, indices, weights, (len(x), len(x))) @ x

    def csr_mean(indptr, indices, x):
        rows = torch.repeat_interleave(indptr.diff())
        shares = 1 / indptr.diff()[rows]
        A = torch.sparse_coo_tensor(torch.stack([rows, indices]), shares, (len(x), len(x)))
        return torch.sparse.mm(A.coalesce(), x)


@alternative
class AsManyEdgesAsNodesAtOnce:
    def csr_sum(indptr, indices, weights, x):
        n, totals = len(x), x * 0
        rows = torch.repeat_interleave(indptr.diff())
        for start in range(0, len(rows), n):
            part = slice(start, start + n)
            totals.index_add_(0, rows[part], x[indices[part]] * weights[part, None])
        return totals

    def csr_mean(indptr, indices, x):
        degrees = indptr.diff()
        return csr_sum(indptr, indices, 1 / degrees.repeat_interleave(degrees), x)  # noqa: F821


@alternative
class SmallChunksWrittenInPlace:
    def gatv2_scores(S, T, a, edge_index, megabytes):
        m = edge_index.size(1)
        size = max(1, int(megabytes * 1e6 / (10 * 4 * S.size(1))))
        scores = torch.empty(m, device=S.device)
        for start in range(0, m, size):
            sources, targets = edge_index[:, start : start + size]
            z = S.index_select(0, sources) + T.index_select(0, targets)
            scores[start : start + size] = (torch.where(z > 0, z, 0.2 * z) * a).sum(1)
        return scores


@alternative
class ChunksOfFeatures:
    def gatv2_scores(S, T, a, edge_index, megabytes):
        sources, targets = edge_index
        width = max(1, int(megabytes * 1e6 / (16 * len(sources))))
        scores = 0
        for s, t, part in zip(S.split(width, 1), T.split(width, 1), a.split(width), strict=True):
            scores = scores + F.leaky_relu(s[sources] + t[targets], 0.2) @ part
        return scores


@alternative
class LogSumExpOverUniqueTargets:
    def edge_softmax(scores, edge_index, n):
        nodes, slots = edge_index[1].unique(return_inverse=True)
        places = slots[:, None].repeat(1, scores.shape[1])
        low = scores.new_full((len(nodes), scores.shape[1]), -torch.inf)
        shifted = scores - low.scatter_reduce(0, places, scores, "amax").gather(0, places)
        totals = torch.zeros_like(low).scatter_add(0, places, shifted.exp())
        return (shifted - totals.log()[slots]).exp()


@alternative
class UniqueRows:
    def refine(colours, edge_index, generator):
        palette, numbers = colours.unique(return_inverse=True)
        codes = torch.empty_like(palette).random_(2**61, generator=generator)
        heard = torch.zeros_like(colours).scatter_add_(
            0, edge_index[1], codes[numbers][edge_index[0]]
        )
        return torch.stack([heard, colours], dim=1).unique(dim=0, return_inverse=True)[1]


@alternative
class ExactByMergingPairs:
    def refine(colours, edge_index, generator):
        n = len(colours)
        keys = (edge_index[1] * (n + 1) + colours[edge_index[0]] + 1).sort().values
        rows, labels = keys // (n + 1), keys % (n + 1)
        signatures = colours
        while len(rows):
            counts = rows.bincount(minlength=n)
            places = torch.arange(len(rows), device=rows.device) - (counts.cumsum(0) - counts)[rows]
            base, done = labels.max() + 1, counts[rows] == 1
            signatures = (signatures * base).index_add(0, rows[done], labels[done])
            signatures = signatures.unique(return_inverse=True)[1]
            partners = torch.where(places + 1 < counts[rows], labels.roll(-1), 0)
            kept = (places % 2 == 0) & ~done
            pairs = (labels * base + partners)[kept]
            rows, labels = rows[kept], pairs.unique(return_inverse=True)[1] + 1
        return signatures


@alternative
class SymmetricSparseSteps:
    def rwse(indptr, indices, nodes, steps):
        n, degrees = len(indptr) - 1, indptr.diff()
        rows = degrees.repeat_interleave(degrees)
        S = torch.sparse_csr_tensor(indptr, indices, (rows * degrees[indices]) ** -0.5, (n, n))
        start = F.one_hot(nodes, n).T.float()
        power, returns = start, start.new_empty(len(nodes), steps)
        for step in range(steps):
            power = S @ power
            returns[:, step] = (start * power).sum(0)
        return returns
