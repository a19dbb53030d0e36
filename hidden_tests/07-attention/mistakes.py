import numpy as np

from gnnlab.authoring import mistake
from reference.attention import comparison as right_comparison
from reference.attention import (
    gat_scores,
    gatv2_scores,
    global_attention,
    layer_norm,
    leaky_relu,
    segment_softmax,
    weighted_sum,
    with_loops,
)


def shares(powers, groups, n):
    return powers / np.bincount(groups, powers, n)[groups]


def less_largest(scores, groups, n, floor=-np.inf):
    largest = np.full(n, floor)
    np.maximum.at(largest, groups, scores)
    return scores - largest[groups]


@mistake("The weights add up to 1 over the edges that leave a node. Group them by target.")
class GroupedBySource:
    def segment_softmax(scores, edge_index, n):
        return shares(np.exp(less_largest(scores, edge_index[0], n)), edge_index[0], n)


@mistake("This is one softmax over all the edges. Each target has a softmax of its own.")
class OneSoftmax:
    def segment_softmax(scores, edge_index, n):
        powers = np.exp(scores - scores.max(initial=-(10**9)))
        return powers / powers.sum()


@mistake("`exp` overflows on large scores. First subtract each target's largest score.")
class NoShift:
    def segment_softmax(scores, edge_index, n):
        return shares(np.exp(scores), edge_index[1], n)


@mistake("One shift for all edges leaves 0 / 0 at a target with low scores. Shift each by its own.")
class OneShift:
    def segment_softmax(scores, edge_index, n):
        return shares(np.exp(scores - scores.max(initial=-(10**9))), edge_index[1], n)


@mistake("Your running maximum starts at 0, so very negative scores are not shifted up.")
class MaximumFromZero:
    def segment_softmax(scores, edge_index, n):
        return shares(np.exp(less_largest(scores, edge_index[1], n, 0.0)), edge_index[1], n)


def both_terms(H, edge_index, W, a_target, a_source):
    return (H @ W @ a_target)[edge_index[1]], (H @ W @ a_source)[edge_index[0]]


@mistake("The two ends are swapped. Row 0 of `edge_index` holds the sources, row 1 the targets.")
class EndsSwapped:
    def gat_scores(H, edge_index, W, a_target, a_source):
        return leaky_relu(sum(both_terms(H, edge_index[::-1], W, a_target, a_source)))


@mistake("Negative scores are 20 times too small. GAT's slope is 0.2, not the usual 0.01.")
class UsualSlope:
    def gat_scores(H, edge_index, W, a_target, a_source):
        u = sum(both_terms(H, edge_index, W, a_target, a_source))
        return np.maximum(u, 0.01 * u)


@mistake("Negative scores are 5 times too large: the LeakyReLU is missing.")
class LinearScores:
    def gat_scores(H, edge_index, W, a_target, a_source):
        return sum(both_terms(H, edge_index, W, a_target, a_source))


@mistake("You apply LeakyReLU to each end's term. It is applied once, to their sum.")
class LeakyOnEachTerm:
    def gat_scores(H, edge_index, W, a_target, a_source):
        return sum(map(leaky_relu, both_terms(H, edge_index, W, a_target, a_source)))


def each_head(H, edges, W, a_target, a_source):
    scores = [gat_scores(H, edges, *head) for head in zip(W, a_target, a_source, strict=True)]
    alphas = [segment_softmax(one, edges, len(H)) for one in scores]
    return [weighted_sum(alpha, H @ W[k], edges) for k, alpha in enumerate(alphas)]


@mistake("No node attends to itself. Add a loop at every node before scoring the edges.")
class GatWithoutLoops:
    def gat_layer(H, edge_index, W, a_target, a_source, concat):
        heads = each_head(H, edge_index, W, a_target, a_source)
        return np.hstack(heads) if concat else np.mean(heads, axis=0)


@mistake("The heads' columns are interleaved. Each head fills one block of adjacent columns.")
class HeadsInterleaved:
    def gat_layer(H, edge_index, W, a_target, a_source, concat):
        heads = np.dstack(each_head(H, with_loops(edge_index, len(H)), W, a_target, a_source))
        return heads.reshape(len(H), -1) if concat else heads.mean(axis=2)


@mistake("Without `concat` you add the heads up. They should be averaged.")
class HeadsSummed:
    def gat_layer(H, edge_index, W, a_target, a_source, concat):
        heads = each_head(H, with_loops(edge_index, len(H)), W, a_target, a_source)
        return np.hstack(heads) if concat else sum(heads)


@mistake("Each node gets just its own row of H W. An edge should carry the row of its source.")
class ValuesOfTargets:
    def gat_layer(H, edge_index, W, a_target, a_source, concat):
        return np.hstack(H @ W) if concat else (H @ W).mean(axis=0)


