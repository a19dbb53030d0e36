import numpy as np

from course.by_hand import assert_by_hand
from course.edge_lists import assert_same_edges
from course.graphs import random_graph
from gnnlab.kit import assert_close, check
from reference import message_passing as right


@check("q1", points=1)
def hand_round(student, rng):
    """Every node's number is right."""
    assert_close(student.h_hand.read(), np.array(right.h_hand))
    assert_by_hand(student, "h_hand")


def with_loops(rng, A):
    """Loops on two nodes that already have edges, so that isolated nodes stay so."""
    nodes = rng.choice(np.flatnonzero(A.any(axis=0)), 2, replace=False)
    A[nodes, nodes] = rng.uniform(0.2, 2, 2)
    return A


@check("q2", points=1)
def round_undirected(student, rng):
    """Is right on larger undirected graphs without weights."""
    student.simple_message_passing.compare(rng.normal(size=(9, 4)), random_graph(rng, 9))
    A = random_graph(rng, 13, lone_nodes=2).astype(int)
    student.simple_message_passing.compare(rng.normal(size=(13, 3)), A)


@check("q2", points=1, hint="Node i receives H[j] times A[i, j], from every j, itself included.")
def round_directed(student, rng):
    """Is right on directed, weighted graphs, with loops or with integer features."""
    A = with_loops(rng, random_graph(rng, 11, directed=True, weighted=True, lone_nodes=1))
    student.simple_message_passing.compare(rng.normal(size=(11, 5)), A)
    A = random_graph(rng, 7, directed=True, weighted=True)
    student.simple_message_passing.compare(rng.integers(-9, 10, (7, 3)), A)


def judge_edges(student, A):
    assert_same_edges(student.to_edge_index(A), right.to_edge_index(A))


@check("q3", points=1, hint="Each entry A[i, j] that is not 0 is one edge, from j to i.")
def edges_unweighted(student, rng):
    """Lists the edges of larger graphs, directed and undirected."""
    judge_edges(student, random_graph(rng, 9, directed=True).astype(int))
    judge_edges(student, random_graph(rng, 12, lone_nodes=2))


@check("q3", points=1, hint="weights[k] belongs to column k of edge_index. A loop is one edge.")
def edges_weighted(student, rng):
    """Keeps each weight with its edge, in directed graphs with loops and isolated nodes."""
    for size, lone in [(8, 0), (14, 2)]:
        A = random_graph(rng, size, directed=True, weighted=True, lone_nodes=lone)
        judge_edges(student, with_loops(rng, A))


def tidy_edges(rng, n):
    """A directed graph without loops or repeats, in which every node receives a message."""
    A = random_graph(rng, n, directed=True)
    for node in np.flatnonzero(~A.any(axis=1)):
        A[node, (node + 1) % n] = 1
    return rng.permutation(right.to_edge_index(A)[0], axis=1)


def untidy_edges(rng, n):
    """With repeats and a loop. One node only sends, and the last has no edges."""
    edges = tidy_edges(rng, n - 2)
    extras = np.array([[0, n - 2], [0, 1]])
    edges = rng.permutation(n - 1)[np.hstack([edges, edges[:, :3], extras])]
    return rng.permutation(edges, axis=1)


def scatter_untidily(scatter, rng):
    edges = untidy_edges(rng, 12)
    scatter.compare(rng.normal(size=(edges.shape[1], 5)), edges, 12)
    edges = untidy_edges(rng, 8)
    scatter.compare(rng.integers(-9, 10, (edges.shape[1], 3)), edges, 8)
    scatter.compare(np.zeros((0, 4)), np.zeros((2, 0), dtype=int), 6)


@check("q4", points=1, hint="Every edge delivers its message, and all n nodes get a row.")
def sums_on_larger_graphs(student, rng):
    """The sum is right on larger graphs, with repeats, loops and unused nodes."""
    scatter_untidily(student.scatter_sum, rng)


@check("q4", points=1, hint="Divide by the number of messages that arrive at the node.")
def means_where_all_hear(student, rng):
    """The mean is right on larger graphs in which every node receives a message."""
    for size, width in [(7, 4), (13, 3)]:
        edges = tidy_edges(rng, size)
        student.scatter_mean.compare(rng.normal(size=(edges.shape[1], width)), edges, size)


@check("q4", points=1, hint="A node that receives nothing gets 0. A mean of integers is a float.")
def means_on_untidy_graphs(student, rng):
    """The mean is right with integers, repeats, loops and nodes that receive nothing."""
    scatter_untidily(student.scatter_mean, rng)


@check("q5", points=1, hint="Each feature has its own maximum, over all messages that arrive.")
def maxima_of_positive_messages(student, rng):
    """Is right on positive messages, when every node receives one."""
    for size, width in [(7, 4), (13, 3)]:
        edges = tidy_edges(rng, size)
        student.scatter_max.compare(rng.uniform(1, 9, (edges.shape[1], width)), edges, size)


