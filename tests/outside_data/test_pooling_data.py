"""What the pooling notebook says of MUTAG, on the real molecules."""

import os

import numpy as np
import pytest

from course.datasets import load_mutag
from course.pooling_lab import averaging, bonds, fold_accuracies
from reference import pooling


@pytest.fixture(scope="module")
def mutag():
    assert os.environ["GNNLAB_DATA"]
    molecules = load_mutag()
    assert molecules is not None
    return molecules


@pytest.fixture(scope="module")
def counts(mutag):
    _, edge_index, batch = pooling.batch_graphs(mutag.features, [bonds(A) for A in mutag.graphs])
    return pooling.count_features(edge_index, batch)


def test_counting_alone_gets_about_87_percent(mutag, counts):
    assert counts.sum(axis=0).tolist() == [3371, 3721]
    assert fold_accuracies(counts, mutag.labels).mean() == pytest.approx(0.87, abs=0.01)


def test_a_random_network_does_better_by_sum_than_by_mean_but_not_than_counting(mutag, counts):
    rng = np.random.default_rng(0)
    shapes = pooling.classifier_shapes(7, [32, 32], [64], 2)
    gcn, dense = ([rng.normal(size=s) / np.sqrt(s[0]) for s in part] for part in shapes)
    head = [(dense[0], np.zeros(64)), (np.eye(64), np.zeros(64))]

    def accuracy(pool):
        rows = [
            pooling.classify_graphs(averaging(A), X, np.zeros(len(A), int), gcn, head, pool)
            for A, X in zip(mutag.graphs, mutag.features, strict=True)
        ]
        return fold_accuracies(np.vstack(rows), mutag.labels).mean()

    assert 0.7 < accuracy("mean") < accuracy("sum") < fold_accuracies(counts, mutag.labels).mean()
