"""The sampling reference against SciPy, PyG and scikit-learn, and the odds of its judging."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
import scipy.sparse
import scipy.stats
from numpy.testing import assert_allclose, assert_array_equal

from course import graphs
from course.sage_experiments import auc
from course.sage_judging import crowd, is_plausible
from reference import sampled_sage as sage

N = 14


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


def random_edges(rng, directed=True):
    A = graphs.random_graph(rng, N, directed=directed, lone_nodes=2)
    return rng.permutation(np.argwhere(A.T)).T


def listed(edges):
    return sorted(map(tuple, np.transpose(edges).tolist()))


def by_pyg(X, edges, weights):
    """The input of each layer of a stack of SAGEConv, then its output."""
    pyg, torch = pytest.importorskip("torch_geometric"), pytest.importorskip("torch")
    rows = [X]
    for k, W in enumerate(weights):
        conv = pyg.nn.SAGEConv(len(W) // 2, W.shape[1], bias=False).double()
        conv.lin_r.weight.data, conv.lin_l.weight.data = torch.tensor(W.T).chunk(2, dim=1)
        Z = conv(torch.tensor(rows[-1]), torch.tensor(edges)).detach().numpy()
        rows.append(Z if k == len(weights) - 1 else np.maximum(Z, 0))
    return rows


def network(rng):
    return [rng.normal(size=shape) for shape in [(6, 5), (10, 4), (8, 2)]]


def test_the_notebooks_worked_cases():
    indptr, indices = sage.to_csr(np.array([[2, 0, 1], [1, 1, 0]]), 4)
    assert (indptr.tolist(), indices.tolist()) == ([0, 1, 3, 3, 3], [1, 0, 2])
    H, W = np.array([[1], [2], [5]]), np.array([[1], [10]])
    assert_allclose(sage.sage_layer(H, np.array([[1, 2], [0, 0]]), 2, W), [[36], [2]])
    nodes, edges = sage.make_block(np.array([5, 2]), np.array([[7, 2, 7], [5, 5, 2]]))
    assert (nodes.tolist(), edges.tolist()) == ([5, 2, 7], [[2, 1, 2], [0, 0, 1]])
    stored, weights = [np.array([[1]]), np.array([[6]])], [np.array([[1], [-5]])] * 2
    assert_allclose(sage.embed_new_node(np.array([4]), np.array([0]), stored, weights), [-30])


def test_csr_is_scipys(rng):
    edges = random_edges(rng)
    matrix = scipy.sparse.csr_array((np.ones(edges.shape[1]), edges[::-1]), shape=(N, N))
    indptr, indices = sage.to_csr(edges, N)
    assert_array_equal(indptr, matrix.indptr)
    assert_array_equal(indices, matrix.sorted_indices().indices)


def test_every_set_of_neighbours_is_equally_likely(rng):
    edges, n, nodes = crowd(5000, 5)
    sample = sage.sample_neighbours(*sage.to_csr(edges, n), nodes, 2, rng)
    assert_array_equal(sample[1], nodes.repeat(2))
    counts = Counter(map(tuple, np.sort(sample[0].reshape(-1, 2)).tolist()))
    assert set(counts) == set(combinations(range(5), 2))
    assert scipy.stats.chisquare(list(counts.values())).pvalue > 1e-4


def test_layer_is_sageconv(rng):
    edges, X, W = random_edges(rng), rng.normal(size=(N, 3)), rng.normal(size=(6, 5))
    assert_allclose(sage.sage_layer(X, edges, N, W), by_pyg(X, edges, [W])[-1], atol=1e-12)


def test_a_full_fan_out_gives_the_whole_graphs_rows(rng):
    edges, X, weights = random_edges(rng), rng.normal(size=(N, 3)), network(rng)
    batch = rng.permutation(N)[:3]
    blocks = sage.sample_blocks(*sage.to_csr(edges, N), batch, [N] * 3, rng)
    sizes = [len(nodes) for nodes, _ in blocks[1:]] + [len(batch)]
    H = X[blocks[0][0]]
    for (_, local), size, W in zip(blocks, sizes, weights, strict=True):
        Z = sage.sage_layer(H, local, size, W)
        H = np.maximum(Z, 0)
    assert_allclose(Z, by_pyg(X, edges, weights)[-1][batch], atol=1e-12)


@pytest.mark.parametrize("degree", [0, 4])
def test_a_new_node_gets_what_the_grown_graph_gives_it(rng, degree):
    edges, X, weights = random_edges(rng), rng.normal(size=(N + 1, 3)), network(rng)
    neighbours = rng.permutation(N)[:degree]
    grown = np.hstack([edges, [neighbours, np.full(degree, N)]])
    found = sage.embed_new_node(X[N], neighbours, by_pyg(X[:N], edges, weights)[:-1], weights)
    assert_allclose(found, by_pyg(X, grown, weights)[-1][N], atol=1e-12)


def test_a_cluster_batch_is_pygs_subgraph(rng):
    pyg, torch = pytest.importorskip("torch_geometric"), pytest.importorskip("torch")
    edges, parts = random_edges(rng), rng.permutation(np.arange(N) % 3)
    nodes, local = sage.cluster_batch(edges, parts, np.array([2, 0]))
    wanted, _ = pyg.utils.subgraph(
        torch.tensor(parts != 1), torch.tensor(edges), relabel_nodes=True
    )
    assert_array_equal(nodes, np.flatnonzero(parts != 1))
    assert listed(local) == listed(wanted.numpy())


def test_a_split_parts_the_edges(rng):
    edges = random_edges(rng, directed=False)
    kept, held_out = sage.split_edges(edges, 5, rng)
    assert held_out.shape == (2, 5)
    assert listed(np.hstack([kept, held_out, held_out[::-1]])) == listed(edges)


def test_negatives_are_even_over_the_non_edges(rng):
    edges = random_edges(rng, directed=False)
    counts = Counter(listed(np.sort(sage.sample_negatives(edges, N, 8000, rng), axis=0)))
    assert set(counts) == set(combinations(range(N), 2)) - set(listed(edges))
    assert scipy.stats.chisquare(list(counts.values())).pvalue > 1e-4


def test_auc_is_scikit_learns_with_ties(rng):
    metrics = pytest.importorskip("sklearn.metrics")
    positive, negative = rng.integers(1, 8, 30), rng.integers(6, size=45)
    wanted = metrics.roc_auc_score([1] * 30 + [0] * 45, [*positive, *negative])
    assert auc(positive, negative) == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("trials", "chance"), [(60, 1 / 6), (250, 1 / 5), (400, 1 / 11), (700, 2 / 3), (3000, 1 / 6)]
)
def test_a_fair_count_is_almost_never_refused(trials, chance):
    refused = [count for count in range(trials + 1) if not is_plausible(count, trials, chance)]
    assert 0 < scipy.stats.binom.pmf(refused, trials, chance).sum() < 2e-13
