from course import scaling_inputs as inputs
from course.scaling_budgets import compare_in_budget
from course.scaling_graphs import untidy_edges
from course.scaling_judging import (
    assert_csr,
    assert_refined,
    compare_colours_in_budget,
    compare_csr_in_budget,
)
from course.tensor_judging import compare_gradients, compare_without_loops, tensor
from gnnlab.kit import check

MILLION = 1_000_000


def seed_from(rng):
    return int(rng.integers(2**31))


def drawn(make, rng, *size):
    return make(size, None, seed_from(rng))


def judge_scatter(student, rng, answer):
    edge_index = tensor(untidy_edges(rng, 11, 26))
    # No ties and no 0, where a maximum's gradient is not unique.
    messages = tensor(rng.permutation(26 * 4).reshape(26, 4) / 8 - 9.01)
    getattr(student, answer).compare(messages, edge_index, 11)
    getattr(student, answer).compare((messages - 5) * 1e20, edge_index, 11)
    compare_gradients(student, answer, ["messages"], messages=messages, edge_index=edge_index, n=11)


@check("q1", points=1, hint="Divide by the number of messages that arrive, or by 1 if none does.")
def means_on_larger_graphs(student, rng):
    """The mean and its gradient are right on a larger graph."""
    judge_scatter(student, rng, "scatter_mean")


@check("q1", points=1, hint="A maximum may be negative. Only a node that receives nothing gets 0.")
def maxima_on_larger_graphs(student, rng):
    """The maximum and its gradient are right on a larger graph, with messages of any size."""
    judge_scatter(student, rng, "scatter_max")


@check("q1", points=1)
def scatters_scale(student, rng):
    """Both take no more operations on a larger graph, and keep to the budget with a hub."""
    for answer in ("scatter_mean", "scatter_max"):
        sizes = (8, 15, 2, 0), (40, 130, 2, 0)
        compare_without_loops(student, answer, inputs.messages, sizes, seed_from(rng))
        compare_in_budget(student, answer, (2300, 5000, 4, 600), seed=seed_from(rng))


@check("q2", points=1, hint="Both ends use the weight that arrives at them, plus 1 for the loop.")
def weights_of_larger_graphs(student, rng):
    """The loops, the weights and their gradient are right on a larger directed graph."""
    graph = drawn(inputs.weighted_edges, rng, 12, 31)
    student.with_loops.compare(graph["edge_index"], 12)
    student.gcn_weights.compare(*graph.values())
    compare_gradients(student, "gcn_weights", ["weights"], **graph)


@check("q2", points=1)
def weights_scale(student, rng):
    """Both take no more operations on a larger graph, and keep to the budget."""
    for answer, make in [("with_loops", inputs.edges), ("gcn_weights", inputs.weighted_edges)]:
        compare_without_loops(student, answer, make, ((8, 15), (40, 130)), seed_from(rng))
        compare_in_budget(student, answer, (2700, 7000), seed=seed_from(rng))


@check("q3", points=1, hint="Every node has a row, even an empty one, and every edge a place.")
def rows_of_larger_graphs(student, rng):
    """Groups the edges of larger graphs, with repeats, loops and unused nodes."""
    for n, m in [(8, 19), (15, 47)]:
        assert_csr(student, tensor(untidy_edges(rng, n, m)), n)


@check("q3", points=1, heavy=True, hint="A key made of two node numbers needs all of an int64.")
def rows_of_a_million_nodes(student, rng):
    """Keeps to the budget on a million nodes."""
    compare_csr_in_budget(student, (2500, 6000), (MILLION, MILLION), seed=seed_from(rng))


@check("q4", points=1, hint="Row i adds up weights[p] * x[indices[p]] over the places p of node i.")
def sums_on_larger_graphs(student, rng):
    """The weighted sum and its gradient are right on a larger graph."""
    graph = drawn(inputs.weighted_rows, rng, 13, 37, 5)
    graph |= {"weights": graph["weights"] - 1, "x": graph["x"] - 0.5}
    student.csr_sum.compare(*graph.values())
    compare_gradients(student, "csr_sum", ["x"], **graph)


