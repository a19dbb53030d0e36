import numpy as np

from course import graphs
from course.by_hand import assert_by_hand
from course.edge_lists import assert_same_edges
from gnnlab.kit import Question, as_array, check

LIBRARIES = ("networkx", "torch_geometric", "torch_scatter")
QUESTIONS = [
    Question("q1", "One round, by hand", ("h_hand",)),
    Question("q2", "One round, in code", ("simple_message_passing",), without=LIBRARIES),
    Question("q3", "From a matrix to an edge list", ("to_edge_index",), without=LIBRARIES),
    Question("q4", "Sum and mean", ("scatter_sum", "scatter_mean"), without=LIBRARIES),
    Question("q5", "Max", ("scatter_max",), without=LIBRARIES),
    Question("q6", "The general step", ("mpnn_step",), without=LIBRARIES),
    Question(
        "q7", "Renumbering a graph", ("permute_graph", "permute_edge_index"), without=LIBRARIES
    ),
    Question("q8", "Testing for equivariance", ("equivariance_gap",)),
]

ONE_EDGE = np.array([[0], [1]])
TWO_INTO_ONE = np.array([[0, 1], [2, 2]])
EVERY_NODE_HEARS = np.array([[0, 2, 1, 0, 1], [2, 0, 2, 1, 3]])
# 0 -> 1 comes twice and 1 has a loop. Node 0 receives nothing, and node 3 has no edges.
UNTIDY = np.array([[0, 2, 1, 0, 0], [1, 1, 1, 2, 1]])
NO_EDGES = np.zeros((2, 0), dtype=int)
WITH_A_LOOP = np.array([[2.0, 0, 0], [0.5, 0, 0], [0, 0, 0]])


@check("q1", points=1)
def hand_round_is_plausible(student, rng):
    """There is a number for each node, and they have the right total."""
    h = student.h_hand.read()
    assert_by_hand(student, "h_hand")
    total = as_array(h, (4,), "`h_hand`").sum()
    assert np.isclose(total, 28), (
        f"Your numbers add up to {total:g}. The nodes keep 11 in all and the five messages "
        "bring 17, so the total should be 28."
    )


@check("q2", points=1)
def round_on_small_graphs(student, rng):
    """Is right on small graphs: undirected, directed and weighted."""
    student.simple_message_passing.compare(np.array([[1.0], [10.0]]), graphs.path(2))
    for A, d in zip(graphs.directed_ladder(), (1, 2, 3), strict=True):
        student.simple_message_passing.compare(graphs.features(len(A), d), A)


@check("q2", points=1)
def round_on_awkward_graphs(student, rng):
    """Copes with integers, a loop and an isolated node."""
    H = np.array([[1, 3], [5, -1], [7, 2]])
    student.simple_message_passing.compare(H, graphs.path(3) / 2)
    student.simple_message_passing.compare(H / 2, graphs.path(3).astype(int))
    student.simple_message_passing.compare(H / 1, WITH_A_LOOP)


@check("q3", points=1)
def edges_of_small_graphs(student, rng):
    """Lists the edges of small graphs: directed, undirected and weighted."""
    one_edge, three_edges, weighted = graphs.directed_ladder()
    for A in [one_edge, three_edges, graphs.path(3).astype(int), weighted]:
        assert_same_edges(student.to_edge_index(A), student.to_edge_index.expected(A))


@check("q3", points=1)
def edges_of_awkward_graphs(student, rng):
    """Copes with a loop, a weight below 1, and a graph that has no edges."""
    for A in [WITH_A_LOOP, graphs.isolated(3)]:
        assert_same_edges(student.to_edge_index(A), student.to_edge_index.expected(A))


@check("q4", points=1)
def sums_on_small_graphs(student, rng):
    """The sum is right on small graphs, with repeats, a loop, an unused node or no edges."""
    student.scatter_sum.compare(np.array([[5]]), ONE_EDGE, 2)
    student.scatter_sum.compare(np.array([[1.0], [10.0]]), TWO_INTO_ONE, 3)
    student.scatter_sum.compare(graphs.features(5, 2) / 2, UNTIDY, 4)
    student.scatter_sum.compare(np.zeros((0, 2)), NO_EDGES, 3)


@check("q4", points=1)
def means_on_small_graphs(student, rng):
    """The mean is right on small graphs, with integers, repeats, a loop or no edges."""
    student.scatter_mean.compare(np.array([[1], [10]]), TWO_INTO_ONE, 3)
    student.scatter_mean.compare(graphs.features(5, 2), EVERY_NODE_HEARS, 4)
    student.scatter_mean.compare(graphs.features(5, 3) / 2, UNTIDY, 4)
    student.scatter_mean.compare(np.zeros((0, 2)), NO_EDGES, 3)


