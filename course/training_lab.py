"""What the training experiments need besides the student's answers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from course.arrays import Array


@dataclass(frozen=True)
class Task:
    """Nodes to classify: their features and classes, and three boolean masks."""

    X: Any
    labels: Array
    train: Array
    validation: Array
    test: Array


def noisy_task(sizes: list[int], noise: float, rng: np.random.Generator) -> Task:
    """A class for each block. Of 20 noisy features, feature c is higher by 1 in class c.

    Each class has 5 training nodes and 10 validation nodes; the rest are for testing.
    """
    labels = np.repeat(np.arange(len(sizes)), sizes)
    place = np.concatenate([np.arange(size) for size in sizes])
    X = np.eye(20)[labels] + rng.normal(0, noise, (len(labels), 20))
    return Task(X, labels, place < 5, (place >= 5) & (place < 15), place >= 15)


def bag_of_words_task(data: Any) -> Task:
    """A citation data set with sparse features, each paper's adding up to 1."""
    from scipy import sparse

    X = sparse.csr_array(data.X / np.maximum(data.X.sum(axis=1, keepdims=True), 1))
    return Task(X, data.labels, data.train, data.validation, data.test)


def library_laplacian(A: Array) -> Array:
    """SciPy's L_sym. Unlike the course's, it has 0 on the diagonal for an isolated node."""
    from scipy.sparse import csgraph

    return np.asarray(csgraph.laplacian(np.asarray(A, dtype=float), normed=True))


def library_propagation(edge_index: Any, n: int) -> Any:
    """The GCN's A_hat as a sparse matrix, by SciPy, from edges listed once in each direction."""
    from scipy import sparse
    from scipy.sparse import csgraph

    ends = np.hstack([edge_index, np.tile(np.arange(n), (2, 1))])
    # SciPy ignores loops, so each edge and loop leads to a second copy of the nodes instead.
    across = sparse.coo_array((np.ones(ends.shape[1]), (ends[1], n + ends[0])), (2 * n, 2 * n))
    L: Any = csgraph.laplacian(across + across.T, normed=True)
    return -sparse.csr_array(L)[:n, n:]


def thinned(X: Any, share: float, rng: np.random.Generator) -> Any:
    """A copy of X, dense or sparse, after dropout of that share of its entries."""
    if not share:
        return X
    X = X.copy()
    entries = X if isinstance(X, np.ndarray) else X.data
    entries *= rng.binomial(1, 1 - share, entries.shape) / (1 - share)
    return X


def matched_accuracy(clusters: Array, labels: Array) -> float:
    """The accuracy of a clustering, under the best one-to-one naming of its clusters."""
    from scipy.optimize import linear_sum_assignment

    named = np.asarray(clusters).astype(int)
    counts = np.zeros((named.max() + 1, labels.max() + 1))
    np.add.at(counts, (named, labels), 1)
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / len(labels))
