"""The GCN reference, against known values and against SciPy and networkx."""

import networkx as nx
import numpy as np
import pytest
import scipy.special
import scipy.stats
from numpy.testing import assert_allclose

from course import graphs
from course.gcn_judging import assert_uniform, node_by_node
from reference import gcn

H_KITE = np.arange(1.0, 9.0).reshape(4, 2)


@pytest.fixture(params=range(4))
def rng(request):
    return np.random.default_rng(request.param)


def by_networkx(A):
    """I minus the normalised Laplacian of the graph with a loop at every node."""
    looped = nx.from_numpy_array(A + np.eye(len(A)))
    return np.eye(len(A)) - nx.normalized_laplacian_matrix(looped).toarray()


@pytest.mark.parametrize(
    ("A", "spectrum"),
    [
        (graphs.kite(), [-0.14766682, 0, 0.56433349, 1]),
        (
            graphs.two_rings(),
            [-0.33621855, -0.07979606, 0, 0, 0.36129174, 0.67307629, 0.79831325, 1],
        ),
    ],
)
def test_known_spectra(A, spectrum):
    assert_allclose(np.linalg.eigvalsh(gcn.gcn_propagation_matrix(A)), spectrum, atol=1e-8)


def test_known_values_on_the_kite():
    A_hat = gcn.gcn_propagation_matrix(graphs.kite())
    assert_allclose(A_hat.sum(axis=1), [0.9553, 1.1809, 0.9553, 0.8536], atol=1e-4)
    twin = [2.8660254, 3.8213672]
    mixed = [twin, [4.9569245, 6.1378282], twin, [4.5606602, 5.4142136]]
    assert_allclose(gcn.gcn_layer(A_hat, H_KITE, np.eye(2), np.zeros(2)), mixed, atol=1e-7)
    limit = gcn.propagation_limit(graphs.kite(), H_KITE)
    assert_allclose(limit[:, 0], [3.794894, 4.381967, 3.794894, 3.098518], atol=1e-6)


@pytest.mark.parametrize(("leaves", "output"), [(4, 1.465), (100, 7.046)])
def test_a_hub_still_grows_with_its_degree(leaves, output):
    hub = gcn.gcn_propagation_matrix(graphs.star(leaves))[0].sum()
    assert hub == pytest.approx(output, abs=1e-3)
    assert hub == pytest.approx(1 / (leaves + 1) + leaves / np.sqrt(2 * (leaves + 1)))


def test_the_notebooks_worked_cases():
    limit = gcn.propagation_limit(graphs.path(3), np.array([[7], [0], [0]]))
    assert_allclose(limit.ravel(), [2, np.sqrt(6), 2])
    layer = gcn.gcn_layer(
        np.full((2, 2), 0.5), np.array([[1], [3]]), np.array([[1, -1]]), np.ones(2)
    )
    assert_allclose(layer, [[3, 0], [3, 0]])
    edge = graphs.directed_ladder()[0][None]
    assert_allclose(gcn.batched_propagation(edge, True), [[[1, 0], [0.5**0.5, 0.5]]])
    assert not gcn.batched_propagation(edge, False).any()


def test_matrix_agrees_with_networkx(rng):
    A = graphs.random_graph(rng, 11, weighted=True, lone_nodes=2)
    assert_allclose(gcn.gcn_propagation_matrix(A), by_networkx(A), atol=1e-12)


def test_limit_is_a_high_power(rng):
    A, H = graphs.random_graph(rng, 9, weighted=True), rng.normal(size=(9, 3))
    power = np.linalg.matrix_power(by_networkx(A), 2**14)
    assert_allclose(gcn.propagation_limit(A, H), power @ H, atol=1e-9)


def test_message_and_update_make_the_layer(rng):
    A = graphs.random_graph(rng, 10, weighted=True, lone_nodes=1)
    H, W, b = rng.normal(size=(10, 3)), rng.normal(size=(3, 5)), rng.normal(size=5)
    layer = (by_networkx(A) @ H @ W + b).clip(0)
    assert_allclose(node_by_node(vars(gcn), A, H, W, b), layer, atol=1e-12)
    assert_allclose(gcn.gcn_layer(by_networkx(A), H, W, b), layer, atol=1e-12)