@mistake("You apply `a` before the LeakyReLU, which is GAT again. In GATv2 it comes after.")
class VectorFirst:
    def gatv2_scores(H, edge_index, W_target, W_source, a):
        return leaky_relu((H[edge_index[1]] @ W_target + H[edge_index[0]] @ W_source) @ a)


@mistake("The two matrices are swapped. `W_source` goes with row 0 of `edge_index`.")
class MatricesSwapped:
    def gatv2_scores(H, edge_index, W_target, W_source, a):
        return leaky_relu(H[edge_index[0]] @ W_target + H[edge_index[1]] @ W_source) @ a


@mistake("The LeakyReLU is missing, so the score is linear in both ends.")
class LinearV2:
    def gatv2_scores(H, edge_index, W_target, W_source, a):
        return (H[edge_index[1]] @ W_target + H[edge_index[0]] @ W_source) @ a


@mistake("The values that are averaged come from `W_target`. They should come from `W_source`.")
class ValuesFromTargetMatrix:
    def gatv2_layer(H, edge_index, W_target, W_source, a):
        edges = with_loops(edge_index, len(H))
        alpha = segment_softmax(gatv2_scores(H, edges, W_target, W_source, a), edges, len(H))
        return weighted_sum(alpha, H @ W_target, edges)


@mistake("The layer leaves the loops out. As in GAT, every node also attends to itself.")
class V2WithoutLoops:
    def gatv2_layer(H, edge_index, W_target, W_source, a):
        scores = gatv2_scores(H, edge_index, W_target, W_source, a)
        return weighted_sum(segment_softmax(scores, edge_index, len(H)), H @ W_source, edge_index)


@mistake("Each node keeps only one message, as with `out[targets] += ...`. Use `np.add.at`.")
class OneMessageKept:
    def gatv2_layer(H, edge_index, W_target, W_source, a):
        edges = with_loops(edge_index, len(H))
        alpha = segment_softmax(gatv2_scores(H, edges, W_target, W_source, a), edges, len(H))
        out = np.zeros((len(H), len(a)))
        out[edges[1]] += alpha[:, None] * (H @ W_source)[edges[0]]
        return out


@mistake("The score grows with the difference, so each node ranks itself last. Mind the sign.")
class RanksItselfLast:
    def dynamic_witness(H):
        W = np.hstack([np.eye(H.shape[1]), -np.eye(H.shape[1])])
        return W, -W, np.full(W.shape[1], 2.0)


@mistake("The ranking is right, but the lead can be as small as 0.8. Scale the scores up.")
class LeadTooSmall:
    def dynamic_witness(H):
        W = np.hstack([np.eye(H.shape[1]), -np.eye(H.shape[1])])
        return W, -W, -np.ones(W.shape[1])


@mistake("One column for a feature punishes a difference in one direction and rewards the other.")
class OneSided:
    def dynamic_witness(H):
        W = np.eye(H.shape[1])
        return W, -W, np.full(len(W), -2.0)


@mistake("You compare the sums of the rows, and different rows can have the same sum.")
class ComparesSums:
    def dynamic_witness(H):
        W = np.tile([1.0, -1.0], (H.shape[1], 1))
        return W, -W, np.full(2, -2.0)


@mistake("You read each row as a decimal number, but entries from -9 to 9 make 19 digits, not 10.")
class DecimalDigits:
    def dynamic_witness(H):
        W = np.outer(10.0 ** np.arange(H.shape[1]), [1, -1])
        return W, -W, np.full(2, -2.0)


def products(H, W_Q, W_K):
    return H @ W_Q @ (H @ W_K).T


def softmax_in_graphs(scores, batch, elsewhere=-np.inf, axis=1):
    scores = np.where(batch[:, None] == batch, scores, elsewhere)
    powers = np.exp(scores - scores.max(axis=axis, keepdims=True))
    return powers / powers.sum(axis=axis, keepdims=True)


@mistake("The dot products are not scaled. Divide them by the root of the keys' width.")
class Unscaled:
    def global_attention(H, batch, W_Q, W_K, W_V, bias):
        return softmax_in_graphs(products(H, W_Q, W_K) + bias, batch) @ H @ W_V


@mistake("The bias is divided by sqrt(c) too. It is added after the scaling.")
class BiasScaled:
    def global_attention(H, batch, W_Q, W_K, W_V, bias):
        scores = (products(H, W_Q, W_K) + bias) / W_Q.shape[1] ** 0.5
        return softmax_in_graphs(scores, batch) @ H @ W_V


@mistake("Nodes attend to the nodes of other graphs. Use `batch` to keep the graphs apart.")
class AcrossGraphs:
    def global_attention(H, batch, W_Q, W_K, W_V, bias):
        scores = products(H, W_Q, W_K) / W_Q.shape[1] ** 0.5 + bias
        return softmax_in_graphs(scores, 0 * batch) @ H @ W_V


