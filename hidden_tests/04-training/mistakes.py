import numpy as np

from gnnlab.authoring import mistake
from reference.training import adam_step as right_adam_step
from reference.training import gcn_gradients as right_gcn_gradients
from reference.training import k_means as right_k_means
from reference.training import logit_gradient as right_logit_gradient
from reference.training import masked_cross_entropy as right_loss
from reference.training import numerical_gradient as right_numerical_gradient


def softmax_of_rows(logits):
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


@mistake("Every node is in your average. Only those whose mask is True may count.")
class LossIgnoresMask:
    def masked_cross_entropy(logits, labels, mask):
        return right_loss(logits, labels, np.ones_like(mask))


@mistake("You divide by the number of all nodes. Divide by the number in the mask.")
class LossOverAllNodes:
    def masked_cross_entropy(logits, labels, mask):
        return right_loss(logits, labels, mask) * mask.mean()


@mistake("A constant inside the logarithm caps the loss of a very wrong node. Use log-sum-exp.")
class EpsilonInLog:
    def masked_cross_entropy(logits, labels, mask):
        return -np.log(softmax_of_rows(logits)[mask, labels[mask]] + 1e-10).mean()


@mistake("A tiny probability rounds to 0, and its log is infinite. Never form it: use log-sum-exp.")
class LogOfSoftmax:
    def masked_cross_entropy(logits, labels, mask):
        return -np.log(softmax_of_rows(logits)[mask, labels[mask]]).mean()


@mistake("The exponential of a huge logit overflows. First subtract each row's own maximum.")
class LossOverflows:
    def masked_cross_entropy(logits, labels, mask):
        return np.mean(np.log(np.exp(logits[mask]).sum(axis=1)) - logits[mask, labels[mask]])


@mistake("Rows outside the mask still hold probabilities. The loss ignores them, so they are 0.")
class UnlabelledRowsKept:
    def logit_gradient(logits, labels, mask):
        G = softmax_of_rows(logits)
        G[mask, labels[mask]] -= 1
        return G / mask.sum()


@mistake("You divide by the number of all nodes. The loss is a mean over those in the mask.")
class GradientOverAllNodes:
    def logit_gradient(logits, labels, mask):
        return right_logit_gradient(logits, labels, mask) * mask.mean()


@mistake("This is the gradient of the sum of the nodes' losses. The loss is their mean.")
class GradientOfSum:
    def logit_gradient(logits, labels, mask):
        return right_logit_gradient(logits, labels, mask) * mask.sum()


@mistake("The signs are flipped. Raising the true class's logit lowers the loss.")
class GradientDownhill:
    def logit_gradient(logits, labels, mask):
        return -right_logit_gradient(logits, labels, mask)


@mistake("The softmax overflows on huge logits. First subtract each row's own maximum.")
class GradientOverflows:
    def logit_gradient(logits, labels, mask):
        P = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
        return mask[:, None] * (P - np.eye(P.shape[1])[labels]) / mask.sum()


@mistake("You step to one side only, which leaves an error of order h. Step to both sides.")
class OneSided:
    def numerical_gradient(f, W, h):
        steps = h * np.eye(W.size).reshape(-1, *W.shape)
        return np.reshape([(f(W + step) - f(W)) / h for step in steps], W.shape)


@mistake("The result is twice too large. The two points lie 2h apart.")
class DividesByOneStep:
    def numerical_gradient(f, W, h):
        return 2 * right_numerical_gradient(f, W, h)


@mistake("Earlier entries are still moved when you reach later ones. Put each entry back.")
class EntryNotRestored:
    def numerical_gradient(f, W, h):
        W, gradient = W.astype(float), np.zeros(W.shape)
        for entry in np.ndindex(W.shape):
            W[entry] += h
            above = f(W)
            W[entry] -= 2 * h
            gradient[entry] = (above - f(W)) / (2 * h)
        return gradient


@mistake("A copy of an integer `W` is an integer array, which cuts the step off. Make it float.")
class IntegerCopy:
    def numerical_gradient(f, W, h):
        gradient = np.zeros(W.shape)
        for entry in np.ndindex(W.shape):
            above, below = W.copy(), W.copy()
            above[entry] += h
            below[entry] -= h
            gradient[entry] = (f(above) - f(below)) / (2 * h)
        return gradient


@mistake("dW1 crosses the graph only once. The gradient must go back through both layers' A_hat.")
class OneHopBack:
    def gcn_gradients(A_hat, X, W1, W2, keep, G):
        dZ = (G @ W2.T) * keep * (A_hat @ (X @ W1) > 0)
        return X.T @ (A_hat.T @ dZ), right_gcn_gradients(A_hat, X, W1, W2, keep, G)[1]


