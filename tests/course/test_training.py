"""The training reference, against central differences, PyTorch, PyG and scikit-learn."""

import runpy
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from course import graphs
from course import training_lab as lab
from course.training_judging import assert_embedding, assert_grouping
from reference import gcn, laplacians, training


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


def problem(rng):
    """A directed weighted graph with an isolated node, features, weights, dropout and labels."""
    A = graphs.random_graph(rng, 9, directed=True, weighted=True, lone_nodes=1)
    X, W1, W2 = (rng.normal(size=shape) for shape in [(9, 5), (5, 4), (4, 3)])
    keep = rng.choice([0.0, 2.0], (9, 4))
    return A, X, W1, W2, keep, rng.integers(3, size=9), rng.permutation(9) < 4


def loss_and_gradients(A, X, W1, W2, keep, labels, mask):
    scale = (A.sum(axis=1) + 1) ** -0.5
    network = np.outer(scale, scale) * (A + np.eye(len(A))), X, W1, W2, keep
    logits = training.gcn_logits(*network)
    gradients = training.gcn_gradients(*network, training.logit_gradient(logits, labels, mask))
    return training.masked_cross_entropy(logits, labels, mask), *gradients


def test_the_notebooks_worked_cases():
    case = np.array([[0, 0], [0, np.log(3)], [9, 2]]), np.array([1, 1, -1]), np.arange(3) < 2
    assert training.masked_cross_entropy(*case) == pytest.approx(0.490, abs=5e-4)
    assert_allclose(training.logit_gradient(*case), [[1 / 4, -1 / 4], [1 / 8, -1 / 8], [0, 0]])
    network = [[1]], [[2]], [[1, -1]], [[3], [4]], [[1, 1]], [[1]]
    dW1, dW2 = training.gcn_gradients(*map(np.array, network))
    assert (dW1.tolist(), dW2.tolist()) == ([[6, 0]], [[2], [0]])
    losses = np.array([5, 3, 4, 6, 1])
    assert [training.early_stopping(losses, wait) for wait in (2, 3)] == [(1, 3), (4, 4)]


def test_a_confident_error_is_charged_in_full():
    assert training.masked_cross_entropy(*map(np.array, ([[1e3, 0]], [1], [True]))) == 1000


def test_gradients_match_central_differences(rng):
    A, X, W1, W2, *rest = problem(rng)
    _, dW1, dW2 = loss_and_gradients(A, X, W1, W2, *rest)
    first = training.numerical_gradient(
        lambda W: loss_and_gradients(A, X, W, W2, *rest)[0], W1, 1e-6
    )
    last = training.numerical_gradient(
        lambda W: loss_and_gradients(A, X, W1, W, *rest)[0], W2, 1e-6
    )
    assert_allclose(dW1, first, atol=1e-8)
    assert_allclose(dW2, last, atol=1e-8)


def test_no_public_check_sits_on_the_kink_of_relu():
    checks = runpy.run_path(str(Path(__file__).parents[2] / "assignments/04-training/checks.py"))
    for A_hat, X, W1, _, _ in checks["small_networks"]():
        assert np.abs(A_hat @ X @ W1).min() > 1e-3


def test_five_steps_of_training_match_pyg_and_autograd(rng):
    pyg = pytest.importorskip("torch_geometric")
    import torch

    A, X, W1, W2, keep, labels, mask = problem(rng)
    layers = [pyg.nn.GCNConv(*W.shape, bias=False).double() for W in (W1, W2)]
    for layer, W in zip(layers, (W1, W2), strict=True):
        layer.lin.weight.data = torch.tensor(W.T.copy())
    optimiser = torch.optim.Adam([one.lin.weight for one in layers], lr=0.05, weight_decay=0.1)
    targets, sources = np.nonzero(A)
    edges = torch.tensor(np.array([sources, targets])), torch.tensor(A[targets, sources])
    states = [(W, 0 * W, 0 * W) for W in (W1, W2)]
    for t in range(1, 6):
        optimiser.zero_grad()
        logits = layers[1](layers[0](torch.tensor(X), *edges).relu() * torch.tensor(keep), *edges)
        theirs = torch.nn.functional.cross_entropy(logits[mask], torch.tensor(labels[mask]))
        theirs.backward()
        optimiser.step()
        loss, *gradients = loss_and_gradients(A, X, states[0][0], states[1][0], keep, labels, mask)
        assert loss == pytest.approx(theirs.item(), abs=1e-10)
        for i, (layer, dW) in enumerate(zip(layers, gradients, strict=True)):
            W, m, v = states[i]
            states[i] = training.adam_step(W, dW, m, v, t, 0.05, 0.1)
            assert_allclose(dW, layer.lin.weight.grad.T, atol=1e-10)
            assert_allclose(states[i][0], layer.lin.weight.detach().T, atol=1e-10)


def test_block_densities_match_networkx(rng):
    P = np.array([[0.5, 0.1], [0.1, 0.3]])
    theirs = nx.to_numpy_array(nx.stochastic_block_model([120, 80], P, seed=0), range(200))
    members = np.eye(2)[np.repeat([0, 1], [120, 80])] / [120, 80]
    ours = training.block_model([120, 80], P, rng)
    assert_allclose(members.T @ ours @ members, members.T @ theirs @ members, atol=0.05)


def spectral_clusters(A, k, rng):
    points = training.spectral_embedding(laplacians.normalized_laplacian(A), k)
    starts = np.array([rng.choice(points, k, replace=False) for _ in range(10)])
    return training.k_means(points, starts)


def test_two_joined_triangles_are_told_apart(rng):
    A = nx.to_numpy_array(nx.barbell_graph(3, 0))
    assert_grouping(spectral_clusters(A, 2, rng), np.repeat([0, 1], 3), 2)


def test_spectral_clustering_matches_scikit_learn(rng):
    from sklearn.cluster import SpectralClustering
    from sklearn.manifold import spectral_embedding

    A = training.block_model([25, 20, 15], np.where(np.eye(3), 0.6, 0.03), rng)
    theirs = spectral_embedding(A, n_components=3, drop_first=False, random_state=0)
    theirs /= np.linalg.norm(theirs, axis=1, keepdims=True)
    assert_embedding(training.spectral_embedding(laplacians.normalized_laplacian(A), 3), theirs)
    clusters = SpectralClustering(3, affinity="precomputed", random_state=0).fit_predict(A)
    assert_grouping(spectral_clusters(A, 3, rng), clusters, 3)


def test_k_means_matches_scikit_learn(rng):
    from sklearn.cluster import KMeans

    points = rng.normal(size=(60, 3))
    starts = np.array([rng.choice(points, 4, replace=False) for _ in range(5)])
    runs = [KMeans(4, init=start, n_init=1, tol=0).fit(points) for start in starts]
    best = min(runs, key=lambda run: run.inertia_)
    assert_grouping(training.k_means(points, starts), best.labels_, 4)


def test_the_experiments_propagation_matrix_is_the_gcns(rng):
    A = graphs.random_graph(rng, 10, lone_nodes=2)
    A_hat = lab.library_propagation(np.nonzero(A), 10)
    assert sparse.issparse(A_hat)
    assert_allclose(A_hat.toarray(), gcn.gcn_propagation_matrix(A))


def test_matched_accuracy_names_each_cluster_once():
    assert lab.matched_accuracy(np.array([2, 2, 0, 1]), np.array([0, 0, 1, 1])) == 0.75
