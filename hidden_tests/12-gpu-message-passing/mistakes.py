import torch
import torch.nn.functional as F

from gnnlab.authoring import mistake
from reference.gpu_message_passing import csr_mean as right_mean
from reference.gpu_message_passing import edge_softmax as right_softmax
from reference.gpu_message_passing import gatv2_scores as right_scores
from reference.gpu_message_passing import scatter_mean as right_scatter_mean
from reference.gpu_message_passing import to_csr as right_csr


def added(values, places, n):
    return values.new_zeros(n, *values.shape[1:]).index_add(0, places, values)


def largest(values, places, n, include_self=False):
    start = values.new_zeros(n, values.shape[1])
    spread = places[:, None].expand_as(values)
    return start.scatter_reduce(0, spread, values, "amax", include_self=include_self)


def counted(places, n):
    return torch.bincount(places, minlength=n)


def normalised(edge_index, weights, degrees):
    scale = torch.where(degrees > 0, degrees.rsqrt(), 0)
    return torch.cat([scale[edge_index[0]] * weights * scale[edge_index[1]], scale * scale])


def row_of_each_edge(indptr):
    return torch.repeat_interleave(indptr.diff())


def bag_sum(indptr, indices, x, weights=None):
    return F.embedding_bag(indices, x, indptr[:-1], mode="sum", per_sample_weights=weights)


def scored(S, T, a, ends, slope=0.2):
    return F.leaky_relu(S[ends[0]] + T[ends[1]], slope) @ a


def chunks(edge_index, a, megabytes):
    return edge_index.split(int(megabytes * 1e6 / (16 * len(a))), dim=1)


def shares(powers, targets, n):
    return powers / added(powers, targets, n)[targets]


def codes(colours, generator):
    """A random code for each node's colour."""
    table = torch.randint(2**62, colours.shape, generator=generator, device=colours.device)
    return table[colours]


def ranks(values):
    return values.unique(return_inverse=True)[1]


def walked(step, indptr, nodes, steps):
    """Return probabilities from step 0 to `steps`."""
    columns = torch.arange(len(nodes), device=nodes.device)
    power = torch.zeros(len(indptr) - 1, len(nodes), device=nodes.device)
    power[nodes, columns] = 1
    returns = [power[nodes, columns]]
    for _ in range(steps):
        power = step(power)
        returns.append(power[nodes, columns])
    return torch.stack(returns, dim=1)


@mistake(
    "`scatter_mean` mixes the host with the device. Make each new tensor with `device=` an "
    "input's device, or with a method such as `new_zeros`."
)
class MeanOnTheHost:
    def scatter_mean(messages, edge_index, n):
        totals = torch.zeros(n, messages.shape[1]).index_add(0, edge_index[1], messages)
        return totals / counted(edge_index[1], n).clamp(min=1)[:, None]


@mistake("A node that receives nothing gets 0 / 0. Divide by at least 1.")
class MeanOfNothing:
    def scatter_mean(messages, edge_index, n):
        return added(messages, edge_index[1], n) / counted(edge_index[1], n)[:, None]


@mistake("Each node keeps only one of its messages. An indexed `+=` writes a repeated index once.")
class RepeatsLost:
    def scatter_mean(messages, edge_index, n):
        totals = messages.new_zeros(n, messages.shape[1])
        totals[edge_index[1]] += messages
        return totals / counted(edge_index[1], n).clamp(min=1)[:, None]


@mistake(
    "Your mean divides by one too many. `scatter_reduce` counts the starting value too, unless "
    "told not to."
)
class StartingZeroCounted:
    def scatter_mean(messages, edge_index, n):
        return added(messages, edge_index[1], n) / (counted(edge_index[1], n) + 1)[:, None]


@mistake("Negative maxima come out as 0, because the starting value competes. See `include_self`.")
class MaxFromZero:
    def scatter_max(messages, edge_index, n):
        return largest(messages, edge_index[1], n, include_self=True)


@mistake(
    "The means are right, but the operations grow with the graph. One scatter serves all nodes at"
    " once."
)
class MeanNodeByNode:
    def scatter_mean(messages, edge_index, n):
        inboxes = (messages[edge_index[1] == node] for node in range(n))
        return torch.stack([inbox.sum(0) / max(len(inbox), 1) for inbox in inboxes])


@mistake(
    "The means are right, but the data goes to the host and back. Do the work where the inputs are."
)
class MeanThroughTheHost:
    def scatter_mean(messages, edge_index, n):
        return right_scatter_mean(messages.cpu(), edge_index.cpu(), n).to(messages.device)


