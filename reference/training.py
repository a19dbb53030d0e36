"""Training a GCN by hand, and the spectral clustering that it has to beat."""

from collections.abc import Callable

import numpy as np

from course.arrays import Array


def masked_cross_entropy(logits: Array, labels: Array, mask: Array) -> float:
    """The mean of -log P[i, labels[i]] over the nodes i whose mask is True.

    Row i of P is the softmax of row i of `logits`, and the logarithm is the natural one.

    Args:
        logits: floats, shape (n, c). They may be as large as 1000, of either sign.
        labels: integers, shape (n,), from 0 to c - 1. Where the mask is False, the label may
            be -1, for unknown.
        mask: booleans, shape (n,), at least one of them True.

    Returns:
        One number.
    """
    shifted = logits[mask] - logits[mask].max(axis=1, keepdims=True)
    of_true_class = shifted[np.arange(len(shifted)), labels[mask]]
    return float(np.mean(np.log(np.exp(shifted).sum(axis=1)) - of_true_class))


def logit_gradient(logits: Array, labels: Array, mask: Array) -> Array:
    """G, where G[i, k] is the derivative of the masked cross-entropy by logits[i, k].

    Args:
        logits, labels, mask: as in q1, so logits may be huge, and a label -1 outside the mask.

    Returns:
        G, shape (n, c): a row for every node, in the mask or not.
    """
    P = np.exp(logits - logits.max(axis=1, keepdims=True))
    P /= P.sum(axis=1, keepdims=True)
    Y = labels[:, None] == np.arange(logits.shape[1])
    G: Array = mask[:, None] * (P - Y) / mask.sum()
    return G


def numerical_gradient(f: Callable[[Array], float], W: Array, h: float) -> Array:
    """Central differences: for each entry of W, (f(W + h E) - f(W - h E)) / (2 h).

    E is 1 at that entry and 0 at all others. Work in float64, and on a copy of W.

    Args:
        f: takes an array of the shape of W, and returns one number.
        W: a vector or a matrix, of integers or floats.
        h: the step, which is positive. Use it as it is, however large.

    Returns:
        The estimates, in the shape of W.
    """
    gradient = np.zeros(W.shape)
    for entry in np.ndindex(W.shape):
        step = np.zeros(W.shape)
        step[entry] = h
        gradient[entry] = (f(W + step) - f(W - step)) / (2 * h)
    return gradient


def gcn_logits(A_hat: Array, X: Array, W1: Array, W2: Array, keep: Array) -> Array:
    """The logits A_hat H W2, where H = ReLU(A_hat X W1) * keep, entry by entry.

    Args:
        A_hat: shape (n, n), ready to use as it is. A_hat[i, j] is the weight of the edge
            from j to i. It need not be symmetric. It may be a SciPy `csr_array`.
        X: shape (n, f), one row for each node. It may be a `csr_array` too.
        W1, W2: shapes (f, hidden) and (hidden, c).
        keep: shape (n, hidden), dropout's factors, already scaled: each is 0 or positive.

    Returns:
        The logits, shape (n, c).
    """
    H = np.maximum(A_hat @ (X @ W1), 0) * keep
    logits: Array = A_hat @ (H @ W2)
    return logits


def gcn_gradients(
    A_hat: Array, X: Array, W1: Array, W2: Array, keep: Array, G: Array
) -> tuple[Array, Array]:
    """The gradients of a loss by W1 and by W2, given its gradient G by the logits.

    Use the chain rule: W1 may have 16,000 entries, far too many for central differences.
    Take the slope of ReLU at 0 to be 0.

    Args:
        A_hat, X, W1, W2, keep: as for `gcn_logits`.
        G: shape (n, c). It may come from any loss, and needs no further mask or scaling.

    Returns:
        (dW1, dW2), in the shapes of W1 and W2.
    """
    Z = A_hat @ (X @ W1)
    H = np.maximum(Z, 0) * keep
    sent_back = A_hat.T @ G
    dZ = (sent_back @ W2.T) * keep * (Z > 0)
    return X.T @ (A_hat.T @ dZ), H.T @ sent_back