@mistake("Your gradient travels along the edges. It goes against them, so A_hat is transposed.")
class NoTranspose:
    def gcn_gradients(A_hat, X, W1, W2, keep, G):
        Z = A_hat @ (X @ W1)
        dZ = (A_hat @ G @ W2.T) * keep * (Z > 0)
        return (A_hat @ X).T @ dZ, (A_hat @ (np.maximum(Z, 0) * keep)).T @ G


@mistake("dW1 ignores the ReLU. No gradient passes through a unit whose input was negative.")
class NoGate:
    def gcn_gradients(A_hat, X, W1, W2, keep, G):
        dZ = (A_hat.T @ G @ W2.T) * keep
        return X.T @ (A_hat.T @ dZ), right_gcn_gradients(A_hat, X, W1, W2, keep, G)[1]


@mistake("dW1 ignores dropout. The factors that scaled H also scale its gradient.")
class DropoutForwardOnly:
    def gcn_gradients(A_hat, X, W1, W2, keep, G):
        dW1, _ = right_gcn_gradients(A_hat, X, W1, W2, np.ones_like(keep), G)
        return dW1, right_gcn_gradients(A_hat, X, W1, W2, keep, G)[1]


@mistake("`gcn_logits` clips the logits at 0. The last layer has no ReLU.")
class ReluOnLogits:
    def gcn_logits(A_hat, X, W1, W2, keep):
        return np.maximum(A_hat @ (np.maximum(A_hat @ (X @ W1), 0) * keep) @ W2, 0)


@mistake("The step uses the raw means, which start too near 0. Correct both for that bias.")
class NoBiasCorrection:
    def adam_step(W, dW, m, v, t, rate, decay):
        _, m, v = right_adam_step(W, dW, m, v, t, rate, decay)
        return W - rate * m / (np.sqrt(v) + 1e-8), m, v


@mistake("You return m_hat and v_hat. They serve this step only; the next needs the raw means.")
class ReturnsCorrected:
    def adam_step(W, dW, m, v, t, rate, decay):
        W, m, v = right_adam_step(W, dW, m, v, t, rate, decay)
        return W, m / (1 - 0.9**t), v / (1 - 0.999**t)


@mistake("You shrink W apart from the step, as AdamW does. Here the penalty joins the gradient.")
class DecoupledDecay:
    def adam_step(W, dW, m, v, t, rate, decay):
        return right_adam_step(W * (1 - rate * decay), dW, m, v, t, rate, 0)


@mistake("Under the square root, 1e-8 acts as 1e-4 and swamps small gradients. Add it afterwards.")
class EpsilonUnderRoot:
    def adam_step(W, dW, m, v, t, rate, decay):
        _, m, v = right_adam_step(W, dW, m, v, t, rate, decay)
        return W - rate * m / (1 - 0.9**t) / np.sqrt(v / (1 - 0.999**t) + 1e-8), m, v


@mistake("The values are right, but you wrote them into the caller's arrays. Return new ones.")
class UpdatesInPlace:
    def adam_step(W, dW, m, v, t, rate, decay):
        W[:], m[:], v[:] = right_adam_step(W, dW, m, v, t, rate, decay)
        return W, m, v


def coin_flips(sizes, P, rng):
    block = np.repeat(np.arange(len(sizes)), sizes)
    return rng.random((len(block), len(block))) < P[block][:, block]


@mistake("Each pair gets two chances, one for each order, so there are too many edges. Draw once.")
class TwoChances:
    def block_model(sizes, P, rng):
        flips = coin_flips(sizes, P, rng)
        return (flips | flips.T) * (1 - np.eye(len(flips)))


@mistake("A[i, j] and A[j, i] are drawn apart, so the graph is directed. One draw settles both.")
class DirectedDraws:
    def block_model(sizes, P, rng):
        return coin_flips(sizes, P, rng) * (1 - np.eye(sum(sizes)))


@mistake("Some nodes are joined to themselves. Only pairs of different nodes get a draw.")
class LoopsDrawn:
    def block_model(sizes, P, rng):
        upper = np.triu(coin_flips(sizes, P, rng))
        return (upper | upper.T).astype(float)


@mistake("You seed a generator of your own, so every call gives the same graph. Draw from `rng`.")
class OwnSeed:
    def block_model(sizes, P, rng):
        upper = np.triu(coin_flips(sizes, P, np.random.default_rng(42)), 1)
        return (upper | upper.T).astype(float)


@mistake("You take the lowest loss of the whole curve. Epochs after the stop never happen.")
class LooksAhead:
    def early_stopping(losses, patience):
        best = int(np.argmin(losses))
        return best, min(best + patience, len(losses) - 1)