@mistake("`with_loops` mixes the host with the device. `torch.arange` needs `device=` too.")
class LoopsOnTheHost:
    def with_loops(edge_index, n):
        return torch.cat([edge_index, torch.arange(n).repeat(2, 1)], dim=1)


@mistake("Your degrees leave the loops out. Each node's degree starts from 1.")
class DegreesWithoutLoops:
    def gcn_weights(edge_index, weights, n):
        return normalised(edge_index, weights, added(weights, edge_index[1], n))


@mistake("Your degrees add up the weight that leaves a node. They should add up what arrives.")
class OutgoingDegrees:
    def gcn_weights(edge_index, weights, n):
        return normalised(edge_index, weights, added(weights, edge_index[0], n) + 1)


@mistake("Your degrees count the edges. They should add up their weights.")
class DegreesCountEdges:
    def gcn_weights(edge_index, weights, n):
        return normalised(edge_index, weights, counted(edge_index[1], n) + 1.0)


@mistake(
    "The values are right, but the gradient treats the degrees as constants. They depend on the "
    "weights too."
)
class DetachedDegrees:
    def gcn_weights(edge_index, weights, n):
        return normalised(edge_index, weights, added(weights.detach(), edge_index[1], n) + 1)


@mistake(
    "The values are right, but something of size n by n is made on the way. All you need is a "
    "degree for each node."
)
class DenseAdjacency:
    def gcn_weights(edge_index, weights, n):
        A = weights.new_zeros(n, n).index_put((edge_index[1], edge_index[0]), weights, True)
        return normalised(edge_index, weights, A.sum(1) + 1)


@mistake("Your rows list the edges that leave each node. They should list those that arrive.")
class GroupedBySource:
    def to_csr(edge_index, n):
        return right_csr(edge_index.flip(0), n)


@mistake("`indptr` has only the ends of the rows. It starts with a 0, where row 0 begins.")
class NoLeadingZero:
    def to_csr(edge_index, n):
        indptr, indices, order = right_csr(edge_index, n)
        return indptr[1:], indices, order


@mistake("`indptr` stops at the last node that receives an edge. `bincount` has a `minlength`.")
class LastRowsMissing:
    def to_csr(edge_index, n):
        _, indices, order = right_csr(edge_index, n)
        return F.pad(edge_index[1].bincount().cumsum(0), (1, 0)), indices, order


@mistake("Your `order` says where each edge went. It should say which edge is at each place.")
class InverseOrder:
    def to_csr(edge_index, n):
        indptr, indices, order = right_csr(edge_index, n)
        return indptr, indices, order.argsort()


@mistake("`indices` still has the sources in their old order. They move with their edges.")
class SourcesNotMoved:
    def to_csr(edge_index, n):
        indptr, _, order = right_csr(edge_index, n)
        return indptr, edge_index[0], order


@mistake(
    "The values are right, but wide features break the budget. `x[indices]` has a row for every "
    "edge."
)
class GathersEveryMessage:
    def csr_sum(indptr, indices, weights, x):
        return added(weights[:, None] * x[indices], row_of_each_edge(indptr), len(x))

    def csr_mean(indptr, indices, x):
        totals = added(x[indices], row_of_each_edge(indptr), len(x))
        return totals / indptr.diff().clamp(min=1)[:, None]


@mistake("The values are right, but many nodes break the budget. Is there a dense n by n matrix?")
class DenseProduct:
    def csr_sum(indptr, indices, weights, x):
        A = x.new_zeros(len(x), len(x))
        return A.index_put_((row_of_each_edge(indptr), indices), weights, True) @ x


@mistake(
    "`csr_sum` gives every edge the weight 1. Each source's row is scaled by its edge's weight."
)
class WeightsIgnored:
    def csr_sum(indptr, indices, weights, x):
        return bag_sum(indptr, indices, x)


@mistake(
    "Your result has a row too many: the last entry of `indptr` was taken for the start of "
    "another. See `include_last_offset`."
)
class ExtraRow:
    def csr_sum(indptr, indices, weights, x):
        return F.embedding_bag(indices, x, indptr, mode="sum", per_sample_weights=weights)

    def csr_mean(indptr, indices, x):
        return F.embedding_bag(indices, x, indptr, mode="mean")


@mistake("`csr_mean` gives 0 / 0 for an empty row. Divide by at least 1.")
class MeanOfEmptyRow:
    def csr_mean(indptr, indices, x):
        return bag_sum(indptr, indices, x) / indptr.diff()[:, None]


