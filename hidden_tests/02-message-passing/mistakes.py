import numpy as np

from gnnlab.authoring import mistake
from reference.message_passing import scatter_sum as right_sum


@mistake("Your messages travel against the arrows. Row i of A lists what arrives at node i.")
class HandBackwards:
    h_hand = [9, 14, 3, 5]


@mistake("These are the sums of the messages alone. Each node also keeps its own number.")
class HandNoSelf:
    h_hand = [2, 2, 10, 3]


@mistake("The weights are left out. A message is the sender's number times the edge's weight.")
class HandNoWeights:
    h_hand = [3, 4, 6, 8]


@mistake("Later nodes heard numbers that were already updated. All messages carry the old ones.")
class HandOneAfterAnother:
    h_hand = [3, 9, 32, 14]


@mistake("This is A H, the messages alone. Each node also keeps its own features.")
class NoSelf:
    def simple_message_passing(H, A):
        return A @ H


@mistake("Your messages travel against the edges. A[i, j] carries the features of j to i.")
class Backwards:
    def simple_message_passing(H, A):
        return H + A.T @ H


@mistake("Every edge counts as 1. A message is the sender's features times the edge's weight.")
class NoWeights:
    def simple_message_passing(H, A):
        return H + (A > 0) @ H


@mistake("Only edges of weight exactly 1 get through. Any entry of A that is not 0 is an edge.")
class OnlyOnes:
    def simple_message_passing(H, A):
        return H + (A == 1) @ H


@mistake("Later nodes hear features that are already updated. All messages carry the old ones.")
class OneAfterAnother:
    def simple_message_passing(H, A):
        new = H.astype(float)
        for i in range(len(A)):
            new[i] = new[i] + A[i] @ new
        return new


@mistake("With an integer `H` your fractions are cut off. The result needs an array of floats.")
class IntegerResult:
    def simple_message_passing(H, A):
        new = np.zeros_like(H)
        for i in range(len(A)):
            new[i] = H[i] + A[i] @ H
        return new


@mistake("A loop's message is lost. A node keeps its features and also hears its own loop.")
class LoopOverwritten:
    def simple_message_passing(H, A):
        with_self = A.copy()
        np.fill_diagonal(with_self, 1)
        return with_self @ H


@mistake("You added 1 to every entry of A, so all nodes hear each other. I is 0 off its diagonal.")
class AddsOne:
    def simple_message_passing(H, A):
        return (A + 1) @ H


@mistake("Sources and targets are swapped. The row of an entry of A is its edge's target.")
class RowsAsSources:
    def to_edge_index(A):
        return np.array(np.nonzero(A)), A[A != 0]


@mistake("Your `edge_index` has a row for each edge. It should have a column for each.")
class EdgesInRows:
    def to_edge_index(A):
        return np.argwhere(A)[:, ::-1], A[A != 0]


@mistake("You read only one triangle of A. Every entry that is not 0 is an edge of its own.")
class OneTriangle:
    def to_edge_index(A):
        targets, sources = np.nonzero(np.triu(A))
        return np.array([sources, targets]), A[targets, sources]


@mistake("Each edge has the weight of the opposite edge. The edge from j to i weighs A[i, j].")
class OppositeWeights:
    def to_edge_index(A):
        targets, sources = np.nonzero(A)
        return np.array([sources, targets]), A[sources, targets]


@mistake("Loops are missing. An entry on the diagonal is an edge from a node to itself.")
class DropsLoops:
    def to_edge_index(A):
        targets, sources = np.nonzero(A - np.diag(np.diag(A)))
        return np.array([sources, targets]), A[targets, sources]


@mistake(
    "Each node gets only the last message sent to it. "
    "An indexed `+=` writes once to a repeated index, however often it appears."
)
class RepeatsLost:
    def scatter_sum(messages, edge_index, n):
        totals = np.zeros((n, messages.shape[1]))
        totals[edge_index[1]] += messages
        return totals