@mistake("A loss equal to the best counts as progress for you. It has to be strictly lower.")
class TiesImprove:
    def early_stopping(losses, patience):
        best = 0
        for epoch, loss in enumerate(losses):
            if loss <= losses[best]:
                best = epoch
            elif epoch - best == patience:
                break
        return best, epoch


@mistake("You wait one epoch too long. Stop `patience` epochs after the best.")
class WaitsOneMore:
    def early_stopping(losses, patience):
        best = 0
        for epoch, loss in enumerate(losses):
            if loss < losses[best]:
                best = epoch
            elif epoch - best > patience:
                break
        return best, epoch


@mistake("You add up all the bad epochs so far. The count starts again at each new best.")
class NeverResets:
    def early_stopping(losses, patience):
        best = bad = epoch = 0
        for epoch in range(1, len(losses)):
            if losses[epoch] < losses[best]:
                best = epoch
            elif (bad := bad + 1) == patience:
                break
        return best, epoch


@mistake("Your wait ends whenever the loss beats the epoch before. It has to beat the best so far.")
class ComparesWithPrevious:
    def early_stopping(losses, patience):
        bad = epoch = 0
        for epoch in range(1, len(losses)):
            bad = 0 if losses[epoch] < losses[epoch - 1] else bad + 1
            if bad == patience:
                break
        return int(np.argmin(losses[: epoch + 1])), epoch


def unit_rows(U):
    return U / np.linalg.norm(U, axis=1, keepdims=True)


@mistake("You skip the first eigenvector, and so take one from beyond the gap. Keep the first k.")
class SkipsTheFirst:
    def spectral_embedding(L, k):
        return unit_rows(np.linalg.eigh(L)[1][:, 1 : k + 1])


@mistake("Your columns have length 1. It is each row, a node's point, that must be scaled.")
class RowsNotScaled:
    def spectral_embedding(L, k):
        return np.linalg.eigh(L)[1][:, :k]


@mistake("These are the eigenvectors of the largest eigenvalues, the roughest. Take the smallest.")
class LargestEigenvalues:
    def spectral_embedding(L, k):
        return unit_rows(np.linalg.eigh(L)[1][:, -k:])


@mistake("You took rows of the eigenvector matrix. NumPy puts the eigenvectors in its columns.")
class RowsForColumns:
    def spectral_embedding(L, k):
        return unit_rows(np.linalg.eigh(L)[1][:k].T)


def lloyd(points, centres, rounds=50, empty_is_nan=False):
    centres = centres.copy()
    for _ in range(rounds):
        distances = np.linalg.norm(points[:, None] - centres, axis=2)
        clusters, before = distances.argmin(axis=1), centres.copy()
        for c in range(len(centres)) if empty_is_nan else set(clusters):
            centres[c] = points[clusters == c].mean(axis=0)
        if np.array_equal(before, centres):
            break
    return clusters, np.linalg.norm(points - centres[clusters], axis=1)


@mistake("You return the first run, which may be stuck in a poor optimum. Compare all the runs.")
class FirstStartOnly:
    def k_means(points, starts):
        return right_k_means(points, starts[:1])


@mistake("You return the last run. Remember the one with the least inertia.")
class LastStartOnly:
    def k_means(points, starts):
        return right_k_means(points, starts[-1:])


@mistake("Points stay with the centre they first chose. Repeat both steps until nothing changes.")
class OneRound:
    def k_means(points, starts):
        runs = [lloyd(points, start, rounds=1) for start in starts]
        return min(runs, key=lambda run: (run[1] ** 2).sum())[0]


@mistake("The mean of no points is NaN, which then wins every point. Leave that centre in place.")
class EmptyClusterIsNan:
    def k_means(points, starts):
        runs = [lloyd(points, start, empty_is_nan=True) for start in starts]
        return min(runs, key=lambda run: (run[1] ** 2).sum())[0]


@mistake("You compare the runs by their sums of distances. Inertia adds up their squares.")
class InertiaNotSquared:
    def k_means(points, starts):
        return min((lloyd(points, start) for start in starts), key=lambda run: run[1].sum())[0]


@mistake("You stop once the clusters keep their sizes, but they may still be trading points.")
class StopsAtEqualSizes:
    def k_means(points, starts):
        def run(start):
            before = None
            for rounds in range(1, 50):
                clusters, distances = lloyd(points, start, rounds)
                sizes = np.bincount(clusters, minlength=len(start))
                if np.array_equal(sizes, before):
                    break
                before = sizes
            return clusters, distances

        return min(map(run, starts), key=lambda run: (run[1] ** 2).sum())[0]