@check("q4", points=1, hint="Divide by the length of the node's own row, or by 1 if it is empty.")
def neighbour_means_on_larger_graphs(student, rng):
    """The mean and its gradient are right on a larger graph."""
    graph = drawn(inputs.rows, rng, 11, 34, 4)
    student.csr_mean.compare(*graph.values())
    compare_gradients(student, "csr_mean", ["x"], **graph)


@check("q4", points=1, heavy=True)
def products_on_a_million_nodes(student, rng):
    """Both keep to the budget with wide features, and on a million nodes."""
    sizes = (2500, 6000, 2), (170, 14_000, 240), (MILLION, MILLION, 3)
    for answer in ("csr_sum", "csr_mean"):
        compare_in_budget(student, answer, *sizes, seed=seed_from(rng))


@check("q5", points=1, hint="S belongs to the source and T to the target. Every edge gets a score.")
def scores_of_larger_graphs(student, rng):
    """The scores and their gradients are right when the edges do not all fit at once."""
    graph = drawn(inputs.both_ends, rng, 12, 233, 5, 0.003)
    student.gatv2_scores.compare(*graph.values())
    compare_gradients(student, "gatv2_scores", ["S", "T", "a"], **graph)


@check("q5", points=1)
def scores_scale(student, rng):
    """Keeps to other budgets, at other widths."""
    compare_in_budget(student, "gatv2_scores", (30, 601, 640, 0.6), seed=seed_from(rng))
    compare_in_budget(student, "gatv2_scores", (700, 20_011, 16, 0.4), seed=seed_from(rng))


@check("q6", points=1, hint="Shift by the largest score of each node and head, whatever its sign.")
def softmax_on_larger_graphs(student, rng):
    """The softmax and its gradient are right on a larger graph, even with scores far apart."""
    edges = untidy_edges(rng, 10, 33)
    scores = rng.integers(-24, 25, (33, 3)) / 8  # exact in float32, even after the shifts
    shifts = rng.permutation(30).reshape(10, 3) * 300 - 4500
    for values in (scores, scores + shifts[edges[1]], scores * 800):
        student.edge_softmax.compare(tensor(values), tensor(edges), 10)
    graph = {"scores": tensor(scores), "edge_index": tensor(edges), "n": 10}
    compare_gradients(student, "edge_softmax", ["scores"], **graph)


@check("q6", points=1)
def softmax_scales(student, rng):
    """Takes no more operations on a larger graph, and keeps to the budget with a hub."""
    sizes = (8, 15, 2, 0), (40, 130, 2, 0)
    compare_without_loops(student, "edge_softmax", inputs.messages, sizes, seed_from(rng))
    compare_in_budget(student, "edge_softmax", (2300, 5000, 4, 600), seed=seed_from(rng))


@check("q7", points=1, hint="Only the old colour and the multiset of colours that arrive count.")
def colours_of_larger_graphs(student, rng):
    """Splits the right nodes of larger directed graphs, with repeats and loops."""
    for size in [(30, 50, 1, 0), (70, 120, 3, 0)]:
        assert_refined(student, *drawn(inputs.coloured, rng, *size).values())


@check("q7", points=1, hint="Among this many nodes, floats and short codes collide by chance.")
def colours_do_not_collide(student, rng):
    """Keeps to the budget on 400,000 nodes, and merges no two colours."""
    # Enough different signatures for 32-bit codes to collide about ten times.
    sizes = (2200, 3000, 900, 0), (400_000, 130_000, 400_000, 0)
    compare_colours_in_budget(student, *sizes, seed=seed_from(rng))


@check("q8", points=1, hint="Row k is for nodes[k], and column 0 is for one step.")
def returns_on_larger_graphs(student, rng):
    """Is right on larger graphs with isolated nodes, for few steps and for many."""
    for size in [(11, 30, 11, 3), (16, 44, 5, 10)]:
        student.rwse.compare(*drawn(inputs.walks, rng, *size).values())


@check("q8", points=1)
def returns_scale_further(student, rng):
    """Keeps to the budget on other graphs."""
    compare_in_budget(student, "rwse", (2600, 9000, 9, 5), seed=seed_from(rng))
    compare_in_budget(student, "rwse", (240, 12_000, 230, 5), seed=seed_from(rng))
