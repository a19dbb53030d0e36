"""Equipment for the pooling experiments: invented molecules, and a cross-validated last layer."""

from typing import NamedTuple

import numpy as np

from course.arrays import Array
from course.graphs import cycle


class Molecules(NamedTuple):
    graphs: list[Array]
    features: list[Array]
    labels: Array


def invented_rings(rng: np.random.Generator, pairs: int = 90) -> Molecules:
    """Rings of two kinds of atom: shuffled in class 0, and in two unbroken arcs in class 1.

    Each ring has a twin in the other class with the same atoms and bonds, so counts say nothing.
    """
    graphs, features = [], []
    for n in rng.integers(10, 25, pairs):
        kinds = (np.arange(n) < rng.integers(4, n - 3)).astype(int)
        graphs += [cycle(n), cycle(n)]
        features += [np.eye(2)[rng.permutation(kinds)], np.eye(2)[kinds]]
    return Molecules(graphs, features, np.tile([0, 1], pairs))


def bonds(A: Array) -> Array:
    """The `edge_index` of an undirected graph, with each edge in both directions."""
    from scipy.sparse import coo_matrix

    entries = coo_matrix(A)
    return np.array([entries.row, entries.col], dtype=int)


def averaging(A: Array) -> Array:
    """A propagation matrix that averages over a node and its neighbours.

    On a regular graph it is the GCN's; elsewhere it stands in for that.
    """
    near = (A > 0) | np.eye(len(A), dtype=bool)
    shares: Array = near / np.count_nonzero(near, axis=1, keepdims=True)
    return shares


def fold_accuracies(vectors: Array, labels: Array, folds: int = 10, ridge: float = 1.0) -> Array:
    """The held-out accuracy, fold by fold, of a linear layer fitted to labels of 0 and 1.

    The fit is ridge regression. The folds have the classes in proportion, and are the same for
    any vectors. Columns are standardised by the training part alone.
    """
    vectors = np.asarray(vectors, dtype=float)
    shuffled = np.random.default_rng(0).permutation(len(labels))
    fold = np.empty(len(labels), dtype=int)
    fold[shuffled[np.argsort(labels[shuffled], kind="stable")]] = np.arange(len(labels)) % folds
    accuracies = []
    for held_out in (fold == k for k in range(folds)):
        seen, y = vectors[~held_out], labels[~held_out]
        spread = seen.std(axis=0)
        scaled = (vectors - seen.mean(axis=0)) / np.where(spread > 1e-9, spread, 1)
        Z = scaled[~held_out]
        w = np.linalg.solve(Z.T @ Z + ridge * np.eye(Z.shape[1]), Z.T @ y)
        accuracies.append(np.mean((scaled[held_out] @ w + y.mean() > 0.5) == labels[held_out]))
    return np.array(accuracies)
