"""The attention reference, against known values and against SciPy, torch and PyG."""

import numpy as np
import pytest
import scipy.special
from numpy.testing import assert_allclose
from scipy.sparse.csgraph import shortest_path

from course import graphs
from course.attention_judging import assert_ranks_itself_first, fault_in_comparison
from reference import attention


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def pyg():
    return pytest.importorskip("torch_geometric")


def edges_of(A):
    return np.argwhere(A).T[::-1].copy()


def awkward_graph(rng, n):
    return graphs.random_graph(rng, n, directed=True, lone_nodes=1)


def load(parameter, values):
    parameter.data.copy_(parameter.new_tensor(values).reshape(parameter.shape))


def has_reversal(scores):
    lead = scores[:, :, None] - scores[:, None, :]
    return bool(((lead.max(axis=0) > 1e-9) & (lead.min(axis=0) < -1e-9)).any())


def test_segment_softmax_is_scipys_on_each_segment(rng):
    edge_index = rng.integers(5, size=(2, 30))
    scores = rng.normal(size=30) + 2000 * (edge_index[1] - 2)
    alpha = attention.segment_softmax(scores, edge_index, 7)
    for target in set(edge_index[1]):
        own = edge_index[1] == target
        assert_allclose(alpha[own], scipy.special.softmax(scores[own]))


@pytest.mark.parametrize("concat", [True, False])
def test_gat_is_pygs(rng, concat, torch, pyg):
    H, edge_index = rng.normal(size=(9, 5)), edges_of(awkward_graph(rng, 9))
    W, (a_target, a_source) = rng.normal(size=(3, 5, 4)), rng.normal(size=(2, 3, 4))
    conv = pyg.nn.GATConv(5, 4, heads=3, concat=concat, bias=False).double().eval()
    load(conv.lin.weight, np.hstack(W).T)
    load(conv.att_dst, a_target)
    load(conv.att_src, a_source)
    theirs = conv(torch.tensor(H), torch.tensor(edge_index)).detach()
    ours = attention.gat_layer(H, edge_index, W, a_target, a_source, concat)
    assert_allclose(ours, theirs, atol=1e-12)


def test_gatv2_is_pygs(rng, torch, pyg):
    H, edge_index = rng.normal(size=(9, 5)), edges_of(awkward_graph(rng, 9))
    (W_target, W_source), a = rng.normal(size=(2, 5, 4)), rng.normal(size=4)
    conv = pyg.nn.GATv2Conv(5, 4, bias=False).double().eval()
    load(conv.lin_l.weight, W_source.T)
    load(conv.lin_r.weight, W_target.T)
    load(conv.att, a)
    theirs = conv(torch.tensor(H), torch.tensor(edge_index)).detach()
    assert_allclose(attention.gatv2_layer(H, edge_index, W_target, W_source, a), theirs, atol=1e-12)


def test_the_smallest_witness():
    H, pairs, W = np.array([[0.0], [1.0]]), edges_of(np.ones((2, 2))), np.array([[1.0, -1.0]])
    scores = attention.gatv2_scores(H, pairs, W, -W, -np.ones(2))
    alpha = attention.segment_softmax(scores, pairs, 2)
    assert_allclose(alpha, [0.689974, 0.310026, 0.310026, 0.689974], atol=1e-6)
    assert_ranks_itself_first((W, -W, [-1.25, -1.25]), H, attention.gatv2_scores)
    for wrong in [(W, -W, [-1, -1]), (W, W, [-9, -9]), (1e300 * W, -W, [-1e300, 1e300]), (W, W)]:
        with pytest.raises(AssertionError):
            assert_ranks_itself_first(wrong, H, attention.gatv2_scores)


def test_random_gatv2_has_reversals_and_gat_never(rng):
    pairs, counts = edges_of(np.ones((6, 6))), np.zeros(2)
    for _ in range(100):
        H, W, a = rng.normal(size=(6, 4)), rng.normal(size=(2, 4, 3)), rng.normal(size=(2, 3))
        both = attention.gat_scores(H, pairs, W[0], *a), attention.gatv2_scores(H, pairs, *W, a[0])
        counts += [has_reversal(scores.reshape(6, 6)) for scores in both]
    assert counts[0] == 0 and counts[1] > 70


def test_global_attention_is_torchs(rng, torch):
    H, batch, bias = rng.normal(size=(9, 5)), rng.integers(3, size=9), rng.normal(size=(9, 9))
    W = [*rng.normal(size=(2, 5, 3)), rng.normal(size=(5, 4))]
    mask = torch.tensor(np.where(batch[:, None] == batch, bias, -np.inf))
    parts = [torch.tensor(H @ one) for one in W]
    theirs = torch.nn.functional.scaled_dot_product_attention(*parts, attn_mask=mask)
    assert_allclose(attention.global_attention(H, batch, *W, bias), theirs, atol=1e-12)