def adam_step(
    W: Array, dW: Array, m: Array, v: Array, t: int, rate: float, decay: float
) -> tuple[Array, Array, Array]:
    """One step of Adam with an L2 penalty. Entry by entry:

        g = dW + decay * W
        new m = 0.9 m + 0.1 g            m_hat = new m / (1 - 0.9^t)
        new v = 0.999 v + 0.001 g^2      v_hat = new v / (1 - 0.999^t)
        new W = W - rate * m_hat / (sqrt(v_hat) + 1e-8)

    Args:
        W, dW: floats of one shape: the weights, and the loss's gradient by them.
        m, v: floats of that shape: the running means from the step before, or zeros.
        t: the number of this step. The first is 1.
        rate, decay: the learning rate, and the strength of the penalty.

    Returns:
        (new W, new m, new v), as new arrays.
    """
    g = dW + decay * W
    m = 0.9 * m + 0.1 * g
    v = 0.999 * v + 0.001 * g**2
    m_hat, v_hat = m / (1 - 0.9**t), v / (1 - 0.999**t)
    return W - rate * m_hat / (np.sqrt(v_hat) + 1e-8), m, v


def block_model(sizes: list[int], P: Array, rng: np.random.Generator) -> Array:
    """A random graph from the stochastic block model: undirected, unweighted, without loops.

    The first sizes[0] nodes form block 0, the next sizes[1] block 1, and so on. Two different
    nodes, of blocks a and b, are joined with probability P[a, b], independently of every other
    pair. Nodes may end up isolated.

    Args:
        sizes: the k blocks' sizes, each at least 1.
        P: shape (k, k), symmetric, with entries from 0 to 1.
        rng: the only source of randomness. Draw from it in any way and order.

    Returns:
        A alone, shape (n, n) with n = sum(sizes): 1 for joined nodes and 0 elsewhere.
    """
    block = np.repeat(np.arange(len(sizes)), sizes)
    chances = P[np.ix_(block, block)]
    upper = np.triu(rng.random(chances.shape) < chances, 1)  # one draw for each pair
    return (upper | upper.T).astype(float)


def early_stopping(losses: Array, patience: int) -> tuple[int, int]:
    """Which epoch's weights early stopping keeps, and at which epoch it stops.

    Read the losses in order, from epoch 0. The best epoch so far is the one with the lowest
    loss so far, and the earliest if several are equal. Stop at the first epoch that comes
    `patience` epochs after the best so far and does not beat it, or else at the last epoch.

    Args:
        losses: shape (epochs,) with epochs >= 1, the validation loss at each epoch.
        patience: at least 1.

    Returns:
        (best, stop): the best epoch at the time of stopping, and the last epoch read.
    """
    best = 0
    for epoch, loss in enumerate(losses):
        if loss < losses[best]:
            best = epoch
        elif epoch - best == patience:
            return best, epoch
    return best, len(losses) - 1


def spectral_embedding(L: Array, k: int) -> Array:
    """A point on the unit sphere for each node, from the k smoothest eigenvectors.

    Take orthonormal eigenvectors of L for its k smallest eigenvalues, the very smallest
    included, as columns. Then scale each row to length 1. Any signs, order or orthonormal
    basis of those eigenvectors are right.

    Args:
        L: shape (n, n), the normalised Laplacian L_sym of an undirected graph. The graph may
            have weights and several components, but has no isolated node.
        k: from 2 to n - 1. The next eigenvalue is larger than all k, so no row is 0.

    Returns:
        The points, shape (n, k).
    """
    _, eigenvectors = np.linalg.eigh(L)
    U = eigenvectors[:, :k]
    points: Array = U / np.linalg.norm(U, axis=1, keepdims=True)
    return points


def k_means(points: Array, starts: Array) -> Array:
    """Run Lloyd's algorithm from each start, and return the clusters of the best run.

    A run repeats two steps until no point changes cluster: give each point to its nearest
    centre, by Euclidean distance; then move each centre to the mean of its points. A centre
    with no points stays where it is. The best run ends with the least inertia: the sum of the
    squared distances from the points to their centres. Break ties as you like.

    Args:
        points: floats, shape (n, d).
        starts: floats, shape (runs, k, d). starts[r] holds the k first centres of run r.

    Returns:
        Each point's cluster, shape (n,): whole numbers from 0 to k - 1. Only the grouping
        counts, not which cluster has which number.
    """
    runs: list[tuple[float, Array]] = []
    for centres in starts.copy():
        clusters = np.full(len(points), -1)
        while True:
            squared = ((points[:, None] - centres) ** 2).sum(axis=2)
            nearest = squared.argmin(axis=1)
            if (nearest == clusters).all():
                break
            clusters = nearest
            for cluster in np.unique(clusters):
                centres[cluster] = points[clusters == cluster].mean(axis=0)
        runs.append((squared.min(axis=1).sum(), clusters))
    return min(runs, key=lambda run: run[0])[1]
