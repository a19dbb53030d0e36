import numpy as np

from gnnlab.authoring import mistake
from reference.pooling import batch_graphs as right_batch
from reference.pooling import count_features as right_counts
from reference.pooling import diffpool as right_diffpool
from reference.pooling import padded_readout as right_padded
from reference.pooling import readout as right_readout
from reference.pooling import soft_assignment as right_assignment


def shifted_by(features, edge_indices, starts):
    X, _, batch = right_batch(features, edge_indices)
    return X, np.hstack([edges + starts[g] for g, edges in enumerate(edge_indices)]), batch


@mistake("The edges keep their old numbers, so they all land on the batch's first nodes.")
class NoShift:
    def batch_graphs(features, edge_indices):
        return shifted_by(features, edge_indices, [0] * len(features))


@mistake("The shift comes from the largest node in the edges, which misses isolated nodes.")
class ShiftFromEdges:
    def batch_graphs(features, edge_indices):
        sizes = [edges.max(initial=0) + 1 for edges in edge_indices]
        return shifted_by(features, edge_indices, np.cumsum([0, *sizes]))


@mistake("A graph is shifted by the size of the one before it. All the earlier graphs count.")
class ShiftNotAccumulated:
    def batch_graphs(features, edge_indices):
        return shifted_by(features, edge_indices, [0, *map(len, features)])


@mistake("Each shift includes the graph's own size. The first graph should not move at all.")
class ShiftIncludesSelf:
    def batch_graphs(features, edge_indices):
        return shifted_by(features, edge_indices, np.cumsum([len(X) for X in features]))


@mistake("The mean divides by the size of the whole batch. Each graph has a size of its own.")
class MeanOverBatch:
    def readout(H, batch, num_graphs, pool):
        if pool == "mean":
            return right_readout(H, batch, num_graphs, "sum") / len(H)
        return right_readout(H, batch, num_graphs, pool)


@mistake("The maximum never falls below 0. A column of negative features has a negative maximum.")
class MaxFromZero:
    def readout(H, batch, num_graphs, pool):
        pooled = right_readout(H, batch, num_graphs, pool)
        return np.maximum(pooled, 0) if pool == "max" else pooled


@mistake("Only a graph's last node is added. Indexed `+=` writes once to an index that repeats.")
class RepeatsLost:
    def readout(H, batch, num_graphs, pool):
        if pool == "max":
            return right_readout(H, batch, num_graphs, pool)
        total = np.zeros((num_graphs, H.shape[1]))
        total[batch] += H
        sizes = np.maximum(np.bincount(batch, minlength=num_graphs), 1)
        return total / sizes[:, None] if pool == "mean" else total


@mistake("An empty graph gets a mean of NaN or a maximum of minus infinity. Its row should be 0.")
class EmptyGraphsUnguarded:
    def readout(H, batch, num_graphs, pool):
        pooled = right_readout(H, batch, num_graphs, pool)
        empty = np.bincount(batch, minlength=num_graphs) == 0
        pooled[empty] = {"sum": 0, "mean": np.nan, "max": -np.inf}[pool]
        return pooled


@mistake("Graphs with no nodes are left out. Every one of the `num_graphs` graphs needs its row.")
class EmptyGraphsDropped:
    def readout(H, batch, num_graphs, pool):
        return right_readout(H, batch, num_graphs, pool)[np.unique(batch)]


@mistake("The padding is pooled with the real nodes. It need not hold zeros: use the mask.")
class MaskIgnored:
    def padded_readout(H, mask, pool):
        return getattr(np, pool)(H, axis=1)


@mistake("The mean divides by the number of slots. Only the real nodes count.")
class MeanOverSlots:
    def padded_readout(H, mask, pool):
        if pool == "mean":
            return (H * mask[:, :, None]).mean(axis=1)
        return right_padded(H, mask, pool)


@mistake("Padding that is set to 0 wins the maximum when the real values are negative.")
class ZeroedPaddingWins:
    def padded_readout(H, mask, pool):
        if pool == "max":
            return (H * mask[:, :, None]).max(axis=1)
        return right_padded(H, mask, pool)


