import numpy as np

from gnnlab.authoring import mistake
from reference.gcn import gcn_propagation_matrix as right_matrix
from reference.gcn import softmax as right_softmax


def inverse_roots(degrees):
    return np.where(degrees > 0, degrees, np.inf) ** -0.5


def both_sides(M, scale):
    return scale[..., :, None] * M * scale[..., None, :]


@mistake("The degrees are those of A. Take them after adding the loops, so each is 1 larger.")
class DegreesBeforeLoops:
    def gcn_propagation_matrix(A):
        return both_sides(A + np.eye(len(A)), 1 / np.sqrt(A.sum(axis=1)))


@mistake("The self-loops are missing, so a node would forget its own features. Normalise A + I.")
class NoLoops:
    def gcn_propagation_matrix(A):
        return both_sides(A, inverse_roots(A.sum(axis=1)))


@mistake("You added I after normalising. The loops go in first, and are scaled like any edge.")
class LoopsAfterwards:
    def gcn_propagation_matrix(A):
        return np.eye(len(A)) + both_sides(A, inverse_roots(A.sum(axis=1)))


@mistake("Your rows add up to 1: this is the mean. An entry depends on the degrees of both ends.")
class RowNormalised:
    def gcn_propagation_matrix(A):
        looped = A + np.eye(len(A))
        return looped / looped.sum(axis=1, keepdims=True)


@mistake("Your columns add up to 1: both factors scaled the columns. One must scale the rows.")
class ColumnsTwice:
    def gcn_propagation_matrix(A):
        looped = A + np.eye(len(A))
        scale = looped.sum(axis=1) ** -0.5
        return scale * looped * scale


@mistake("Only the diagonal is left. `*` with a diagonal matrix works entry by entry, unlike `@`.")
class ElementwiseProduct:
    def gcn_propagation_matrix(A):
        S = np.diag((A.sum(axis=1) + 1) ** -0.5)
        return S * (A + np.eye(len(A))) * S


@mistake("You count a node's neighbours. With weights, its degree is the sum of its weights.")
class CountsNeighbours:
    def gcn_propagation_matrix(A):
        return both_sides(A + np.eye(len(A)), ((A > 0).sum(axis=1) + 1) ** -0.5)


@mistake("The values are right, but you wrote the loops into the caller's `A`. Build a new array.")
class LoopsInPlace:
    def gcn_propagation_matrix(A):
        np.fill_diagonal(A, 1)
        return both_sides(A, A.sum(axis=1) ** -0.5)


def projected(H, u):
    return np.outer(u, u @ H) / (u @ u)


@mistake("Your rows are in proportion to d + 1, like a random walk's visits. A_hat is not a walk.")
class ProportionalToDegree:
    def propagation_limit(A, H):
        return projected(H, A.sum(axis=1) + 1)


@mistake("Your eigenvector uses the degrees of A. Those of A_hat count the self-loop as well.")
class LimitWithoutLoops:
    def propagation_limit(A, H):
        return projected(H, np.sqrt(A.sum(axis=1)))


@mistake("Every node gets the mean. A_hat keeps a constant signal only if all degrees are equal.")
class PlainMean:
    def propagation_limit(A, H):
        return np.tile(H.mean(axis=0), (len(A), 1))


@mistake("This is where repeated averaging ends, with all rows equal. A_hat's rows are not means.")
class LimitOfAveraging:
    def propagation_limit(A, H):
        return np.tile(np.average(H, axis=0, weights=A.sum(axis=1) + 1), (len(A), 1))


@mistake("The direction is right, but the result is too large. The eigenvector must have length 1.")
class NotUnitLength:
    def propagation_limit(A, H):
        u = np.sqrt(A.sum(axis=1) + 1)
        return np.outer(u, u @ H)


@mistake("You stop before the features have settled. Across a weak edge that takes very long.")
class StopsEarly:
    def propagation_limit(A, H):
        return np.linalg.matrix_power(right_matrix(A), 1000) @ H


@mistake("The bias is propagated, so it grows with a node's row sum. Add it after propagating.")
class BiasPropagated:
    def gcn_layer(A_hat, H, W, b):
        return np.maximum(A_hat @ (H @ W + b), 0)