@check("q5", points=1)
def maxima_on_small_graphs(student, rng):
    """Takes the largest value of each feature, and gives 0 where nothing arrives."""
    student.scatter_max.compare(np.array([[7.0], [2.0]]), TWO_INTO_ONE, 3)
    student.scatter_max.compare(np.array([[7.0, 1.0], [2.0, 4.0]]), TWO_INTO_ONE, 3)


@check("q5", points=1)
def maxima_on_awkward_graphs(student, rng):
    """Copes with negative messages, integers, repeats, a loop and no edges."""
    student.scatter_max.compare(np.array([[-3], [-8]]), TWO_INTO_ONE, 3)
    student.scatter_max.compare(graphs.features(5, 3) / 2 - 1, UNTIDY, 4)
    student.scatter_max.compare(np.array([[-3e20], [-8e20]]), TWO_INTO_ONE, 3)
    student.scatter_max.compare(np.zeros((0, 2)), NO_EDGES, 3)


def weighted_difference(H_target, H_source, E):
    """E * (H_source - H_target)"""
    return E * (H_source - H_target)


def source_and_edge(H_target, H_source, E):
    """H_source, then E, side by side"""
    return np.concatenate([H_source, E], axis=-1)


def product(messages, edge_index, n):
    """the product of the messages that arrive at each node, or 1 if none does"""
    M = np.ones((n, np.shape(messages)[1]))
    np.multiply.at(M, edge_index[1], messages)
    return M


def shift_and_add(H, M):
    """100 * H + M"""
    return 100 * H + M


def side_by_side(H, M):
    """H, then M, side by side"""
    return np.concatenate([H, M], axis=-1)


@check("q6", points=1)
def step_on_small_graphs(student, rng):
    """Hands each of the three functions the right arguments."""
    H, E = np.array([[1.0], [4.0], [2.0]]), np.array([[2.0], [3.0]])
    parts = weighted_difference, product, shift_and_add
    student.mpnn_step.compare(H[:2], ONE_EDGE, E[:1], *parts)
    student.mpnn_step.compare(H, TWO_INTO_ONE, E, *parts)


@check("q6", points=1)
def step_on_awkward_graphs(student, rng):
    """Copes with messages of another width, repeats, a loop and an unused node."""
    H, E = graphs.features(4, 2), graphs.features(5, 1) + 0.5
    for edge_index in (EVERY_NODE_HEARS, UNTIDY):
        student.mpnn_step.compare(H, edge_index, E, source_and_edge, product, side_by_side)


@check("q7", points=1)
def renumbers_small_graphs(student, rng):
    """Renumbers the features and the matrix of small graphs."""
    for A, perm in zip(graphs.directed_ladder(), [[1, 0], [2, 0, 1], [1, 3, 0, 2]], strict=True):
        H = 10.0 * np.arange(len(A))[:, None]
        student.permute_graph.compare(H, A, np.array(perm))


@check("q7", points=1)
def renumbers_small_edge_lists(student, rng):
    """Renumbers small edge lists, and keeps their order."""
    student.permute_edge_index.compare(ONE_EDGE, np.array([2, 0, 1]))
    student.permute_edge_index.compare(EVERY_NODE_HEARS, np.array([1, 3, 0, 2]))
    student.permute_edge_index.compare(UNTIDY, np.array([3, 2, 0, 1]))


def neighbour_sum(H, A):
    """A @ H, which is equivariant"""
    return A @ H


def favours_node_zero(H, A):
    """A @ H, with 5 added to row 0"""
    return A @ H + 5 * (np.arange(len(H)) == 0)[:, None]


def scaled_by_number(H, A):
    """A @ H, with row i multiplied by i"""
    return np.arange(len(H))[:, None] * (A @ H)


@check("q8", points=1)
def gaps_of_small_layers(student, rng):
    """Finds no gap in an equivariant layer, and the right gap in others."""
    _, small, larger = graphs.directed_ladder()
    H, P = np.array([[1.0], [2.0], [4.0]]), np.eye(3)[[2, 0, 1]]
    for layer in (neighbour_sum, favours_node_zero, scaled_by_number):
        student.equivariance_gap.compare(layer, H, small, P)
    H, P = graphs.features(4, 2), np.eye(4)[[1, 3, 0, 2]]
    for signed in (H, -H):
        student.equivariance_gap.compare(scaled_by_number, signed, larger, P)
