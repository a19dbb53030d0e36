import numpy as np
import torch

from course import graphs, scaling_inputs
from course.scaling_budgets import compare_in_budget
from course.scaling_graphs import compressed
from course.scaling_judging import (
    assert_csr,
    assert_refined,
    compare_colours_in_budget,
    compare_csr_in_budget,
)
from course.tensor_judging import compare_gradients, tensor
from gnnlab.kit import Question, check

LIBRARIES = ("torch_geometric", "torch_scatter")
QUESTIONS = [
    Question(
        "q1", "Mean and max on the device", ("scatter_mean", "scatter_max"), without=LIBRARIES
    ),
    Question(
        "q2", "GCN's weights without the matrix", ("with_loops", "gcn_weights"), without=LIBRARIES
    ),
    Question("q3", "Compressed rows", ("to_csr",), without=LIBRARIES),
    Question("q4", "Aggregation without messages", ("csr_sum", "csr_mean"), without=LIBRARIES),
    Question("q5", "Scores in chunks", ("gatv2_scores",)),
    Question("q6", "Edge softmax", ("edge_softmax",), without=LIBRARIES),
    Question("q7", "Colour refinement by sorting", ("refine",)),
    Question("q8", "Return probabilities without powers", ("rwse",)),
]

ONE_EDGE = tensor([[0], [1]])
TWO_INTO_ONE = tensor([[0, 1], [2, 2]])
# 0 -> 1 comes twice and 1 has a loop. Node 0 receives nothing, and node 3 has no edges.
UNTIDY = tensor([[0, 2, 1, 0, 0], [1, 1, 1, 2, 1]])
NO_LOOPS = tensor([[0, 2, 1, 0, 0], [1, 1, 0, 2, 1]])
NO_EDGES = tensor(np.zeros((2, 0), int))
NO_TIES = tensor([[1.0, -6], [3, -8], [-2, -0.5], [5, 7], [0.5, -4]])
# Node 0 hears 1 and 2, node 1 nothing, node 2 hears 0, 1 and itself, and node 3 nothing.
INDPTR, INDICES = tensor([0, 2, 2, 5, 5]), tensor([1, 2, 0, 1, 2])
WEIGHTS = tensor([2, 0.5, -1, 3, 1])


def features(*shape):
    return tensor(graphs.features(*shape))


@check("q1", points=1)
def scatters_on_small_graphs(student, rng):
    """Both are right on small graphs, with repeats, a loop, an unused node or no edges."""
    for scatter in (student.scatter_mean, student.scatter_max):
        scatter.compare(tensor([[1.0], [10.0]]), TWO_INTO_ONE, 3)
        scatter.compare(NO_TIES, UNTIDY, 4)
        scatter.compare(torch.zeros(0, 2), NO_EDGES, 3)


@check("q1", points=1)
def scatters_train_and_scale(student, rng):
    """Both pass gradients back, and keep to the budget on 2,000 nodes."""
    for answer in ("scatter_mean", "scatter_max"):
        compare_gradients(student, answer, ["messages"], messages=NO_TIES, edge_index=UNTIDY, n=4)
        compare_in_budget(student, answer, (9, 20, 3, 0), (2000, 6000, 3, 0))


@check("q2", points=1)
def weights_of_small_graphs(student, rng):
    """Both are right on small graphs, with a repeat, an unused node or no edges."""
    for edge_index, weights, n in [
        (ONE_EDGE, [3.0], 2),
        (NO_LOOPS, [2, 1, 0.5, 3, 1], 4),
        (NO_EDGES, [], 3),
    ]:
        student.with_loops.compare(edge_index, n)
        student.gcn_weights.compare(edge_index, tensor(weights), n)


@check("q2", points=1)
def weights_train_and_scale(student, rng):
    """Gradients reach the weights, and both keep to the budget on 2,000 nodes."""
    inputs = {"edge_index": NO_LOOPS, "weights": WEIGHTS.abs(), "n": 4}
    compare_gradients(student, "gcn_weights", ["weights"], **inputs)
    for answer in ("with_loops", "gcn_weights"):
        compare_in_budget(student, answer, (9, 20), (2000, 6000))


@check("q3", points=1)
def rows_of_small_graphs(student, rng):
    """Groups the edges of small graphs, with repeats, a loop, an unused node or no edges."""
    assert_csr(student, tensor([[0, 1, 2], [1, 2, 0]]), 3)
    assert_csr(student, UNTIDY, 4)
    assert_csr(student, NO_EDGES, 3)


@check("q3", points=1)
def rows_scale(student, rng):
    """Keeps to the budget on 2,000 nodes."""
    compare_csr_in_budget(student, (9, 20), (2000, 6000))


@check("q4", points=1)
def products_on_small_graphs(student, rng):
    """Both are right on small graphs, with a loop, empty rows or no edges."""
    for indptr, indices, weights, x in [
        (tensor([0, 0, 1]), tensor([0]), tensor([2.0]), tensor([[1.0], [10.0]])),
        (INDPTR, INDICES, WEIGHTS, features(4, 3)),
        (tensor([0, 0, 0, 0]), NO_EDGES[0], tensor([]), features(3, 2)),
    ]:
        student.csr_sum.compare(indptr, indices, weights, x)
        student.csr_mean.compare(indptr, indices, x)


