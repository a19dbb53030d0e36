"""The pooling reference, against known values and against PyG, SciPy and scikit-learn."""

import networkx as nx
import numpy as np
import pytest
import scipy.special
import scipy.stats
from numpy.testing import assert_allclose, assert_array_equal

from course import graphs
from course.pooling_checks import POOLS
from course.pooling_lab import averaging, bonds, fold_accuracies, invented_rings
from reference import pooling
from reference.gcn import gcn_propagation_matrix

TRIANGLES = graphs.disjoint(graphs.cycle(3), graphs.cycle(3))
TRUE, UNIFORM = np.eye(2).repeat(3, axis=0), np.full((6, 2), 0.5)


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def pyg():
    return pytest.importorskip("torch_geometric")


@pytest.fixture
def tensor(pyg):
    import torch

    return torch.tensor


def global_pool(pyg, pool):
    return getattr(pyg.nn, f"global_{'add' if pool == 'sum' else pool}_pool")


def some_graphs(rng, **options):
    parts = [graphs.random_graph(rng, n, lone_nodes=1, **options) for n in (6, 2, 9, 4)]
    return parts, [rng.normal(size=(len(A), 3)) for A in parts], [bonds(A.T) for A in parts]


@pytest.mark.parametrize("n", [2, 12, 100])
def test_the_sum_is_exactly_n_times_the_mean(rng, n):
    H, batch = rng.normal(size=(n, 8)), np.zeros(n, int)
    total, mean = (np.linalg.norm(pooling.readout(H, batch, 1, pool)) for pool in ("sum", "mean"))
    assert_allclose(total / mean, n)


def test_normalising_the_target_flips_the_link_losss_preference():
    A_hat = gcn_propagation_matrix(TRIANGLES)
    losses = [pooling.link_loss(M, S) for M in (TRIANGLES, A_hat) for S in (TRUE, UNIFORM)]
    assert_allclose(losses, [2.449, 3.0, 2.828, 2.236], atol=5e-4)
    assert_allclose(averaging(TRIANGLES), A_hat)


@pytest.mark.parametrize(
    ("normalised", "loss", "total"), [(False, 4.0495, 20), (True, 2.6101, 7.945)]
)
def test_regression_values_on_the_two_rings(normalised, loss, total):
    legacy = np.random.RandomState(42)
    H, W = legacy.randn(8, 5), legacy.randn(5, 3) / 2
    S = pooling.soft_assignment(np.eye(8), H, W)
    A = gcn_propagation_matrix(graphs.two_rings()) if normalised else graphs.two_rings()
    assert_allclose(pooling.link_loss(A, S), loss, atol=5e-5)
    assert_allclose(pooling.diffpool(A, A, H, W, S)[0].sum(), total, atol=5e-4)


def test_the_notebooks_worked_cases():
    edges = [np.array([[0], [1]]), np.array([[1], [0]])]
    _, joined, batch = pooling.batch_graphs([np.ones((3, 1)), np.ones((2, 1))], edges)
    assert (joined.tolist(), batch.tolist()) == ([[0, 4], [1, 3]], [0, 0, 0, 1, 1])
    shapes = pooling.classifier_shapes(7, [32, 16], [64], 2)
    assert shapes == ([(7, 32), (32, 16)], [(16, 64), (64, 2)])
    X, head = np.array([[1], [3]]), [(np.array([[1, -1]]), np.array([0, 5]))]
    logits = pooling.classify_graphs(UNIFORM[:2], X, batch[:2], [np.array([[2]])], head, "sum")
    assert_allclose(logits, [[8, -3]])
    A, S = graphs.path(3), np.eye(2)[[0, 0, 1]]
    assert_allclose(pooling.diffpool(A, A, S, np.eye(2), S)[0], [[2, 1], [1, 0]])
    assert_allclose(pooling.link_loss(A, S), 5**0.5)
    assert_allclose([pooling.entropy_loss(S), pooling.entropy_loss(UNIFORM)], [0, np.log(2)])


def test_batches_are_pygs(rng, pyg, tensor):
    _, features, edges = some_graphs(rng, directed=True)
    pairs = zip(features, edges, strict=True)
    theirs = pyg.data.Batch.from_data_list([pyg.data.Data(tensor(X), tensor(e)) for X, e in pairs])
    ours = pooling.batch_graphs(features, edges)
    for found, expected in zip(ours, (theirs.x, theirs.edge_index, theirs.batch), strict=True):
        assert_array_equal(found, expected.numpy(), strict=True)


