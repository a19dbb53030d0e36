import numpy as np
import scipy.linalg

from gnnlab.authoring import alternative


@alternative
class EnergyAsTrace:
    def dirichlet_energy(A, H):
        looped = (A + np.eye(len(A))).astype(np.float32)
        degrees, H = looped.sum(axis=0), H.astype(np.float32)
        return np.trace(H.T @ (H - looped / np.sqrt(np.outer(degrees, degrees)) @ H))


@alternative
class LawByDetailedBalance:
    def stationary_law(A):
        looped = A + np.eye(len(A))
        P, mass, queue = looped / looped.sum(axis=0), {0: 1.0}, [0]
        for j in queue:
            for i in np.flatnonzero(A[j]).tolist():
                if i not in mass:
                    mass[i] = mass[j] * P[i, j] / P[j, i]
                    queue.append(i)
        return [mass[i] / sum(mass.values()) for i in range(len(A))]


@alternative
class RateFromSingularValues:
    def smoothing_rate(A_hat):
        return next(s for s in scipy.linalg.svdvals(A_hat) if abs(s - 1) > 1e-9) ** 2


@alternative
class ResidualAsOnePower:
    def residual_propagation(A_hat, X, keep, steps):
        return np.linalg.matrix_power(A_hat + keep * (np.eye(len(X)) - A_hat), steps) @ X


@alternative
class AppnpAsSeries:
    def appnp(A_hat, X, alpha, steps):
        terms = [np.linalg.matrix_power((1 - alpha) * A_hat, k) @ X for k in range(steps + 1)]
        return (alpha * sum(terms[:-1]) + terms[-1]).astype(np.float32).tolist()


@alternative
class PagerankByDoubling:
    def pagerank_matrix(A_hat, alpha):
        total, power = alpha * np.eye(len(A_hat)), (1 - alpha) * A_hat
        for _ in range(30):
            total, power = total + power @ total, power @ power
        return total


@alternative
class FiniteDifferences:
    def influence(A_hat, X, weights, nudge):
        def gcn(H):
            for W in weights:
                H = np.maximum(A_hat @ H @ W, 0)
            return H

        return (gcn(X + 1e-6 * nudge) - gcn(X - 1e-6 * nudge)) / 2e-6


@alternative
class PseudoInverse:
    def effective_resistance(A):
        G, units = np.linalg.pinv(np.diag(A.sum(axis=0)) - A), np.eye(len(A))
        return [[(u - v) @ G @ (u - v) for v in units] for u in units]


@alternative
class OneNodeGrounded:
    def effective_resistance(A):
        G = np.pad(np.linalg.inv((np.diag(A.sum(axis=0)) - A)[1:, 1:]), (1, 0))
        return np.add.outer(G.diagonal(), G.diagonal()) - G - G.T


@alternative
class AllEdgesAtOnce:
    def best_new_edge(A):
        pairs = np.argwhere(np.tril(A == 0, -1))
        ends = np.eye(len(A))[pairs[:, 0]] - np.eye(len(A))[pairs[:, 1]]
        trials = np.diag(A.sum(axis=0)) - A + ends[:, :, None] * ends[:, None, :]
        values = np.linalg.eigvalsh(trials.astype(np.float32))[:, 1]
        first = np.flatnonzero(values > values.max() - 5e-5)[0]
        return np.array([*pairs[first], values[first]])