@mistake("Your sums end up at the sources. Messages arrive at the targets, in row 1.")
class SumAtSources:
    def scatter_sum(messages, edge_index, n):
        return right_sum(messages, edge_index[::-1], n)


@mistake("The number of rows comes from the edges, which loses nodes that have none. Use `n`.")
class SizeFromEdges:
    def scatter_sum(messages, edge_index, n):
        return right_sum(messages, edge_index, edge_index.max(initial=0) + 1)


@mistake("A node that receives nothing gets 0 / 0, which is NaN. Its mean is defined to be 0.")
class MeanOfNothing:
    def scatter_mean(messages, edge_index, n):
        return right_sum(messages, edge_index, n) / np.bincount(edge_index[1], minlength=n)[:, None]


@mistake("You divide by the number of messages a node sends. Count those that it receives.")
class MeanByOutDegree:
    def scatter_mean(messages, edge_index, n):
        counts = np.bincount(edge_index[0], minlength=n).clip(1)
        return right_sum(messages, edge_index, n) / counts[:, None]


@mistake("Every count is 1 too large. Only a count of 0 needs special treatment.")
class MeanCountsOneMore:
    def scatter_mean(messages, edge_index, n):
        counts = np.bincount(edge_index[1], minlength=n) + 1
        return right_sum(messages, edge_index, n) / counts[:, None]


@mistake("Your mean equals the sum. If you count with an indexed `+=`, no count gets past 1.")
class MeanCountsOnce:
    def scatter_mean(messages, edge_index, n):
        counts = np.zeros(n)
        counts[edge_index[1]] += 1
        return right_sum(messages, edge_index, n) / counts.clip(1)[:, None]


@mistake("The mean of integer messages is cut to a whole number. It needs an array of floats.")
class IntegerMean:
    def scatter_mean(messages, edge_index, n):
        means = np.zeros((n, messages.shape[1]), dtype=messages.dtype)
        for node in np.unique(edge_index[1]):
            means[node] = messages[edge_index[1] == node].mean(axis=0)
        return means


def running_max(messages, nodes, n, start):
    largest = np.full((n, messages.shape[1]), start)
    np.maximum.at(largest, nodes, messages)
    return largest


@mistake("A negative maximum comes out as 0, as if every node had also been sent a 0.")
class MaxFromZero:
    def scatter_max(messages, edge_index, n):
        return running_max(messages, edge_index[1], n, 0.0)


@mistake("A node that receives nothing is left at minus infinity. It should get 0.")
class InfinityLeft:
    def scatter_max(messages, edge_index, n):
        return running_max(messages, edge_index[1], n, -np.inf)


@mistake("Your maxima end up at the sources. Messages arrive at the targets, in row 1.")
class MaxAtSources:
    def scatter_max(messages, edge_index, n):
        return np.nan_to_num(running_max(messages, edge_index[0], n, -np.inf), neginf=0)


@mistake("The last message wins, not the largest. An indexed assignment keeps only its last write.")
class LastWins:
    def scatter_max(messages, edge_index, n):
        largest = np.full((n, messages.shape[1]), -np.inf)
        largest[edge_index[1]] = np.maximum(largest[edge_index[1]], messages)
        return np.nan_to_num(largest, neginf=0)


@mistake("You take one maximum over all the features. Each feature has its own.")
class MaxOverFeatures:
    def scatter_max(messages, edge_index, n):
        largest = np.zeros((n, messages.shape[1]))
        for node in np.unique(edge_index[1]):
            largest[node] = messages[edge_index[1] == node].max()
        return largest


@mistake("`message` gets the two ends in the wrong order. The target's features come first.")
class EndsSwapped:
    def mpnn_step(H, edge_index, E, message, aggregate, update):
        messages = message(H[edge_index[0]], H[edge_index[1]], E)
        return update(H, aggregate(messages, edge_index, len(H)))