@check("q4", points=1)
def products_train_and_scale(student, rng):
    """Both pass gradients back, and keep to the budget with 2,000 nodes or 256 features."""
    rows, x = {"indptr": INDPTR, "indices": INDICES}, features(4, 3)
    compare_gradients(student, "csr_sum", ["x"], **rows, weights=WEIGHTS, x=x)
    compare_gradients(student, "csr_mean", ["x"], **rows, x=x)
    for answer in ("csr_sum", "csr_mean"):
        compare_in_budget(student, answer, (9, 20, 3), (2000, 6000, 3))
        compare_in_budget(student, answer, (150, 12_000, 256))


@check("q5", points=1)
def scores_of_small_graphs(student, rng):
    """Is right when all the edges fit at once."""
    S, T = tensor([[1.0, -4], [0, 2]]), tensor([[5.0, 5], [2, -1]])
    student.gatv2_scores.compare(S, T, tensor([1.0, 2]), ONE_EDGE, 1.0)
    S, T = features(4, 3), features(4, 3).flip(0) - 0.5
    student.gatv2_scores.compare(S, T, tensor([1, -2, 0.5]), UNTIDY, 1.0)


@check("q5", points=1)
def scores_train_and_scale(student, rng):
    """Passes gradients back through every chunk, and keeps to the budget, wide or narrow."""
    inputs = scaling_inputs.both_ends((6, 211, 3, 0.002), None, 0)
    compare_gradients(student, "gatv2_scores", ["S", "T", "a"], **inputs)
    compare_in_budget(student, "gatv2_scores", (9, 20, 3, 1.0), (40, 701, 512, 0.5))
    compare_in_budget(student, "gatv2_scores", (500, 40_009, 8, 0.5))


@check("q6", points=1)
def softmax_on_small_graphs(student, rng):
    """Is right on small graphs, with several heads, scores far apart, or no edges."""
    student.edge_softmax.compare(tensor([[0.0], [np.log(3)]]), TWO_INTO_ONE, 3)
    student.edge_softmax.compare(NO_TIES / 2, UNTIDY, 4)
    far_apart = tensor([[900.0, -900], [901, -902], [899, -900], [-700, 800], [900, -901]])
    student.edge_softmax.compare(far_apart, UNTIDY, 4)
    student.edge_softmax.compare(tensor([[1000.0], [-1000.0]]), TWO_INTO_ONE, 3)
    student.edge_softmax.compare(torch.zeros(0, 2), NO_EDGES, 3)


@check("q6", points=1)
def softmax_trains_and_scales(student, rng):
    """Passes gradients back, and keeps to the budget on 2,000 nodes."""
    inputs = {"scores": NO_TIES / 4, "edge_index": UNTIDY, "n": 4}
    compare_gradients(student, "edge_softmax", ["scores"], **inputs)
    compare_in_budget(student, "edge_softmax", (9, 20, 2, 0), (2000, 6000, 2, 0))


@check("q7", points=1)
def colours_of_small_graphs(student, rng):
    """Splits the nodes that it should, and no others."""
    for colours, edge_index in [
        ([0, 0, 0], [[0, 1, 1, 2], [1, 0, 2, 1]]),  # a path
        ([0, 0, 0], [[0, 0], [1, 2]]),  # one node sends to two
        ([0, 1], [[0, 1], [1, 0]]),  # each hears the other's colour
        ([0, 0, 1, 2, 3], [[2, 4, 3, 3], [0, 0, 1, 1]]),  # 1 + 3 and 2 + 2
        ([0, 0, 1, 2], [[2, 3, 3, 2], [0, 0, 1, 1]]),  # the same colours in another order
        ([2, 0, 2], NO_EDGES),
    ]:
        assert_refined(student, tensor(colours), tensor(edge_index))


@check("q7", points=1)
def colours_scale(student, rng):
    """Keeps to the budget on 2,000 nodes, with many colours, or with a hub."""
    compare_colours_in_budget(student, (9, 20, 2, 0), (2000, 4000, 1500, 0))
    compare_colours_in_budget(student, (2000, 4000, 3, 1500))


@check("q8", points=1)
def returns_on_small_graphs(student, rng):
    """Is right on small graphs, for nodes in any order, one of them isolated."""
    for A, nodes, steps in [
        (graphs.path(3), [0], 2),
        (graphs.kite(), [3, 0, 1], 4),
        (graphs.disjoint(graphs.kite(), graphs.isolated()), [4, 1], 3),
    ]:
        indptr, indices = compressed(np.stack(A.nonzero()), len(A))
        student.rwse.compare(tensor(indptr), tensor(indices), tensor(nodes), steps)


@check("q8", points=1)
def returns_scale(student, rng):
    """Keeps to the budget on 2,000 nodes, and for 250 starting nodes at once."""
    compare_in_budget(student, "rwse", (9, 20, 3, 2), (2000, 6000, 6, 4))
    compare_in_budget(student, "rwse", (260, 14_000, 250, 5))