def test_softmax_agrees_with_scipy(rng):
    Z = rng.normal(size=(4, 6)) + np.array([[-1e6], [0], [800], [1e6]])
    assert_allclose(gcn.softmax(Z), scipy.special.softmax(Z, axis=1), atol=1e-12)


def test_classifier_agrees_with_scipy_on_a_relabelled_graph(rng):
    A, order = graphs.random_graph(rng, 9), rng.permutation(9)
    X, W0, W1 = rng.normal(size=(9, 4)), rng.normal(size=(4, 6)), rng.normal(size=(6, 3))
    logits = by_networkx(A) @ (by_networkx(A) @ X @ W0).clip(0) @ W1
    A_hat = gcn.gcn_propagation_matrix(A[np.ix_(order, order)])
    found = gcn.two_layer_gcn(A_hat, X[order], W0, W1)
    assert_allclose(found, scipy.special.softmax(logits, axis=1)[order], atol=1e-12)


@pytest.mark.parametrize("loops", [True, False])
def test_batch_uses_networkx_in_degrees(rng, loops):
    A = np.stack(
        [graphs.random_graph(rng, 8, directed=True, weighted=True, lone_nodes=g) for g in range(3)]
    )
    expected = np.zeros(A.shape)
    for g, one in enumerate(A):
        graph = nx.from_numpy_array(one.T + loops * np.eye(8), create_using=nx.DiGraph)
        d = graph.in_degree(weight="weight")
        for j, i, weight in graph.edges(data="weight"):
            expected[g, i, j] = weight / np.sqrt(d[i] * d[j]) if d[j] else 0
    assert_allclose(gcn.batched_propagation(A, loops), expected, atol=1e-12)


def test_weights_are_glorot_uniform(rng):
    weights, head = gcn.init_weights(80, [60, 40], 50, rng)
    assert [W.shape for W in [*weights, head]] == [(80, 60), (60, 40), (40, 50)]
    for W in [*weights, head]:
        limit = np.sqrt(3 * 2 / sum(W.shape))
        assert scipy.stats.kstest(W.ravel(), "uniform", (-limit, 2 * limit)).pvalue > 1e-4
    assert gcn.init_weights(3, [2], None, rng)[1] is None


def test_the_distribution_check_passes_right_draws_and_no_others(rng):
    limit, shape = np.sqrt(6 / 100), (50, 50)
    for _ in range(200):
        assert_uniform({"W": rng.uniform(-limit, limit, shape)})
    for W in [
        rng.uniform(-limit, limit, shape) * 0.9,
        rng.uniform(-limit, limit, shape) * 1.01,
        rng.normal(0, limit / np.sqrt(3), shape),
        rng.normal(0, limit / 2, shape).clip(-limit, limit),
        np.tile(np.linspace(-limit, limit, 50), (50, 1)),
    ]:
        with pytest.raises(AssertionError):
            assert_uniform({"W": W})


def test_stack_treats_a_batch_as_one_graph_in_pieces(rng):
    A = np.stack([graphs.random_graph(rng, 7, weighted=True, lone_nodes=g) for g in range(2)])
    X = rng.normal(size=(2, 7, 4))
    weights, head = gcn.init_weights(4, [6, 5], 3, rng)
    masks = [rng.random((2, 7, width)) > 0.25 for width in (6, 5)]
    H = X.reshape(14, 4)
    for W, mask in zip(weights, masks, strict=True):
        H = np.tanh(by_networkx(graphs.disjoint(*A)) @ H @ W) * 4 / 3
        H[~mask.reshape(14, -1)] = 0
    found = gcn.gcn_stack(gcn.batched_propagation(A, True), X, weights, head, np.tanh, 0.25, masks)
    assert_allclose(found.reshape(14, 3), H @ head, atol=1e-12)