@mistake(
    "The values are right, but no gradient reaches `x`. `nn.Parameter`, `from_pretrained` and "
    "`.detach()` all cut it off."
)
class DetachedFeatures:
    def csr_sum(indptr, indices, weights, x):
        return bag_sum(indptr, indices, x.detach(), weights)


@mistake(
    "The scores are right, but too many rows are alive at once. Count every (chunk, d) tensor in "
    "your formula, at 4 bytes a number."
)
class AllAtOnce:
    def gatv2_scores(S, T, a, edge_index, megabytes):
        return scored(S, T, a, edge_index)


@mistake(
    "The scores are right, but wide features break the budget. Work out a chunk's length from "
    "`megabytes` and d."
)
class FixedChunk:
    def gatv2_scores(S, T, a, edge_index, megabytes):
        return torch.cat([scored(S, T, a, ends) for ends in edge_index.split(1000, dim=1)])


@mistake("The two ends are swapped. S is read at the source, in row 0, and T at the target.")
class EndsSwapped:
    def gatv2_scores(S, T, a, edge_index, megabytes):
        return right_scores(T, S, a, edge_index, megabytes)


@mistake("Negative entries are scaled by 0.01, which is PyTorch's default. The slope here is 0.2.")
class DefaultSlope:
    def gatv2_scores(S, T, a, edge_index, megabytes):
        parts = chunks(edge_index, a, megabytes)
        return torch.cat([scored(S, T, a, ends, slope=0.01) for ends in parts])


@mistake("The last edges are left at 0. The final chunk is usually shorter than the others.")
class LastChunkDropped:
    def gatv2_scores(S, T, a, edge_index, megabytes):
        size = int(megabytes * 1e6 / (16 * len(a)))
        scores = a.new_zeros(edge_index.shape[1])
        for start in range(0, len(scores) - size + 1, size):
            scores[start : start + size] = scored(S, T, a, edge_index[:, start : start + size])
        return scores


@mistake(
    "The scores are right, but carry no gradient. Leave `no_grad` and `.detach()` to the caller."
)
class ScoresWithoutGradient:
    def gatv2_scores(S, T, a, edge_index, megabytes):
        with torch.no_grad():
            return right_scores(S, T, a, edge_index, megabytes)


@mistake(
    "Large scores overflow: in float32, exp(89) is infinite. Subtract each node's largest first."
)
class NoShift:
    def edge_softmax(scores, edge_index, n):
        return shares(scores.exp(), edge_index[1], n)


@mistake(
    "One shift serves the whole graph, so a node whose scores are all low gets 0 / 0. Each node "
    "and head needs its own."
)
class OneShiftForAll:
    def edge_softmax(scores, edge_index, n):
        shift = scores.max() if len(scores) else 0
        return shares((scores - shift).exp(), edge_index[1], n)


@mistake(
    "A node whose scores are all far below 0 gets 0 / 0, as its maximum started from 0. See "
    "`include_self`."
)
class ShiftFromZero:
    def edge_softmax(scores, edge_index, n):
        shift = largest(scores, edge_index[1], n, include_self=True)[edge_index[1]]
        return shares((scores - shift).exp(), edge_index[1], n)


@mistake("Scores far apart at one node overflow. Only its largest score is a safe shift.")
class ShiftByMean:
    def edge_softmax(scores, edge_index, n):
        shift = right_scatter_mean(scores, edge_index, n)[edge_index[1]]
        return shares((scores - shift).exp(), edge_index[1], n)


@mistake(
    "Your weights add up to 1 over the edges that leave a node. They should over those that arrive."
)
class OverSources:
    def edge_softmax(scores, edge_index, n):
        return right_softmax(scores, edge_index.flip(0), n)


@mistake(
    "The values are right, but the gradient treats the denominator as a constant. Only the shift "
    "may be detached."
)
class DetachedTotals:
    def edge_softmax(scores, edge_index, n):
        targets = edge_index[1]
        powers = (scores - largest(scores.detach(), targets, n)[targets]).exp()
        return powers / added(powers.detach(), targets, n)[targets]


@mistake(
    "Nodes of different colours merge when they hear the same. The old colour is part of the "
    "signature."
)
class OwnColourForgotten:
    def refine(colours, edge_index, generator):
        return ranks(added(codes(colours, generator)[edge_index[0]], edge_index[1], len(colours)))


@mistake(
    "A node's own colour counts as one more neighbour, so red hearing blue equals blue hearing "
    "red. It needs codes of its own."
)
class OneTableOfCodes:
    def refine(colours, edge_index, generator):
        code = codes(colours, generator)
        return ranks(code.index_add(0, edge_index[1], code[edge_index[0]]))