@check("q5", points=1, hint="A maximum may be negative. Only a node that receives nothing gets 0.")
def maxima_of_any_messages(student, rng):
    """Is right on negative messages and on integers, and where nothing arrives."""
    edges = untidy_edges(rng, 9)
    student.scatter_max.compare(-rng.uniform(1, 50, (edges.shape[1], 4)), edges, 9)
    student.scatter_max.compare(-rng.uniform(1e20, 9e20, (edges.shape[1], 2)), edges, 9)
    scatter_untidily(student.scatter_max, rng)


# The callbacks name their parameters as the task does, and also take one row at a time.
def gated_source(H_target, H_source, E):
    return H_source * np.tanh(np.sum(E, axis=-1, keepdims=True))


def both_ends(H_target, H_source, E):
    return np.concatenate([np.tanh(H_source - 2 * np.asarray(H_target)), np.square(E)], axis=-1)


def added_up(messages, edge_index, n):
    return np.eye(n)[:, edge_index[1]] @ messages


def root_of_squares(messages, edge_index, n):
    return np.sqrt(np.eye(n)[:, edge_index[1]] @ np.square(messages))


def blended(H, M):
    return np.tanh(H) + M / 2


def widened(H, M):
    return np.concatenate([np.cos(M), H * (1 + M[..., :1])], axis=-1)


def judge_step(student, rng, edges, n, *parts):
    H, E = rng.normal(size=(n, 4)), rng.normal(size=(edges.shape[1], 3))
    student.mpnn_step.compare(H, edges, E, *parts)


@check("q6", points=1)
def step_with_sums(student, rng):
    """Is right on larger graphs, when messages depend on their source and their edge."""
    for size in (6, 10):
        judge_step(student, rng, tidy_edges(rng, size), size, gated_source, added_up, blended)


@check("q6", points=1, hint="Use all three functions, with the arguments the docstring lists.")
def step_in_general(student, rng):
    """Is right when messages use both ends, widths change, and the aggregator is not a sum."""
    for size in (9, 13):
        edges = untidy_edges(rng, size)
        judge_step(student, rng, edges, size, both_ends, root_of_squares, widened)


def lopsided_permutation(rng, n):
    """One that moves every node, and agrees with its inverse nowhere."""
    order = rng.permutation(n)
    perm = np.empty(n, dtype=int)
    perm[order] = np.roll(order, 1)
    return perm


@check("q7", points=1, hint="New node i is old node perm[i], as a source and as a target.")
def renumbers_larger_graphs(student, rng):
    """Renumbers the features and the matrix of larger graphs."""
    for size, width in [(7, 3), (12, 5)]:
        A = with_loops(rng, random_graph(rng, size, directed=True, weighted=True, lone_nodes=1))
        H = rng.normal(size=(size, width))
        student.permute_graph.compare(H, A, lopsided_permutation(rng, size))


@check("q7", points=1, hint="perm gives a new node's old number. An edge list needs the reverse.")
def renumbers_larger_edge_lists(student, rng):
    """Renumbers larger edge lists, with repeats, loops and unused nodes."""
    for size in (8, 13):
        student.permute_edge_index.compare(untidy_edges(rng, size), lopsided_permutation(rng, size))


def two_hops(H, A):
    return np.tanh(A @ np.tanh(A @ H) / 4)[:, :2]


def running_total(H, A):
    return np.cumsum(H + A @ H, axis=0)


def from_lower_numbers(H, A):
    return np.hstack([np.tril(A) @ H, H[:, :1]])


def faintly_numbered(H, A):
    return np.tanh(A @ H) + np.arange(len(H))[:, None] * H / 500


def gap_inputs(rng, n, width):
    A = random_graph(rng, n, directed=True, weighted=True)
    return rng.normal(size=(n, width)), A, np.eye(n)[lopsided_permutation(rng, n)]


@check("q8", points=1, hint="Renumber both inputs of one call, and the output of the other.")
def gaps_tell_layers_apart(student, rng):
    """Finds no gap in an equivariant layer, and a small one in a layer that nearly is."""
    student.equivariance_gap.compare(two_hops, *gap_inputs(rng, 9, 4))
    student.equivariance_gap.compare(faintly_numbered, *gap_inputs(rng, 11, 3))


@check("q8", points=1, hint="The gap is the largest entry in size, whatever its sign.")
def gaps_are_measured(student, rng):
    """Measures the gap of layers that depend on the numbering."""
    student.equivariance_gap.compare(from_lower_numbers, *gap_inputs(rng, 12, 5))
    H, A, P = gap_inputs(rng, 7, 3)
    for signed in (H, -H):
        student.equivariance_gap.compare(running_total, signed, A, P)
