"""The WL reference and its judges, against known values, networkx and PyG."""

import itertools
from collections import Counter, defaultdict
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose

from course import graphs
from course.graphs import clique, cycle, disjoint, path, random_graph, star
from course.wl_experiments import all_graphs
from course.wl_judging import assert_sums_differ, isomorphism
from reference import wl_limits as wl

pytestmark = pytest.mark.filterwarnings("ignore:The hashes produced")
ATLAS = nx.graph_atlas_g()


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


def atlas(n):
    return [nx.to_numpy_array(G) for G in ATLAS if len(G) == n]


def partition(labels):
    labels = list(labels)
    return [labels.index(label) for label in labels]


def degree_groups(matrices):
    groups = defaultdict(list)
    for A in matrices:
        groups[tuple(sorted(A.sum(axis=1)))].append(A)
    return groups.values()


def networkx_hash(A):
    return nx.weisfeiler_lehman_graph_hash(nx.from_numpy_array(A), iterations=len(A))


@pytest.mark.parametrize(
    ("n", "total", "classes"),
    [(2, 2, 2), (3, 4, 4), (4, 11, 11), (5, 34, 34), (6, 156, 152), (7, 1044, 1022)],
)
def test_the_atlas_falls_into_the_known_classes_which_are_those_of_networkx(n, total, classes):
    assert len(atlas(n)) == total
    count = 0
    for group in degree_groups(atlas(n)):
        labels = [
            next(k for k, B in enumerate(group) if B is A or not wl.wl_distinguishes(A, B))
            for A in group
        ]
        assert labels == partition(map(networkx_hash, group))
        count += len(set(labels))
    assert count == classes


def test_no_graph_differs_from_itself_renumbered():
    rng = np.random.default_rng(0)
    for A in atlas(6):
        order = rng.permutation(6)
        assert not wl.wl_distinguishes(A, A[np.ix_(order, order)])


def test_known_verdicts():
    assert not wl.wl_distinguishes(cycle(6), disjoint(cycle(3), cycle(3)))
    assert wl.wl_distinguishes(path(2), graphs.isolated(2))
    assert wl.wl_distinguishes(cycle(4), clique(4))
    assert wl.wl_distinguishes(cycle(3), cycle(6))
    assert wl.wl_distinguishes(disjoint(path(7), path(7)), disjoint(path(6), path(8)))


def test_known_class_sizes():
    sizes = [sorted(Counter(colours).values()) for colours in wl.joint_colours(star(3), path(4))]
    assert sizes == [[1, 3], [2, 2]]
    assert len(set(wl.stable_colours(path(23)))) == 12


def test_stable_colours_are_those_of_networkx(rng):
    A = random_graph(rng, 15, density=0.03, lone_nodes=2)
    hashes = nx.weisfeiler_lehman_subgraph_hashes(nx.from_numpy_array(A), iterations=15)
    assert partition(wl.stable_colours(A)) == partition(hashes[i][-1] for i in range(15))


def test_the_twins_are_twins():
    one, other = map(nx.from_numpy_array, (wl.twin_A, wl.twin_B))
    assert all(nx.is_connected(G) and not nx.is_regular(G) for G in (one, other))
    assert not nx.is_isomorphic(one, other)
    assert networkx_hash(wl.twin_A) == networkx_hash(wl.twin_B)


def test_the_isomorphism_search_finds_every_renumbering_and_nothing_else():
    rng = np.random.default_rng(0)
    for group in degree_groups(atlas(6)):
        for A, original in itertools.product(group, repeat=2):
            order = rng.permutation(6)
            B = original[np.ix_(order, order)]
            images = isomorphism(A, B)
            assert (images is not None) == (A is original)
            assert images is None or (B[np.ix_(images, images)] == A).all()


@pytest.mark.parametrize("n", range(2, 7))
def test_the_census_has_the_graphs_of_the_atlas(n):
    assert Counter(map(networkx_hash, all_graphs(n))) == Counter(map(networkx_hash, atlas(n)))


def test_the_sum_is_strongest_only_after_encoding():
    assert wl.separated_by(np.array([[2]]), np.array([[1], [1]])) == (False, True, True)
    assert wl.separated_by(np.eye(3)[[2]], np.eye(3)[[1, 1]]) == (True, True, True)
    assert wl.separated_by(np.ones((2, 1)), np.ones((3, 1))) == (True, False, False)


def test_the_codes_serve_the_largest_case_allowed():
    assert_sums_differ(SimpleNamespace(colour_codes=wl.colour_codes), 6, 12)


@pytest.fixture
def pyg():
    return pytest.importorskip("torch_geometric").nn


@pytest.fixture
def torch(pyg):
    return pytest.importorskip("torch")


def edge_index(torch, A):
    return torch.tensor(np.array(np.nonzero(A.T)))


def test_each_round_is_that_of_wlconv(rng, pyg, torch):
    A = random_graph(rng, 16, density=0.05, lone_nodes=2)
    ours = rng.integers(2, size=16)
    theirs, conv = torch.tensor(ours), pyg.WLConv()
    for _ in range(4):
        ours, theirs = wl.refine(A, ours), conv(theirs, edge_index(torch, A))
        assert partition(ours) == partition(theirs.tolist())


def test_gin_is_ginconv(rng, pyg, torch):
    A, H = random_graph(rng, 9, lone_nodes=1), rng.normal(size=(9, 4))
    mlp = torch.nn.Sequential(torch.nn.Linear(4, 6), torch.nn.ReLU(), torch.nn.Linear(6, 3))
    conv = pyg.GINConv(mlp, eps=0.25).double()
    weights = [part.detach().numpy().T for part in mlp.parameters()]
    theirs = conv(torch.tensor(H), edge_index(torch, A)).detach()
    assert_allclose(wl.gin_layer(A, H, 0.25, *weights), theirs, atol=1e-12)


@pytest.mark.parametrize("kind", ["gcn", "sage", "gin"])
def test_the_template_makes_each_layer_of_pyg(kind, rng, pyg, torch):
    A, H = random_graph(rng, 9, lone_nodes=1), rng.normal(size=(9, 4))
    if kind == "gcn":
        conv = pyg.GCNConv(4, 3, bias=False).double()
        linears = conv.lin, conv.lin
    elif kind == "sage":
        conv = pyg.SAGEConv(4, 3, bias=False).double()
        linears = conv.lin_r, conv.lin_l
    else:
        conv = pyg.GINConv(torch.nn.Linear(4, 3, bias=False), eps=0.25).double()
        linears = conv.nn, conv.nn
    W_self, W_neigh = (linear.weight.detach().numpy().T for linear in linears)
    s, M = wl.template_coefficients(A, kind, 0.25)
    theirs = conv(torch.tensor(H), edge_index(torch, A)).detach()
    assert_allclose(np.diag(s) @ H @ W_self + M @ H @ W_neigh, theirs, atol=1e-12)