@pytest.mark.parametrize("scale", [1, 1e-3, 0])
def test_layer_norm_is_torchs(rng, scale, torch):
    H = scale * rng.normal(size=(7, 5))
    theirs = torch.nn.functional.layer_norm(torch.tensor(H), (5,))
    assert_allclose(attention.layer_norm(H), theirs, atol=1e-12)


def test_gps_is_pygs_when_given_the_same_parts(rng, torch, pyg):
    A, batch = graphs.disjoint(awkward_graph(rng, 6), graphs.kite()), np.repeat([0, 1], [6, 4])
    H, (W_local, *W_QKV) = rng.normal(size=(10, 5)), rng.normal(size=(4, 5, 5))
    W_1, W_2 = rng.normal(size=(5, 10)), rng.normal(size=(10, 5))
    update = torch.nn.Sequential(torch.nn.Linear(5, 5), torch.nn.ReLU())
    local = pyg.nn.GINConv(update, eps=-1.0)  # the neighbours' sum alone
    conv = pyg.nn.GPSConv(5, local, norm="layer_norm", norm_kwargs={"mode": "node"}).double()
    for linear, W in [
        (update[0], W_local),
        (conv.attn.out_proj, np.eye(5)),
        (conv.mlp[0], W_1),
        (conv.mlp[3], W_2),
    ]:
        load(linear.weight, W.T)
        linear.bias.data.zero_()
    load(conv.attn.in_proj_weight, np.hstack(W_QKV).T)
    theirs = conv.eval()(*map(torch.tensor, (H, edges_of(A), batch))).detach()
    assert_allclose(attention.gps_layer(H, A, batch, W_local, *W_QKV, W_1, W_2), theirs, atol=1e-10)


def test_distance_bias_follows_scipys_distances(rng):
    A = graphs.disjoint(graphs.random_graph(rng, 12, density=0.1, lone_nodes=2), graphs.path(7))
    b, distances = rng.normal(size=4), shortest_path(A, unweighted=True)
    expected = np.where(np.isinf(distances), -9, b[np.minimum(distances, 3).astype(int)])
    assert_allclose(attention.distance_bias(A, b, -9.0), expected)


def random_layers(rng, d=8):
    W, a, b = rng.normal(size=(6, d, d)) / 3, rng.normal(size=(2, 1, d)), rng.normal(size=4)

    def gcn(H, A):
        roots = np.sqrt(A.sum(axis=1) + 1)
        return ((A + np.eye(len(A))) / np.outer(roots, roots) @ H @ W[0]).clip(0)

    def graphormer(H, A):
        bias = attention.distance_bias(A, b, -2.0)
        return attention.global_attention(H, np.zeros(len(A), int), *W[:3], bias)

    return {
        "GCN": gcn,
        "GraphSAGE": lambda H, A: (H @ W[0] + A / A.sum(axis=1)[:, None] @ H @ W[1]).clip(0),
        "GIN": lambda H, A: ((1.3 * H + A @ H) @ W[0]).clip(0) @ W[1],
        "GAT": lambda H, A: attention.gat_layer(H, edges_of(A), W[:1], *a, True),
        "GATv2": lambda H, A: attention.gatv2_layer(H, edges_of(A), *W[:2], a[0, 0]),
        "GPS": lambda H, A: attention.gps_layer(H, A, np.zeros(len(A), int), *W),
        "Graphormer": graphormer,
    }


@pytest.mark.parametrize("name", attention.comparison)
def test_the_table_is_what_the_layers_do(name):
    rng, differs = np.random.default_rng(0), np.zeros(3, bool)
    path, triangles = graphs.path(3), graphs.disjoint(graphs.cycle(3), graphs.cycle(3))
    for _ in range(10):
        layer, H = random_layers(rng)[name], rng.normal(size=(3, 8))
        far = layer(H, path)[0], layer(H * [[1], [1], [2]], path)[0]
        star = layer(H[[0] * 4], graphs.star(3))[:2]
        rings = [layer(np.tile(H, (2, 1)), A)[0] for A in (graphs.cycle(6), triangles)]
        differs |= [not np.allclose(*pair) for pair in (far, star, rings)]
    reach, _, on_star, on_rings = attention.comparison[name]
    assert list(differs) == [reach == "global", on_star == "yes", on_rings == "yes"]


def test_dot_product_attention_has_reversals():
    eye = np.eye(2)
    assert has_reversal(attention.global_attention(eye, np.zeros(2, int), eye, eye, eye, 0 * eye))


def test_the_public_check_of_the_table_sees_only_its_form():
    wrong = dict.fromkeys(attention.comparison, ("global", "none", "no", "yes"))
    assert fault_in_comparison({"comparison": wrong}) == ""
    assert "GIN" in fault_in_comparison({"comparison": wrong | {"GIN": ("?",) * 4}})
