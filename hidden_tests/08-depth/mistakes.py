from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import laplacian, shortest_path

from gnnlab.authoring import mistake
from reference.depth import best_new_edge as right_edge
from reference.depth import dirichlet_energy as right_energy
from reference.depth import effective_resistance as right_resistance
from reference.depth import influence as right_influence
from reference.depth import pagerank_matrix as right_pagerank


def over_edges(A, H):
    return sum(A[i, j] * ((H[i] - H[j]) ** 2).sum() for i, j in np.argwhere(np.triu(A)))


@mistake("This is trace(H^T L H), which A_hat does not drain. Scale each row by its degree first.")
class PlainLaplacian:
    def dirichlet_energy(A, H):
        return over_edges(A, H)


@mistake("The result is twice too large. A sum over all i and j meets every edge twice.")
class EdgesTwice:
    def dirichlet_energy(A, H):
        return 2 * right_energy(A, H)


@mistake("You scale by sqrt(d). A_hat gives each node a loop, so the degree to use is d + 1.")
class DegreeWithoutLoop:
    def dirichlet_energy(A, H):
        return over_edges(A, H / np.sqrt(A.sum(axis=1))[:, None])


@mistake("The weights are in your degrees, but each edge's term must be multiplied by A[i, j] too.")
class TermsUnweighted:
    def dirichlet_energy(A, H):
        return over_edges(A > 0, H / np.sqrt(A.sum(axis=1) + 1)[:, None])


@mistake("This is the law of the walk without loops. Here every degree has grown by 1.")
class LawWithoutLoops:
    def stationary_law(A):
        return A.sum(axis=1) / A.sum()


@mistake("Square roots belong to the limit of A_hat, which is no random walk. The law has none.")
class LawOfSquareRoots:
    def stationary_law(A):
        root = np.sqrt(A.sum(axis=1) + 1)
        return root / root.sum()


@mistake("Your law is uniform: an eigenvector from the wrong side. Walkers gather at hubs.")
class UniformLaw:
    def stationary_law(A):
        return np.full(len(A), 1 / len(A))


@mistake("You step the walk from a uniform start, and it never crosses a very weak edge.")
class LawByStepping:
    def stationary_law(A):
        looped = A + np.eye(len(A))
        return np.linalg.matrix_power(looped / looped.sum(axis=0), 2000).mean(axis=1)


def below(A_hat, gap):
    values = np.linalg.eigvalsh(A_hat)
    return values[values < 1 - gap]


@mistake("This is the factor by which the features fade. Energy is quadratic in them.")
class RateNotSquared:
    def smoothing_rate(A_hat):
        return np.abs(below(A_hat, 1e-9)).max()


@mistake("You square the largest eigenvalue below 1. A negative one may have a larger square.")
class RateIgnoresNegatives:
    def smoothing_rate(A_hat):
        return below(A_hat, 1e-9).max() ** 2


@mistake("You leave out a single eigenvalue 1. There is one for each component.")
class RateDropsOnlyOne:
    def smoothing_rate(A_hat):
        return (np.linalg.eigvalsh(A_hat)[:-1] ** 2).max()


@mistake("An eigenvalue just below 1 is taken for 1, as `np.isclose` would. Use 1e-9.")
class RateThresholdTooWide:
    def smoothing_rate(A_hat):
        return (below(A_hat, 1e-5) ** 2).max()


def repeat(step, H, steps):
    for _ in range(steps):
        H = step(H)
    return H


@mistake("You mix in the input X. A residual connection keeps the H of the step before.")
class ResidualFromInput:
    def residual_propagation(A_hat, X, keep, steps):
        return repeat(lambda H: keep * X + (1 - keep) * A_hat @ H, X, steps)


@mistake("The two shares are swapped: `keep` is the share that is not propagated.")
class ResidualSharesSwapped:
    def residual_propagation(A_hat, X, keep, steps):
        return repeat(lambda H: (1 - keep) * H + keep * A_hat @ H, X, steps)


@mistake("The propagated term is not scaled, so the features grow. The shares must add up to 1.")
class ResidualUnscaled:
    def residual_propagation(A_hat, X, keep, steps):
        return repeat(lambda H: keep * H + A_hat @ H, X, steps)


@mistake("You take one step, whatever `steps` is. Each step must start from the last one's result.")
class ResidualNeverAdvances:
    def residual_propagation(A_hat, X, keep, steps):
        return repeat(lambda H: keep * X + (1 - keep) * A_hat @ X, X, steps)


@mistake("You mix in the H of the step before, as in q4. APPNP goes back to the input X.")
class AppnpFromPreviousStep:
    def appnp(A_hat, X, alpha, steps):
        return repeat(lambda H: alpha * H + (1 - alpha) * A_hat @ H, X, steps)


@mistake("The two shares are swapped: `alpha` is the share of the input.")
class AppnpSharesSwapped:
    def appnp(A_hat, X, alpha, steps):
        return repeat(lambda H: (1 - alpha) * X + alpha * A_hat @ H, X, steps)


@mistake("You start from zeros. That has the same limit, but the first H is X.")
class AppnpFromZeros:
    def appnp(A_hat, X, alpha, steps):
        return repeat(lambda H: alpha * X + (1 - alpha) * A_hat @ H, np.zeros(X.shape), steps)