@mistake("Negative entries are left in. The layer ends with a ReLU.")
class NoRelu:
    def gcn_layer(A_hat, H, W, b):
        return A_hat @ H @ W + b


@mistake("The bias is added after the ReLU. It belongs inside, where it moves the cut-off.")
class BiasOutside:
    def gcn_layer(A_hat, H, W, b):
        return np.maximum(A_hat @ H @ W, 0) + b


@mistake("The bias is left out.")
class NoBias:
    def gcn_layer(A_hat, H, W, b):
        return np.maximum(A_hat @ H @ W, 0)


@mistake("Features flow against the edges. Row i of `A_hat` holds what node i receives.")
class AgainstTheEdges:
    def gcn_layer(A_hat, H, W, b):
        return np.maximum(A_hat.T @ H @ W + b, 0)


@mistake("You add loops and normalise a second time. `A_hat` has had both already.")
class NormalisedAgain:
    def gcn_layer(A_hat, H, W, b):
        return np.maximum(right_matrix(A_hat) @ H @ W + b, 0)


@mistake("You divide by the degrees as given. Those in A_hat count the loop, so each is 1 larger.")
class PlainDegrees:
    def gcn_message(h_i, h_j, a_ij, d_i, d_j, W):
        return a_ij / np.sqrt(d_i * d_j) * h_j @ W

    def gcn_update(h_i, m_i, d_i, W, b):
        return np.maximum(m_i + h_i @ W / d_i + b, 0)


@mistake("A node's own features are lost. No message runs along the loop: the update supplies it.")
class NoSelfTerm:
    def gcn_update(h_i, m_i, d_i, W, b):
        return np.maximum(m_i + b, 0)


@mistake("A node's own features come in at full strength. The loop is scaled too: see A_hat[i, i].")
class SelfUnscaled:
    def gcn_update(h_i, m_i, d_i, W, b):
        return np.maximum(m_i + h_i @ W + b, 0)


@mistake("A node's own features are scaled by one square root. Its loop has two ends, both at i.")
class SelfScaledOnce:
    def gcn_update(h_i, m_i, d_i, W, b):
        return np.maximum(m_i + h_i @ W / np.sqrt(d_i + 1) + b, 0)


@mistake("The edge's weight is left out of the message.")
class IgnoresWeight:
    def gcn_message(h_i, h_j, a_ij, d_i, d_j, W):
        return h_j @ W / np.sqrt((d_i + 1) * (d_j + 1))


@mistake("Each message passes through a ReLU. In a GCN, messages may cancel before the ReLU acts.")
class ReluInMessage:
    def gcn_message(h_i, h_j, a_ij, d_i, d_j, W):
        return np.maximum(a_ij * h_j @ W / np.sqrt((d_i + 1) * (d_j + 1)), 0)


@mistake("The message carries the receiver's features. It is j that sends, and i that receives.")
class SendsTheReceiver:
    def gcn_message(h_i, h_j, a_ij, d_i, d_j, W):
        return a_ij * h_i @ W / np.sqrt((d_i + 1) * (d_j + 1))


@mistake("`exp` overflows on large logits. A row can be shifted without changing its softmax.")
class Overflows:
    def softmax(Z):
        return np.exp(Z) / np.exp(Z).sum(axis=1, keepdims=True)


@mistake("One shift serves all rows, so a row far below the rest becomes 0/0. Give each its own.")
class OneShift:
    def softmax(Z):
        powers = np.exp(Z - Z.max())
        return powers / powers.sum(axis=1, keepdims=True)


@mistake("Your columns add up to 1. Each node, which is a row, needs a distribution over classes.")
class OverNodes:
    def softmax(Z):
        powers = np.exp(Z - Z.max(axis=0))
        return powers / powers.sum(axis=0)


@mistake("One number for each row is being broadcast along the wrong axis. Look up `keepdims`.")
class AxisDropped:
    def softmax(Z):
        powers = np.exp(Z - Z.max(axis=1))
        return powers / powers.sum(axis=1)