@mistake("You lower the padding by a constant, so a huge value still wins. Replace it instead.")
class PaddingOnlyLowered:
    def padded_readout(H, mask, pool):
        if pool == "max":
            return (H - 1e9 * ~mask[:, :, None]).max(axis=1)
        return right_padded(H, mask, pool)


@mistake("You take the first slots for the real nodes. Padding may be in any slot.")
class PaddingAssumedLast:
    def padded_readout(H, mask, pool):
        return right_padded(H, np.sort(mask, axis=1)[:, ::-1], pool)


def chained(*widths):
    return [(widths[k], widths[k + 1]) for k in range(len(widths) - 1)]


@mistake("The head lacks its output layer, which follows the layers of `classifier_dims`.")
class NoOutputLayer:
    def classifier_shapes(input_dim, hidden_dims, classifier_dims, num_classes):
        return chained(input_dim, *hidden_dims), chained(hidden_dims[-1], *classifier_dims)


@mistake("The head starts from `input_dim`. It receives the width of the last GCN layer.")
class HeadFromInput:
    def classifier_shapes(input_dim, hidden_dims, classifier_dims, num_classes):
        return chained(input_dim, *hidden_dims), chained(input_dim, *classifier_dims, num_classes)


@mistake("The head starts from the narrowest GCN layer. It receives the width of the last one.")
class HeadFromNarrowest:
    def classifier_shapes(input_dim, hidden_dims, classifier_dims, num_classes):
        head = chained(min(hidden_dims), *classifier_dims, num_classes)
        return chained(input_dim, *hidden_dims), head


@mistake("Each shape is the wrong way round. In H W, the width that a layer takes comes first.")
class ShapesTransposed:
    def classifier_shapes(input_dim, hidden_dims, classifier_dims, num_classes):
        gcn = chained(input_dim, *hidden_dims)
        head = chained(hidden_dims[-1], *classifier_dims, num_classes)
        return [shape[::-1] for shape in gcn], [shape[::-1] for shape in head]


def relu(Z):
    return np.maximum(Z, 0)


def embedded(A_hat, H, gcn_weights):
    for W in gcn_weights:
        H = relu(A_hat @ H @ W)
    return H


def pooled_by(H, batch, pool):
    return right_readout(H, batch, batch.max() + 1, pool)


def through(head, H, activation=relu):
    for W, b in head[:-1]:
        H = activation(H @ W + b)
    return H @ head[-1][0] + head[-1][1]


@mistake("No logit is negative: the head's last layer ends in a ReLU. It should have none.")
class ReluOnLogits:
    def classify_graphs(A_hat, X, batch, gcn_weights, head, pool):
        return relu(through(head, pooled_by(embedded(A_hat, X, gcn_weights), batch, pool)))


@mistake("The head's hidden layers have no ReLU, so together they are just one linear layer.")
class LinearHead:
    def classify_graphs(A_hat, X, batch, gcn_weights, head, pool):
        H = pooled_by(embedded(A_hat, X, gcn_weights), batch, pool)
        return through(head, H, activation=np.asarray)


@mistake("You classify each node and pool the logits. The readout comes before the head.")
class HeadBeforeReadout:
    def classify_graphs(A_hat, X, batch, gcn_weights, head, pool):
        return pooled_by(through(head, embedded(A_hat, X, gcn_weights)), batch, pool)


@mistake("The last GCN layer has no ReLU. Here it gives features, not logits, so it keeps one.")
class LastGcnLayerLinear:
    def classify_graphs(A_hat, X, batch, gcn_weights, head, pool):
        H = A_hat @ embedded(A_hat, X, gcn_weights[:-1]) @ gcn_weights[-1]
        return through(head, pooled_by(H, batch, pool))


@mistake("The readout is always the mean. `pool` should choose it.")
class AlwaysMean:
    def classify_graphs(A_hat, X, batch, gcn_weights, head, pool):
        return through(head, pooled_by(embedded(A_hat, X, gcn_weights), batch, "mean"))


@mistake("The edge counts are twice too large. Each edge is listed once in each direction.")
class EdgesTwice:
    def count_features(edge_index, batch):
        return right_counts(edge_index, batch) * [1, 2]


