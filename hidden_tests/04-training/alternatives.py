import numpy as np
import scipy.linalg
import scipy.special
from scipy import sparse

from gnnlab.authoring import alternative


@alternative
class NodeByNodeInSinglePrecision:
    def masked_cross_entropy(logits, labels, mask):
        rows = logits.astype(np.float32)
        terms = [np.logaddexp.reduce(rows[i] - rows[i, labels[i]]) for i in np.flatnonzero(mask)]
        return sum(terms) / len(terms)


@alternative
class LogSoftmax:
    def masked_cross_entropy(logits, labels, mask):
        logs = scipy.special.log_softmax(logits, axis=1)
        return -np.average(logs[np.arange(len(logs)), labels], weights=mask)


@alternative
class MaskedRowsOnly:
    def logit_gradient(logits, labels, mask):
        G = np.zeros(logits.shape, dtype=np.float32)
        for i in np.flatnonzero(mask):
            G[i] = scipy.special.softmax(logits[i].astype(np.float32))
            G[i, labels[i]] -= 1
        return (G / np.count_nonzero(mask)).tolist()


@alternative
class NudgesACopy:
    def numerical_gradient(f, W, h):
        W, slopes = np.array(W, dtype=float), []
        for i in range(W.size):
            W.flat[i] += h
            above = f(W)
            W.flat[i] -= 2 * h
            slopes.append((above - f(W)) / h / 2)
            W.flat[i] += h
        return np.reshape(slopes, W.shape).tolist()


def dense_singles(*matrices):
    return [(M.toarray() if sparse.issparse(M) else M).astype(np.float32) for M in matrices]


@alternative
class PropagatesFirstInSinglePrecision:
    def gcn_logits(A_hat, X, W1, W2, keep):
        A_hat, X, W1, W2, keep = dense_singles(A_hat, X, W1, W2, keep)
        return A_hat @ (keep * (A_hat @ X @ W1).clip(0)) @ W2

    def gcn_gradients(A_hat, X, W1, W2, keep, G):
        A_hat, X, W1, W2, keep, G = dense_singles(A_hat, X, W1, W2, keep, G)
        mixed = A_hat @ X
        H = keep * (mixed @ W1).clip(0)
        dZ = np.where(H > 0, keep * (A_hat.T @ (G @ W2.T)), 0)
        return [mixed.T @ dZ, (A_hat @ H).T @ G]


@alternative
class CorrectionInTheRate:
    def adam_step(W, dW, m, v, t, rate, decay):
        W, dW, m, v = dense_singles(W, dW, m, v)
        g = decay * W + dW
        m, v = m + (g - m) / 10, v + (g * g - v) / 1000
        root = (1 - 0.999**t) ** 0.5
        return [W - rate * root / (1 - 0.9**t) * m / (v**0.5 + 1e-8 * root), m, v]


@alternative
class PairByPair:
    def block_model(sizes, P, rng):
        block = [b for b, size in enumerate(sizes) for _ in range(size)]
        A = [[0] * len(block) for _ in block]
        for i, a in enumerate(block):
            for j in range(i):
                A[i][j] = A[j][i] = int(rng.binomial(1, P[a, block[j]]))
        return A


@alternative
class SparseFromUpperTails:
    def block_model(sizes, P, rng):
        chances = np.repeat(np.repeat(P, sizes, axis=0), sizes, axis=1)
        lower = sparse.csr_array(np.tril(rng.random(chances.shape) >= 1 - chances, -1))
        return lower + lower.T


@alternative
class BestOfEachPrefix:
    def early_stopping(losses, patience):
        bests = np.array([np.argmin(losses[: end + 1]) for end in range(len(losses))])
        stop = min([*np.flatnonzero(np.arange(len(losses)) - bests >= patience), len(losses) - 1])
        return [bests[stop], stop]


@alternative
class TurnedBasisInSinglePrecision:
    def spectral_embedding(L, k):
        U = np.linalg.svd((2 * np.eye(len(L)) - L).astype(np.float32))[0][:, :k]
        U = U @ np.linalg.qr(np.tri(k))[0]
        return [row / np.sqrt(row @ row) for row in U]


@alternative
class OnlyThoseEigenvectors:
    def spectral_embedding(L, k):
        U = -scipy.linalg.eigh(L, subset_by_index=[0, k - 1])[1][:, ::-1]
        return U / np.sqrt((U**2).sum(axis=1))[:, None]


@alternative
class RenumberedInSinglePrecision:
    def k_means(points, starts):
        points, starts = dense_singles(points, starts)
        least, best = np.inf, None
        for start in starts:
            centres, before = start[::-1], None
            while before is None or not np.allclose(centres, before):
                before = centres
                found = np.array([((centres - p) ** 2).sum(axis=1).argmin() for p in points])
                centres = np.array(
                    [
                        points[found == c].mean(0) if c in found else at
                        for c, at in enumerate(before)
                    ]
                )
            inertia = ((points - centres[found]) ** 2).sum()
            if inertia <= least:
                least, best = inertia, found
        return best.astype(float).tolist()
