"""The PyTorch mini-batch reference against PyG and NumPy, and samplers that no hint can name."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
import scipy.stats
from numpy.testing import assert_allclose, assert_array_equal

pytest.importorskip("torch")

import torch

from course import block_graphs, graphs
from course import block_judging as judging
from course.tensor_judging import tensor
from gnnlab.kit import Question, Student
from gnnlab.kit.calls import in_process
from reference import gpu_sampling as gpu
from reference import sampled_sage as sage

N = 14
EVERY_NEIGHBOUR = [N, N, N]


class Case:
    """A directed graph with isolated nodes, and a network of three layers in double precision."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        A = graphs.random_graph(rng, N, density=0.25, directed=True, lone_nodes=2)
        self.edges = rng.permutation(np.argwhere(A.T)).T
        self.csr = tuple(map(tensor, sage.to_csr(self.edges, N)))
        self.X, self.y = torch.tensor(rng.normal(size=(N, 3))), tensor(rng.integers(2, size=N))
        self.weights = [torch.tensor(rng.normal(size=s)) for s in [(6, 5), (10, 4), (8, 2)]]
        self.batch = tensor(rng.permutation(N)[:6])

    def blocks(self, fanouts):
        return gpu.sample_blocks(*self.csr, self.batch, fanouts, judging.generator(0))

    def by_pyg(self):
        """A stack of SAGEConv with these weights, and its outputs on the whole graph."""
        pyg = pytest.importorskip("torch_geometric")
        convs, H = torch.nn.ModuleList(), self.X
        for W in self.weights:
            conv = pyg.nn.SAGEConv(len(W) // 2, W.shape[1], bias=False).double()
            conv.lin_r.weight.data, conv.lin_l.weight.data = W.T.clone().chunk(2, dim=1)
            H = conv(H.relu() if convs else H, tensor(self.edges))
            convs.append(conv)
        return convs, H


@pytest.fixture(params=range(3))
def case(request):
    return Case(request.param)


def by_numpy(X, blocks, batch_size, weights):
    H, sizes = X[blocks[0][0].numpy()], [len(nodes) for nodes, _ in blocks[1:]] + [batch_size]
    for layer, W in enumerate(weights):
        H = np.maximum(H, 0) if layer else H
        H = sage.sage_layer(H, blocks[layer][1].numpy(), sizes[layer], W)
    return H


def test_the_notebooks_worked_cases():
    csr = tensor([0, 1, 4, 4, 6]), tensor([1, 0, 2, 3, 0, 2])
    sources, owners = gpu.edges_into(*csr, tensor([3, 2, 1]))
    assert (sources.tolist(), owners.tolist()) == ([0, 2, 0, 2, 3], [0, 0, 2, 2, 2])
    nodes, edges = gpu.make_block(tensor([5, 2]), tensor([[7, 2, 7], [5, 5, 2]]))
    assert (nodes.tolist(), edges.tolist()) == ([5, 2, 7], [[2, 1, 2], [0, 0, 1]])

    H = tensor([[1.0], [2], [5]]).requires_grad_()
    rows = gpu.sage_layer(H, tensor([[1, 2], [0, 0]]), 2, tensor([[1.0], [10]]))
    assert rows.tolist() == [[36], [2]]
    assert torch.autograd.grad(rows.sum(), H)[0].tolist() == [[1], [6], [5]]

    X = tensor([[1.0], [2], [5], [3]])
    blocks = gpu.sample_blocks(*csr, tensor([0]), [3, 3], judging.generator(0))
    assert [nodes.tolist() for nodes, _ in blocks] == [[0, 1, 2, 3], [0, 1]]
    assert gpu.sage_forward(X, blocks, 1, [torch.ones(2, 1)] * 2).tolist() == [[8]]
    outputs = gpu.infer_layerwise(*csr, X, [tensor([[1.0], [-1]])] * 2, 2)
    assert_allclose(outputs[:, 0], [0, -5 / 3, 5, -5 / 2], rtol=1e-6)

    zero, alone = tensor([0]), [(tensor([0]), torch.zeros(2, 0, dtype=torch.int64))]
    loss, [W] = gpu.train_step(tensor([[2.0]]), zero, zero, alone, [torch.zeros(2, 2)], 0.1)
    assert_allclose([loss, *W[0]], [np.log(2), 0.1, -0.1], rtol=1e-6)


def test_full_blocks_are_numpys(case):
    csr, rng = sage.to_csr(case.edges, N), np.random.default_rng(0)
    wanted = sage.sample_blocks(*csr, case.batch.numpy(), EVERY_NEIGHBOUR, rng)
    for block, (nodes, edges) in zip(case.blocks(EVERY_NEIGHBOUR), wanted, strict=True):
        assert_array_equal(block[0], nodes)
        assert sorted(block[1].T.tolist()) == sorted(edges.T.tolist())


def test_every_set_of_neighbours_is_equally_likely():
    graph, nodes = judging.crowd(20_000, 5)
    sample = gpu.sample_neighbours(*map(tensor, (*graph, nodes)), 2, judging.generator(0))
    assert_array_equal(sample[1], nodes.repeat(2))
    counts = Counter(map(tuple, sample[0].view(-1, 2).sort().values.tolist()))
    assert set(counts) == set(combinations(range(5), 2))
    assert scipy.stats.chisquare(list(counts.values())).pvalue > 1e-4


def test_a_sampled_batch_has_numpys_outputs_and_slopes(case):
    blocks, rng = case.blocks([2, 3, 2]), np.random.default_rng(0)
    leaves = [leaf.clone().requires_grad_() for leaf in (case.X, *case.weights)]
    outputs = gpu.sage_forward(leaves[0], blocks, 6, leaves[1:])
    X, *weights = arrays = [leaf.detach().numpy() for leaf in leaves]
    assert_allclose(outputs.detach(), by_numpy(X, blocks, 6, weights), atol=1e-12)

    gradients = torch.autograd.grad(outputs.square().sum(), leaves)
    for place, gradient in enumerate(gradients):
        nudge, ends = 1e-6 * rng.normal(size=gradient.shape), []
        for sign in (1, -1):
            X, *weights = (a + sign * nudge if k == place else a for k, a in enumerate(arrays))
            ends.append((by_numpy(X, blocks, 6, weights) ** 2).sum())
        assert_allclose((gradient.numpy() * nudge).sum(), (ends[0] - ends[1]) / 2, rtol=1e-5)


def test_a_step_with_every_neighbour_is_pygs(case):
    convs, logits = case.by_pyg()
    wanted = torch.nn.functional.cross_entropy(logits[case.batch], case.y[case.batch])
    wanted.backward()
    blocks = case.blocks(EVERY_NEIGHBOUR)
    loss, weights = gpu.train_step(case.X, case.y, case.batch, blocks, case.weights, 0.3)
    assert_allclose(loss, wanted.detach())
    for conv, old, new in zip(convs, case.weights, weights, strict=True):
        gradient = torch.cat([conv.lin_r.weight.grad, conv.lin_l.weight.grad], dim=1).T
        assert_allclose(new, old - 0.3 * gradient, atol=1e-12)


@pytest.mark.parametrize("chunk_size", [1, 5, N, 99])
def test_layerwise_inference_is_pygs(case, chunk_size):
    outputs = gpu.infer_layerwise(*case.csr, case.X, case.weights, chunk_size)
    assert_allclose(outputs, case.by_pyg()[1].detach(), atol=1e-12)


def test_generated_graphs_list_no_edge_twice():
    graph, _ = block_graphs.graph_and_batch((300, 40, 250), 0)
    for edges in (graph.into(np.arange(300)), block_graphs.targets_and_edges((90, 40), 0)[1]):
        assert np.unique(edges, axis=1).shape == edges.shape


def sampling_by_keys(dtype, seeded=True):
    def sample_neighbours(indptr, indices, nodes, fanout, rng):
        sources, owners = gpu.edges_into(indptr, indices, nodes)
        draw = {"generator": rng if seeded else None, "dtype": dtype, "device": nodes.device}
        order = (owners + torch.rand(len(owners), **draw)).argsort(stable=True)
        places = torch.arange(len(owners), device=nodes.device)
        kept = order[places - torch.searchsorted(owners, owners) < fanout]
        return torch.stack([sources[kept], nodes[owners[kept]]])

    ask, name = in_process({"sample_neighbours": sample_neighbours}, "cpu"), "sample_neighbours"
    return Student(Question("q2", "", (name,)), ask, ask, {name: []})


def test_single_precision_keys_are_caught_in_a_huge_batch():
    judging.judge_coin_tosses(sampling_by_keys(torch.float32), 4000, 0)
    judging.judge_coin_tosses(sampling_by_keys(torch.float64), 500_000, 0)
    with pytest.raises(AssertionError, match="biased"):
        judging.judge_coin_tosses(sampling_by_keys(torch.float32), 500_000, 0)


def test_the_global_generator_is_caught():
    with pytest.raises(AssertionError, match="same state"):
        judging.judge_generator(sampling_by_keys(torch.float64, seeded=False), 0)
