import numpy as np

from course.datasets import load_cora, load_mutag


def test_cora_has_its_published_sizes():
    cora = load_cora()
    assert cora.X.shape == (2708, 1433) and cora.edge_index.shape == (2, 2 * 5278)
    assert [mask.sum() for mask in (cora.train, cora.validation, cora.test)] == [140, 500, 1000]
    assert np.bincount(cora.labels[cora.train]).tolist() == [20] * 7
    # The published share of links within a class, which a misplaced test node would lower.
    assert round(np.equal(*cora.labels[cora.edge_index]).mean(), 2) == 0.81


def test_mutag_has_its_published_sizes():
    mutag = load_mutag()
    assert len(mutag.graphs) == 188 and mutag.labels.sum() == 125
    assert round(np.mean([len(A) for A in mutag.graphs]), 2) == 17.93
    assert round(np.mean([A.sum() / 2 for A in mutag.graphs]), 2) == 19.79
    assert all(X.shape == (len(A), 7) for A, X in zip(mutag.graphs, mutag.features, strict=True))