@pytest.mark.parametrize("pool", POOLS)
def test_readouts_are_pygs(rng, pyg, tensor, pool):
    H, batch = rng.normal(size=(15, 4)) - 2, rng.choice([1, 2, 4], 15)
    expected = global_pool(pyg, pool)(tensor(H), tensor(batch), size=6)
    assert_allclose(pooling.readout(H, batch, 6, pool), expected.numpy())


@pytest.mark.parametrize("pool", POOLS)
def test_padded_readouts_are_pygs(rng, pyg, tensor, pool):
    H, batch = tensor(rng.normal(size=(11, 4)) - 2), tensor([0] * 3 + [1] * 7 + [2])
    dense, mask = pyg.utils.to_dense_batch(H, batch, fill_value=99.0)
    found = pooling.padded_readout(dense.numpy(), mask.numpy(), pool)
    assert_allclose(found, global_pool(pyg, pool)(H, batch).numpy())


@pytest.mark.parametrize("pool", POOLS)
def test_the_classifier_is_one_made_of_pygs_layers(rng, pyg, tensor, pool):
    parts, features, edges = some_graphs(rng)
    X, edge_index, batch = pooling.batch_graphs(features, edges)
    gcn_shapes, head_shapes = pooling.classifier_shapes(3, [8, 5], [7], 2)
    weights = [rng.normal(size=shape) for shape in gcn_shapes]
    head = [(rng.normal(size=shape), rng.normal(size=shape[1])) for shape in head_shapes]
    H = tensor(X)
    for W in weights:
        layer = pyg.nn.GCNConv(*W.shape, bias=False).double()
        layer.lin.weight.data = tensor(W.T)
        H = layer(H, tensor(edge_index)).relu()
    mlp = pyg.nn.MLP([5, 7, 2], norm=None).double()
    for linear, (W, b) in zip(mlp.lins, head, strict=True):
        linear.weight.data, linear.bias.data = tensor(W.T), tensor(b)
    expected = mlp(global_pool(pyg, pool)(H, tensor(batch))).detach().numpy()
    A_hat = gcn_propagation_matrix(graphs.disjoint(*parts))
    assert_allclose(pooling.classify_graphs(A_hat, X, batch, weights, head, pool), expected)


def test_diffpool_is_pygs(rng, pyg, tensor):
    A = graphs.random_graph(rng, 9, directed=True, weighted=True, lone_nodes=1)
    H, W_pool, W_embed = (rng.normal(size=shape) for shape in [(9, 5), (5, 3), (5, 4)])
    A_hat = averaging(A)
    Z, logits = tensor(A_hat @ H @ W_embed).relu(), tensor(A_hat @ H @ W_pool)
    features, pooled, link, entropy = pyg.nn.dense_diff_pool(Z, tensor(A), logits, normalize=False)
    S = pooling.soft_assignment(A_hat, H, W_pool)
    ours = pooling.diffpool(A, A_hat, H, W_embed, S)
    assert_allclose(ours[0], pooled[0].numpy())
    assert_allclose(ours[1], features[0].numpy())
    assert_allclose(pooling.link_loss(A, S), link.item())
    assert_allclose(pooling.entropy_loss(S), entropy.item())


def test_huge_logits_and_their_entropy_are_scipys(rng):
    H = rng.normal(size=(6, 4)) * np.logspace(0, 5, 6)[:, None]
    S = pooling.soft_assignment(np.eye(6), H, np.eye(4))
    assert_allclose(S, scipy.special.softmax(H, axis=1))
    assert_allclose(pooling.entropy_loss(S), scipy.stats.entropy(S, axis=1).mean())


def test_counts_are_networkxs(rng):
    parts, features, edges = some_graphs(rng)
    expected = [[G.order(), G.size()] for G in map(nx.from_numpy_array, parts)]
    assert pooling.count_features(*pooling.batch_graphs(features, edges)[1:]).tolist() == expected


def test_the_rings_classes_have_the_same_atoms(rng):
    rings = invented_rings(rng)
    atoms = np.array([X.sum(axis=0) for X in rings.features])
    assert_array_equal(atoms[rings.labels == 0], atoms[rings.labels == 1])


def test_cross_validation_is_scikit_learns(rng):
    from sklearn.linear_model import RidgeClassifier
    from sklearn.model_selection import LeaveOneOut, cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    vectors = rng.normal(size=(24, 5)) * [1, 10, 0, 0.1, 3]
    labels = (vectors[:, 0] + rng.normal(size=24) > 0.4).astype(int)
    model = make_pipeline(StandardScaler(), RidgeClassifier())
    expected = cross_val_score(model, vectors, labels, cv=LeaveOneOut())
    assert fold_accuracies(vectors, labels, folds=24).sum() == expected.sum()