@mistake("The input is mixed in once, at the end. It must come back in every step.")
class AppnpMixesOnce:
    def appnp(A_hat, X, alpha, steps):
        return alpha * X + (1 - alpha) * np.linalg.matrix_power(A_hat, steps) @ X


@mistake("The result is 1 / alpha times too large. The input enters as alpha * X.")
class PagerankUnscaled:
    def pagerank_matrix(A_hat, alpha):
        return np.linalg.inv(np.eye(len(A_hat)) - (1 - alpha) * A_hat)


@mistake(
    "You use alpha as the chance of walking on, as networkx does. Here it is that of a return."
)
class PagerankDamping:
    def pagerank_matrix(A_hat, alpha):
        return right_pagerank(A_hat, 1 - alpha)


@mistake("Your matrix is transposed, which shows on directed graphs. Row i makes node i's output.")
class PagerankTransposed:
    def pagerank_matrix(A_hat, alpha):
        return right_pagerank(A_hat.T, alpha)


@mistake("You iterate, and for a tiny alpha stop far from the limit. Solve the equation instead.")
class PagerankIterated:
    def pagerank_matrix(A_hat, alpha):
        identity = np.eye(len(A_hat))
        return repeat(lambda H: alpha * identity + (1 - alpha) * A_hat @ H, identity, 300)


def network(A_hat, H, weights):
    for W in weights:
        H = np.maximum(A_hat @ H @ W, 0)
    return H


@mistake("This is the derivative without the ReLUs. A unit that is off passes no change on.")
class NoGates:
    def influence(A_hat, X, weights, nudge):
        for W in weights:
            nudge = A_hat @ nudge @ W
        return nudge


@mistake("You apply ReLU to the change. The features decide the gates; a change may be negative.")
class GatedByTheChange:
    def influence(A_hat, X, weights, nudge):
        return network(A_hat, nudge, weights)


@mistake("This is the effect of the whole nudge, which flips gates. Find the slope at t = 0.")
class WholeStep:
    def influence(A_hat, X, weights, nudge):
        return network(A_hat, X + nudge, weights) - network(A_hat, X, weights)


@mistake("The last layer's gate is missing. Every layer here ends in a ReLU.")
class LastGateMissing:
    def influence(A_hat, X, weights, nudge):
        return A_hat @ right_influence(A_hat, X, weights[:-1], nudge) @ weights[-1]


@mistake("This is the length of the shortest path. Paths side by side lower the resistance.")
class ShortestPath:
    def effective_resistance(A):
        return shortest_path(np.divide(1, A, out=np.zeros(A.shape), where=A > 0))


@mistake("The weights are left out. A heavier edge conducts better, and L must say so.")
class ResistanceUnweighted:
    def effective_resistance(A):
        return right_resistance(1.0 * (A > 0))


@mistake("The diagonal of R is not 0: G[i, j] is subtracted once, where it is needed twice.")
class CrossTermOnce:
    def effective_resistance(A):
        G = np.linalg.inv(laplacian(A) + 1 / len(A))
        return np.add.outer(np.diag(G), np.diag(G)) - G


@mistake("R is not symmetric: both diagonal terms are G[j, j]. One of them must be a column.")
class DiagonalBroadcastOneWay:
    def effective_resistance(A):
        G = np.linalg.inv(laplacian(A) + 1 / len(A))
        return np.diag(G) + np.diag(G).T - 2 * G


def value_with(A, i, j):
    B = A.astype(float)
    B[i, j] = B[j, i] = 1
    return np.linalg.eigvalsh(laplacian(B))[1]


def choose(A, score, free=lambda weight: weight == 0):
    pairs = [pair for pair in combinations(range(len(A)), 2) if free(A[pair])]
    i, j = max(pairs, key=lambda pair: round(score(*pair), 9))
    return i, j, value_with(A, i, j)


@mistake("You join the far ends of the Fiedler vector. That is only an estimate: try every pair.")
class EndsOfTheFiedlerVector:
    def best_new_edge(A):
        x = np.linalg.eigh(laplacian(A.astype(float)))[1][:, 1]
        return choose(A, lambda i, j: abs(x[i] - x[j]))


@mistake("You propose two nodes that a weak edge already joins. Only an exact 0 is a missing edge.")
class WeakEdgeIsMissing:
    def best_new_edge(A):
        return choose(A, lambda i, j: value_with(A, i, j), free=lambda weight: weight < 1)


@mistake("You join a node to itself when no edge helps. A[i, i] is 0, but the ends must differ.")
class LoopAsEdge:
    def best_new_edge(A):
        pairs = np.argwhere(np.triu(A == 0)).tolist()
        value, i, j = max((value_with(A, i, j), i, j) for i, j in pairs)
        return i, j, value


@mistake("The edge is right, but the value is the old graph's. Return the one with the new edge.")
class OldValue:
    def best_new_edge(A):
        return *right_edge(A)[:2], np.linalg.eigvalsh(laplacian(A.astype(float)))[1]


@mistake("The edges that you try stay in the graph, so the last one wins. Start afresh each time.")
class TrialsPileUp:
    def best_new_edge(A):
        B, best = A.astype(float), (0, 0, -1.0)
        for i, j in np.argwhere(np.triu(A == 0, 1)):
            B[i, j] = B[j, i] = 1
            best = max(best, (i, j, value_with(B, i, j)), key=lambda trial: trial[2])
        return best