@mistake(
    "Large logits come out equally likely. Clipping loses their differences; a shift does not."
)
class Clipped:
    def softmax(Z):
        powers = np.exp(np.clip(Z, -500, 500))
        return powers / powers.sum(axis=1, keepdims=True)


@mistake("The second layer does not propagate, so a node sees one hop instead of two.")
class OneHop:
    def two_layer_gcn(A_hat, X, W0, W1):
        return right_softmax(np.maximum(A_hat @ X @ W0, 0) @ W1)


@mistake(
    "The logits pass through a ReLU, which makes all negative ones equal. Only layer 1 has one."
)
class ReluOnLogits:
    def two_layer_gcn(A_hat, X, W0, W1):
        return right_softmax(np.maximum(A_hat @ np.maximum(A_hat @ X @ W0, 0) @ W1, 0))


@mistake("There is no ReLU between the layers, so they collapse into one linear map.")
class Linear:
    def two_layer_gcn(A_hat, X, W0, W1):
        return right_softmax(A_hat @ A_hat @ X @ W0 @ W1)


@mistake("These are the logits. They still have to be turned into probabilities.")
class ReturnsLogits:
    def two_layer_gcn(A_hat, X, W0, W1):
        return A_hat @ np.maximum(A_hat @ X @ W0, 0) @ W1


def with_loops(A, wanted):
    return A + np.eye(A.shape[-1]) if wanted else A


@mistake("The loops are added even when `add_self_loops` is False.")
class AlwaysLoops:
    def batched_propagation(A, add_self_loops):
        M = with_loops(A, True)
        return both_sides(M, inverse_roots(M.sum(axis=2)))


@mistake(
    "Your degrees are column sums, what a node sends. In a batch, axis 1 no longer sums a row."
)
class ColumnSums:
    def batched_propagation(A, add_self_loops):
        M = with_loops(A, add_self_loops)
        return both_sides(M, inverse_roots(M.sum(axis=1)))


@mistake("Without loops a degree can be 0, and dividing by it spreads NaN. 1/sqrt(0) counts as 0.")
class DividesByZero:
    def batched_propagation(A, add_self_loops):
        M = with_loops(A, add_self_loops)
        return both_sides(M, 1 / np.sqrt(M.sum(axis=2)))


@mistake("A node that receives nothing still sends. Its scale should be 0, but yours is 1.")
class ZeroDegreeAsOne:
    def batched_propagation(A, add_self_loops):
        M = with_loops(A, add_self_loops)
        degrees = M.sum(axis=2)
        return both_sides(M, np.where(degrees == 0, 1, degrees) ** -0.5)


@mistake("A small constant under the root gives a node of degree 0 a huge scale. It should be 0.")
class AddsEpsilon:
    def batched_propagation(A, add_self_loops):
        M = with_loops(A, add_self_loops)
        return both_sides(M, (M.sum(axis=2) + 1e-12) ** -0.5)


@mistake("With an integer `A` your fractions are cut to whole numbers. Make that array float.")
class IntegerScale:
    def batched_propagation(A, add_self_loops):
        M = with_loops(A, add_self_loops)
        degrees = M.sum(axis=2)
        scale = np.zeros_like(degrees)
        scale[degrees > 0] = degrees[degrees > 0] ** -0.5
        return both_sides(M, scale)


def drawn_by(draw, input_dim, hidden_dims, num_classes):
    widths = [input_dim, *hidden_dims]
    weights = [draw(widths[k], widths[k + 1]) for k in range(len(hidden_dims))]
    return weights, draw(widths[-1], num_classes) if num_classes else None


def glorot(rng, f_in, f_out):
    limit = np.sqrt(6 / (f_in + f_out))
    return rng.uniform(-limit, limit, (f_in, f_out))


@mistake("The matrices are transposed. Features are rows here, so a matrix is (f_in, f_out).")
class Transposed:
    def init_weights(input_dim, hidden_dims, num_classes, rng):
        return drawn_by(lambda m, n: glorot(rng, n, m), input_dim, hidden_dims, num_classes)


@mistake("Every layer takes `input_dim` features. A later one takes what the layer before gives.")
class WidthNotPassedOn:
    def init_weights(input_dim, hidden_dims, num_classes, rng):
        weights = [glorot(rng, input_dim, width) for width in hidden_dims]
        return weights, glorot(rng, hidden_dims[-1], num_classes) if num_classes else None