@mistake("Other graphs get the score 0, and exp(0) is 1. It is their weight that must be 0.")
class MaskedByProduct:
    def global_attention(H, batch, W_Q, W_K, W_V, bias):
        scores = products(H, W_Q, W_K) / W_Q.shape[1] ** 0.5 + bias
        return softmax_in_graphs(scores, batch, elsewhere=0) @ H @ W_V


@mistake("The columns of your alpha add up to 1. It is each row, a node's weights, that should.")
class SoftmaxDownColumns:
    def global_attention(H, batch, W_Q, W_K, W_V, bias):
        scores = products(H, W_Q, W_K) / W_Q.shape[1] ** 0.5 + bias
        return softmax_in_graphs(scores, batch, axis=0) @ H @ W_V


@mistake("You add 1e-5 to the standard deviation. It is added to the variance, under the root.")
class EpsilonOutsideRoot:
    def layer_norm(H):
        return (H - H.mean(axis=1, keepdims=True)) / (H.std(axis=1, keepdims=True) + 1e-5)


@mistake("Your variance divides by d - 1. Layer normalisation divides by d.")
class SampleVariance:
    def layer_norm(H):
        variance = H.var(axis=1, keepdims=True, ddof=1)
        return (H - H.mean(axis=1, keepdims=True)) / np.sqrt(variance + 1e-5)


@mistake("You normalise each feature over the nodes. Normalise each node over its features.")
class NormOverNodes:
    def layer_norm(H):
        return (H - H.mean(axis=0)) / np.sqrt(H.var(axis=0) + 1e-5)


@mistake("The feed-forward block is missing: `W_1` and `W_2` have no effect on your result.")
class NoFeedForward:
    def gps_layer(H, A, batch, W_local, W_Q, W_K, W_V, W_1, W_2):
        T = layer_norm(H + global_attention(H, batch, W_Q, W_K, W_V, 0 * A))
        return layer_norm(layer_norm(H + np.maximum(A @ H @ W_local, 0)) + T)


@mistake("The two branches lack their residual connections. Each adds H before it is normalised.")
class NoResiduals:
    def gps_layer(H, A, batch, W_local, W_Q, W_K, W_V, W_1, W_2):
        T = layer_norm(global_attention(H, batch, W_Q, W_K, W_V, 0 * A))
        S = layer_norm(np.maximum(A @ H @ W_local, 0)) + T
        return layer_norm(S + np.maximum(S @ W_1, 0) @ W_2)


def hops(A, diagonal=0):
    D = np.where(A > 0, 1.0, np.inf)
    np.fill_diagonal(D, diagonal)
    for k in range(len(A)):
        D = np.minimum(D, D[:, [k]] + D[[k]])
    return D


def looked_up(D, b):
    return b[np.minimum(D, len(b) - 1).astype(int)]


@mistake("Nodes that no path joins get the last entry of `b`. They have a bias of their own.")
class UnreachableAsFar:
    def distance_bias(A, b, b_unreachable):
        return looked_up(hops(A), b)


@mistake("Nodes more than K edges apart get `b_unreachable`. A path joins them, so they get b[K].")
class FarAsUnreachable:
    def distance_bias(A, b, b_unreachable):
        return np.where(hops(A) < len(b), looked_up(hops(A), b), b_unreachable)


@mistake("You measure a node's distance to itself by a walk out and back. That distance is 0.")
class OutAndBack:
    def distance_bias(A, b, b_unreachable):
        D = hops(A, diagonal=np.inf)
        return np.where(np.isfinite(D), looked_up(D, b), b_unreachable)


@mistake("These are the distances themselves. Use each to look its bias up in `b`.")
class DistancesReturned:
    def distance_bias(A, b, b_unreachable):
        return np.where(np.isfinite(hops(A)), np.minimum(hops(A), len(b) - 1), b_unreachable)


def table_with(**rows):
    return right_comparison | {name: tuple(row.split()) for name, row in rows.items()}


@mistake("GAT's weights depend on the target, but its ranking of the sources does not.")
class GatCalledDynamic:
    comparison = table_with(GAT="local dynamic no no")


@mistake("Without encodings, GPS's attention sees the same six feature vectors in both graphs.")
class GpsSeparatesRings:
    comparison = table_with(GPS="global dynamic yes yes")


@mistake("A bias changes the weights, but any weighted mean of equal values is that value.")
class GraphormerSeesDegree:
    comparison = table_with(Graphormer="global dynamic yes yes")


@mistake("GCN is not a mean: its coefficients add up to more at the hub than at a leaf.")
class GcnTakenForMean:
    comparison = table_with(GCN="local none no no")