@mistake("You always add the messages up. Combining them is the job of the `aggregate` you get.")
class AlwaysSums:
    def mpnn_step(H, edge_index, E, message, aggregate, update):
        messages = message(H[edge_index[1]], H[edge_index[0]], E)
        return update(H, right_sum(messages, edge_index, len(H)))


@mistake("You return the aggregated messages. They still have to go through `update`.")
class NoUpdate:
    def mpnn_step(H, edge_index, E, message, aggregate, update):
        return aggregate(message(H[edge_index[1]], H[edge_index[0]], E), edge_index, len(H))


@mistake("`update` gets its arguments in the wrong order. The nodes' own features come first.")
class UpdateSwapped:
    def mpnn_step(H, edge_index, E, message, aggregate, update):
        messages = message(H[edge_index[1]], H[edge_index[0]], E)
        return update(aggregate(messages, edge_index, len(H)), H)


@mistake("The number of nodes comes from the edges, which loses nodes that have none. H has all.")
class NodesFromEdges:
    def mpnn_step(H, edge_index, E, message, aggregate, update):
        messages = message(H[edge_index[1]], H[edge_index[0]], E)
        return update(H, aggregate(messages, edge_index, edge_index.max() + 1))


@mistake("Only the rows of A have moved. Its columns stand for nodes too.")
class RowsOnly:
    def permute_graph(H, A, perm):
        return H[perm], A[perm]


@mistake("Two index arrays are paired entry by entry, so you picked out only the diagonal of A.")
class PairedIndices:
    def permute_graph(H, A, perm):
        return H[perm], A[perm, perm]


@mistake("You moved old node i to place perm[i], which is the inverse. New node i is old perm[i].")
class InverseOnMatrix:
    def permute_graph(H, A, perm):
        back = np.argsort(perm)
        return H[back], A[back][:, back]


@mistake("The edges are renumbered but the features are not. They must move with their nodes.")
class FeaturesStay:
    def permute_graph(H, A, perm):
        return H, A[perm][:, perm]


@mistake(
    "You looked old numbers up in `perm`, but it is indexed by new numbers. "
    "An old node's new number is the place where it appears in `perm`."
)
class NoInverseOnEdges:
    def permute_edge_index(edge_index, perm):
        return perm[edge_index]


@mistake("This tests invariance. The original output has to be renumbered before you compare.")
class TestsInvariance:
    def equivariance_gap(layer, H, A, P):
        return np.abs(layer(P @ H, P @ A @ P.T) - layer(H, A)).max()


@mistake("Only the rows of A are renumbered, which makes another graph. Its columns move too.")
class GapRowsOnly:
    def equivariance_gap(layer, H, A, P):
        return np.abs(layer(P @ H, P @ A) - P @ layer(H, A)).max()


@mistake("The layer gets the renumbered graph with the old features. They move with their nodes.")
class GapFeaturesStay:
    def equivariance_gap(layer, H, A, P):
        return np.abs(layer(H, P @ A @ P.T) - P @ layer(H, A)).max()


@mistake("Negative differences are overlooked. The gap is the largest in absolute value.")
class SignedGap:
    def equivariance_gap(layer, H, A, P):
        return (layer(P @ H, P @ A @ P.T) - P @ layer(H, A)).max()


@mistake("This is the Euclidean length of all the differences. The gap is the largest single one.")
class GapAsNorm:
    def equivariance_gap(layer, H, A, P):
        return np.linalg.norm(layer(P @ H, P @ A @ P.T) - P @ layer(H, A))


@mistake("A large negative number stands for 'nothing yet', and a message can be lower still.")
class FiniteStandInForNothing:
    def scatter_max(messages, edge_index, n):
        M = np.full((n, messages.shape[1]), -1e9)
        np.maximum.at(M, edge_index[1], messages)
        return np.where(M == -1e9, 0, M)