@mistake("No weight is negative. The range runs from -a to a, so that the mean is 0.")
class OnlyPositive:
    def init_weights(input_dim, hidden_dims, num_classes, rng):
        def draw(f_in, f_out):
            return rng.random((f_in, f_out)) * np.sqrt(6 / (f_in + f_out))

        return drawn_by(draw, input_dim, hidden_dims, num_classes)


@mistake("The range is too narrow: the limit a is missing its square root.")
class NoSquareRoot:
    def init_weights(input_dim, hidden_dims, num_classes, rng):
        def draw(f_in, f_out):
            return rng.uniform(-1, 1, (f_in, f_out)) * 6 / (f_in + f_out)

        return drawn_by(draw, input_dim, hidden_dims, num_classes)


@mistake("The weights come from a generator with a fixed seed. Draw from the `rng` you are given.")
class OwnGenerator:
    def init_weights(input_dim, hidden_dims, num_classes, rng):
        own = np.random.default_rng(0)
        return drawn_by(lambda m, n: glorot(own, m, n), input_dim, hidden_dims, num_classes)


def through_layers(A_hat, X, weights, activation, dropout, masks):
    for k, W in enumerate(weights):
        X = activation(A_hat @ X @ W)
        if masks is not None:
            X = X * masks[k] / (1 - dropout)
    return X


def through_head(H, head):
    return H if head is None else H @ head


@mistake("The entries that dropout keeps are not scaled up, so training sees smaller features.")
class DropoutUnscaled:
    def gcn_stack(A_hat, X, weights, head, activation, dropout, masks):
        return through_head(through_layers(A_hat, X, weights, activation, 0, masks), head)


@mistake("You divide by the share that is dropped. Divide by the share that is kept.")
class DividesByRate:
    def gcn_stack(A_hat, X, weights, head, activation, dropout, masks):
        return through_head(through_layers(A_hat, X, weights, activation, 1 - dropout, masks), head)


@mistake("Features are scaled up in evaluation too. Without masks, `dropout` has no effect.")
class ScalesInEvaluation:
    def gcn_stack(A_hat, X, weights, head, activation, dropout, masks):
        masks = masks or [1] * len(weights)
        return through_head(through_layers(A_hat, X, weights, activation, dropout, masks), head)


@mistake("You drop the entries whose mask is True. Those are the ones to keep.")
class MasksInverted:
    def gcn_stack(A_hat, X, weights, head, activation, dropout, masks):
        masks = masks and [~mask for mask in masks]
        return through_head(through_layers(A_hat, X, weights, activation, dropout, masks), head)


@mistake("Dropout comes before the activation. A ReLU hides the difference, but tanh does not.")
class DropoutFirst:
    def gcn_stack(A_hat, X, weights, head, activation, dropout, masks):
        for k, W in enumerate(weights):
            X = activation(A_hat @ X @ W * (1 if masks is None else masks[k] / (1 - dropout)))
        return through_head(X, head)


@mistake("You use a ReLU whatever `activation` is. Call the function that you are given.")
class AlwaysRelu:
    def gcn_stack(A_hat, X, weights, head, activation, dropout, masks):
        H = through_layers(A_hat, X, weights, lambda Z: np.maximum(Z, 0), dropout, masks)
        return through_head(H, head)


@mistake("The last GCN layer has no activation. Here every one has; only the head goes without.")
class LastLayerLinear:
    def gcn_stack(A_hat, X, weights, head, activation, dropout, masks):
        H = through_layers(A_hat, X, weights[:-1], activation, dropout, masks)
        H = through_layers(A_hat, H, weights[-1:], lambda Z: Z, dropout, masks and masks[-1:])
        return through_head(H, head)


@mistake("The head propagates. Unlike the second layer of q5, it acts on each node alone.")
class HeadPropagates:
    def gcn_stack(A_hat, X, weights, head, activation, dropout, masks):
        H = through_layers(A_hat, X, weights, activation, dropout, masks)
        return H if head is None else A_hat @ H @ head
