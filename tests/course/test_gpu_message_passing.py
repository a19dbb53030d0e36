"""The PyTorch message passing reference, against PyG, SciPy and the NumPy references."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

torch = pytest.importorskip("torch")
pyg = pytest.importorskip("torch_geometric")

from benchmarks import aggregation  # noqa: E402
from course import graphs, scaling_graphs  # noqa: E402
from course.scaling_judging import first_of_colour  # noqa: E402
from course.scaling_lab import plot_scaling  # noqa: E402
from course.tensor_judging import tensor  # noqa: E402
from reference import attention, encodings, gcn, message_passing, wl_limits  # noqa: E402
from reference import gpu_message_passing as gpu  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore:Sparse", "ignore:.*torch.jit.script")
N, M = 12, 40


@pytest.fixture(params=range(2))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def edges(rng):
    return tensor(scaling_graphs.untidy_edges(rng, N, M))


def leaf(values):
    return torch.tensor(values, requires_grad=True)


def assert_same_both_ways(found, expected, *leaves):
    torch.testing.assert_close(found, expected)
    upstream = torch.arange(found.numel(), dtype=found.dtype).cos().view(found.shape)
    gradients = [
        torch.autograd.grad(y, leaves, upstream, retain_graph=True) for y in (found, expected)
    ]
    torch.testing.assert_close(*gradients)


def assert_follows_numpy(found, in_numpy, x):
    """The same values, and the same slope in one direction, by central differences."""
    at, direction = x.detach().numpy(), np.sin(np.arange(x.numel())).reshape(x.shape)
    assert_allclose(found.detach(), in_numpy(at), atol=1e-12)
    upstream = np.cos(np.arange(found.numel())).reshape(found.shape)
    change = (in_numpy(at + 1e-6 * direction) - in_numpy(at - 1e-6 * direction)) / 2e-6
    [gradient] = torch.autograd.grad(found, x, torch.tensor(upstream), retain_graph=True)
    assert np.vdot(gradient.numpy(), direction) == pytest.approx(
        np.vdot(upstream, change), abs=1e-6
    )


@pytest.mark.parametrize("reduce", ["mean", "max"])
def test_scatter(reduce, edges, rng):
    messages = leaf(rng.normal(-1, 1, (M, 3)))
    found = getattr(gpu, f"scatter_{reduce}")(messages, edges, N)
    assert_same_both_ways(found, pyg.utils.scatter(messages, edges[1], 0, N, reduce), messages)
    in_numpy = getattr(message_passing, f"scatter_{reduce}")
    assert_follows_numpy(found, lambda at: in_numpy(at, edges.numpy(), N), messages)


def gcn_step(edges, weights, x):
    indptr, indices, order = gpu.to_csr(gpu.with_loops(edges, N), N)
    return gpu.csr_sum(indptr, indices, gpu.gcn_weights(edges, weights, N)[order], x)


def test_gcn_step_is_pygs(rng):
    edges = tensor(scaling_graphs.random_edges(rng, N, M))
    weights, x = leaf(rng.uniform(0.1, 3, M)), leaf(rng.normal(size=(N, 3)))
    layer = pyg.nn.GCNConv(3, 3, bias=False).double()
    found = gcn_step(edges, weights, layer.lin(x))
    assert_same_both_ways(found, layer(x, edges, weights), x, weights, layer.lin.weight)


def test_gcn_step_is_the_dense_product(rng):
    A = graphs.random_graph(rng, N, weighted=True, lone_nodes=1)
    edges, weights = map(torch.tensor, message_passing.to_edge_index(A))
    x = leaf(rng.normal(size=(N, 3)))
    assert_follows_numpy(gcn_step(edges, weights, x), gcn.gcn_propagation_matrix(A).__matmul__, x)


def test_csr_form_is_scipys(edges, rng):
    weights = rng.normal(size=M)
    indptr, indices, order = (part.numpy() for part in gpu.to_csr(edges, N))
    found = sparse.csr_array((weights[order], indices, indptr), (N, N))
    expected = sparse.coo_array((weights, tuple(edges.numpy()[::-1])), (N, N))
    assert_allclose(found.toarray(), expected.toarray())


def test_csr_mean_is_sages(edges, rng):
    x, layer = leaf(rng.normal(size=(N, 3))), pyg.nn.SAGEConv(3, 2).double()
    means = gpu.csr_mean(*gpu.to_csr(edges, N)[:2], x)
    assert_same_both_ways(layer.lin_l(means) + layer.lin_r(x), layer(x, edges), x)
    ends = edges.numpy()
    assert_follows_numpy(means, lambda at: message_passing.scatter_mean(at[ends[0]], ends, N), x)


def test_chunked_scores_give_gatv2s_attention(edges, rng):
    x = leaf(rng.normal(size=(N, 3)))
    layer = pyg.nn.GATv2Conv(3, 5, add_self_loops=False).double()
    _, (_, expected) = layer(x, edges, return_attention_weights=True)
    seven_edges = 0.0012
    S, T, a = layer.lin_l(x), layer.lin_r(x), layer.att.flatten()
    found = gpu.edge_softmax(gpu.gatv2_scores(S, T, a, edges, seven_edges)[:, None], edges, N)
    assert_same_both_ways(found, expected, x, layer.att)


@pytest.mark.parametrize("scale", [1, 1000])
def test_edge_softmax(scale, edges, rng):
    scores = leaf(rng.normal(size=(M, 3)) * scale)
    found = gpu.edge_softmax(scores, edges, N)
    assert_same_both_ways(found, pyg.utils.softmax(scores, edges[1], num_nodes=N), scores)

    def in_numpy(at):
        return np.transpose([attention.segment_softmax(head, edges.numpy(), N) for head in at.T])

    assert_follows_numpy(found, in_numpy, scores)


def test_refinement_gives_the_same_classes_round_by_round(rng):
    A = graphs.disjoint(graphs.path(9), graphs.random_graph(rng, 21, density=0.05, lone_nodes=2))
    edges, colours = tensor(np.stack(A.nonzero())), torch.zeros(30, dtype=torch.int64)
    for seed in range(5):
        refined = gpu.refine(colours, edges, torch.Generator().manual_seed(seed))
        for oracle in (wl_limits.refine(A, colours.numpy()), pyg.nn.WLConv()(colours, edges)):
            assert_array_equal(first_of_colour(refined, 30), first_of_colour(oracle, 30))
        colours = refined


def test_rwse(rng):
    A, nodes = graphs.random_graph(rng, N, lone_nodes=1), rng.permutation(N)
    edges = tensor(np.stack(A.nonzero()))
    found = gpu.rwse(*gpu.to_csr(edges, N)[:2], tensor(nodes), 7)
    encoded = pyg.transforms.AddRandomWalkPE(7)(pyg.data.Data(edge_index=edges, num_nodes=N))
    assert_allclose(found, encoded.random_walk_pe[nodes], atol=1e-6)
    assert_allclose(found, encodings.rwse(A, 7)[nodes], atol=1e-6)


@pytest.mark.parametrize("layer", ["GCN", "SAGE"])
def test_the_benchmarks_variants_do_the_same_work(layer):
    edges, x = aggregation.simple_graph(N, M), tensor(graphs.features(N, 3))
    first, *others = (prepare(layer, edges, N)(x) for prepare in aggregation.VARIANTS.values())
    torch.testing.assert_close(others, [first, first])


def test_a_version_is_dropped_before_it_passes_a_limit(monkeypatch):
    import matplotlib.pyplot as plt

    monkeypatch.setattr(plt, "show", plt.close)
    versions = {"square": lambda x: x[:, None] * x, "loop": list, "line": lambda x: x + 1}
    costs = plot_scaling(
        versions,
        lambda n, device, seed: {"x": torch.ones(n, device=device)},
        [10, 100, 1000, 10_000],
        most_seconds=np.inf,
        most_megabytes=5,
        most_operations=500,
    )
    assert [measured[-1].size for measured in costs.values()] == [1000, 100, 10_000]
    assert costs["square"][-1].megabytes == 4