@mistake(
    "Different multisets merge when their colours have the same sum, as 1 + 3 and 2 + 2 do. Add "
    "up codes."
)
class ColoursAddedUp:
    def refine(colours, edge_index, generator):
        heard = added(colours[edge_index[0]], edge_index[1], len(colours))
        return ranks(heard * len(colours) + colours)


@mistake("Your nodes hear along the edges that leave them. They should hear those that arrive.")
class HearsTargets:
    def refine(colours, edge_index, generator):
        own, sent = codes(colours, generator), codes(colours, generator)
        return ranks(own.index_add(0, edge_index[0], sent[edge_index[1]]))


@mistake("These are not yet colours from 0 to n - 1. Number the different signatures.")
class SignaturesReturned:
    def refine(colours, edge_index, generator):
        own, sent = codes(colours, generator), codes(colours, generator)
        return own.index_add(0, edge_index[1], sent[edge_index[0]])


@mistake(
    "A few colours merge or split by chance. A float32 has only 24 bits, and its sums depend on "
    "their order."
)
class FloatCodes:
    def refine(colours, edge_index, generator):
        own, sent = codes(colours, generator).float(), codes(colours, generator).float()
        return ranks(own.index_add(0, edge_index[1], sent[edge_index[0]]))


@mistake("A few colours merge by chance on a large graph. Codes of 32 bits are too short.")
class ShortCodes:
    def refine(colours, edge_index, generator):
        own, sent = codes(colours, generator) % 2**32, codes(colours, generator) % 2**32
        return ranks(own.index_add(0, edge_index[1], sent[edge_index[0]]))


@mistake(
    "The colours are right, but break the budget. Is there a table with a row for each node? "
    "Padding makes every row as long as a hub's."
)
class PaddedRows:
    def refine(colours, edge_index, generator):
        n = len(colours)
        keys = (edge_index[1] * n + colours[edge_index[0]]).sort().values
        rows, degrees = keys // n, counted(edge_index[1], n)
        places = torch.arange(len(keys), device=keys.device) - (degrees.cumsum(0) - degrees)[rows]
        table = colours.new_full((n, int(degrees.max()) + 1), -1)
        table[rows, places], table[:, -1] = keys % n, colours
        return table.unique(dim=0, return_inverse=True)[1]


@mistake(
    "The colours are right, but the graph goes to the host to get them. `torch.unique` can "
    "replace a dictionary."
)
class PythonPalette:
    def refine(colours, edge_index, generator):
        old, palette = colours.tolist(), {}
        heard = [[] for _ in old]
        for source, target in edge_index.T.tolist():
            heard[target].append(old[source])
        signatures = [(own, *sorted(inbox)) for own, inbox in zip(old, heard, strict=True)]
        return colours.new_tensor([palette.setdefault(each, len(palette)) for each in signatures])


@mistake("Your first column is step 0, where every walk is at home. Take a step before you read.")
class FromStepZero:
    def rwse(indptr, indices, nodes, steps):
        return walked(lambda x: right_mean(indptr, indices, x), indptr, nodes, steps)[:, :-1]


@mistake(
    "These are numbers of closed walks, from A. A step of P takes the mean over the neighbours."
)
class CountsWalks:
    def rwse(indptr, indices, nodes, steps):
        return walked(lambda x: bag_sum(indptr, indices, x), indptr, nodes, steps)[:, 1:]


@mistake("Your result has a row for each step. It should have a row for each node.")
class StepsByNodes:
    def rwse(indptr, indices, nodes, steps):
        return walked(lambda x: right_mean(indptr, indices, x), indptr, nodes, steps)[:, 1:].T


@mistake(
    "The values are right, but many nodes break the budget. Neither P nor I may be dense: start "
    "from b columns only."
)
class DenseTransitions:
    def rwse(indptr, indices, nodes, steps):
        n = len(indptr) - 1
        P = right_mean(indptr, indices, torch.eye(n, device=nodes.device))
        return walked(lambda x: P @ x, indptr, nodes, steps)[:, 1:]


@mistake(
    "The values are right, but many starting nodes break the budget. Gathering makes an (m, b) "
    "tensor; take each step as in q4."
)
class GathersEveryWalk:
    def rwse(indptr, indices, nodes, steps):
        rows, degrees = row_of_each_edge(indptr), indptr.diff().clamp(min=1)[:, None]

        def step(x):
            return added(x[indices], rows, len(x)) / degrees

        return walked(step, indptr, nodes, steps)[:, 1:]