@mistake("You count the nodes that appear in an edge. Isolated nodes appear only in `batch`.")
class NodesFromEdges:
    def count_features(edge_index, batch):
        counts = right_counts(edge_index, batch)
        counts[:, 0] = np.bincount(batch[np.unique(edge_index)], minlength=len(counts))
        return counts


@mistake("Every graph gets the edge count of the whole batch. An edge belongs to its ends' graph.")
class EdgesOfWholeBatch:
    def count_features(edge_index, batch):
        return [[nodes, edge_index.shape[1] // 2] for nodes in np.bincount(batch).tolist()]


def normalised(logits, axis):
    shares = np.exp(logits - logits.max(axis=axis, keepdims=True))
    return shares / shares.sum(axis=axis, keepdims=True)


@mistake("The columns add up to 1. A node is shared among clusters, so it is the rows that should.")
class SoftmaxOverNodes:
    def soft_assignment(A_hat, H, W_pool):
        return normalised(A_hat @ H @ W_pool, axis=0)


@mistake("The logits ignore the graph. Propagating first is what makes neighbours agree.")
class GraphIgnored:
    def soft_assignment(A_hat, H, W_pool):
        return normalised(H @ W_pool, axis=1)


@mistake("Huge logits turn into NaN. Shift each row by its own maximum before exponentiating.")
class Overflows:
    def soft_assignment(A_hat, H, W_pool):
        shares = np.exp(A_hat @ H @ W_pool)
        return shares / shares.sum(axis=1, keepdims=True)


@mistake("Negative logits are cut to 0. The assignment layer has no ReLU.")
class ReluBeforeSoftmax:
    def soft_assignment(A_hat, H, W_pool):
        return normalised(relu(A_hat @ H @ W_pool), axis=1)


@mistake("Messages run against the edges. Row i of A_hat already holds what node i receives.")
class PropagatesBackwards:
    def soft_assignment(A_hat, H, W_pool):
        return right_assignment(A_hat.T, H, W_pool)


@mistake("You pool A_hat, whose weights are rescaled and include loops. A' counts the edges of A.")
class PoolsPropagationMatrix:
    def diffpool(A, A_hat, H, W_embed, S):
        return right_diffpool(A_hat, A_hat, H, W_embed, S)


@mistake("The features are propagated with A. The embedding layer uses A_hat.")
class PropagatesWithAdjacency:
    def diffpool(A, A_hat, H, W_embed, S):
        return right_diffpool(A, A, H, W_embed, S)


@mistake("The diagonal of A' is cleared. It holds the edges inside each cluster, and stays.")
class DiagonalCleared:
    def diffpool(A, A_hat, H, W_embed, S):
        pooled, features = right_diffpool(A, A_hat, H, W_embed, S)
        return pooled - np.diag(np.diag(pooled)), features


@mistake("The ReLU acts on the clusters' features. It belongs to the nodes', before pooling.")
class ReluAfterPooling:
    def diffpool(A, A_hat, H, W_embed, S):
        return S.T @ A @ S, relu(S.T @ A_hat @ H @ W_embed)


@mistake("The link loss is the square of the norm. Take the square root of the sum.")
class SquaredNorm:
    def link_loss(A, S):
        return ((A - S @ S.T) ** 2).sum()


@mistake("The link loss is divided by the number of entries. Here it is the plain norm.")
class NormAveraged:
    def link_loss(A, S):
        return np.linalg.norm(A - S @ S.T) / A.size


@mistake("The entropy is summed over the nodes. It should be their mean.")
class EntropySummed:
    def entropy_loss(S):
        return -(S[S > 0] * np.log(S[S > 0])).sum()


@mistake("The entropy is negative. Logarithms of shares are at most 0, hence the minus sign.")
class EntropySign:
    def entropy_loss(S):
        return (S[S > 0] * np.log(S[S > 0])).sum() / len(S)


@mistake("A share of exactly 0 gives NaN, as 0 times minus infinity does. It should add nothing.")
class LogOfZero:
    def entropy_loss(S):
        return -(S * np.log(S)).sum(axis=1).mean()
