import numpy as np

from course import graphs
from course.gcn_judging import (
    assert_follows_generator,
    assert_is_gcn_layer,
    assert_uniform,
    drawn_matrices,
)
from course.graphs import features
from gnnlab.kit import Question, check

LIBRARIES = ("scipy.sparse.csgraph", "networkx", "torch_geometric")
SOFTMAXES = ("scipy.special", "sklearn", "torch")
QUESTIONS = [
    Question("q1", "The propagation matrix", ("gcn_propagation_matrix",), without=LIBRARIES),
    Question("q2", "Where propagation ends", ("propagation_limit",)),
    Question("q3", "One layer", ("gcn_layer",), without=LIBRARIES),
    Question("q4", "The layer as a message and an update", ("gcn_message", "gcn_update")),
    Question("q5", "The two-layer classifier", ("softmax", "two_layer_gcn"), without=SOFTMAXES),
    Question("q6", "A batch of propagation matrices", ("batched_propagation",), without=LIBRARIES),
    Question("q7", "Starting weights", ("init_weights",)),
    Question("q8", "The whole stack", ("gcn_stack",), without=LIBRARIES),
]

W = np.array([[1.0, -1.0, 0.0], [1.0, 2.0, -1.0]])
W1 = np.array([[0.5, 0.0], [-0.5, 0.25], [0.25, -0.5]])
b = np.array([1.0, -0.5, 2.0])


def halved(A):
    """A stand-in for A_hat that is easy to multiply by hand."""
    return (A + np.eye(len(A))) / 2


def batch_of(*members):
    n = max(len(A) for A in members)
    return np.stack([np.pad(A, (0, n - len(A))) for A in members])


@check("q1", points=1)
def matrix_of_small_graphs(student, rng):
    """Is right on small graphs."""
    for A in graphs.ladder()[:3]:
        student.gcn_propagation_matrix.compare(A)


@check("q1", points=1)
def matrix_of_awkward_graphs(student, rng):
    """Copes with weights, an isolated node and a matrix of integers."""
    for A in [
        *graphs.weighted_ladder()[1:],
        graphs.isolated_ladder()[0],
        graphs.path(3).astype(int),
    ]:
        student.gcn_propagation_matrix.compare(A)


@check("q2", points=1)
def limit_on_small_graphs(student, rng):
    """Is right on small graphs, with and without weights."""
    student.propagation_limit.compare(graphs.path(2), np.array([[1.0], [3.0]]))
    student.propagation_limit.compare(graphs.path(3).astype(int), np.array([[7], [0], [0]]))
    student.propagation_limit.compare(graphs.kite(), features(4, 2))
    student.propagation_limit.compare(graphs.weighted_ladder()[2], features(4, 3))


@check("q2", points=1)
def limit_across_a_weak_edge(student, rng):
    """Is right where propagation is slow."""
    A = graphs.path(4)
    A[1, 2] = A[2, 1] = 0.0005
    student.propagation_limit.compare(A, np.array([[4.0], [4.0], [0.0], [0.0]]))


@check("q3", points=1)
def layer_on_small_graphs(student, rng):
    """Is right on small graphs, undirected and directed."""
    for A in [graphs.path(2), graphs.kite(), graphs.directed_ladder()[1]]:
        student.gcn_layer.compare(halved(A), features(len(A), 2), W, b)
    A = graphs.directed_ladder()[2]
    student.gcn_layer.compare(halved(A), features(4, 2).astype(int), W, b)


@check("q4", points=1)
def pair_on_small_graphs(student, rng):
    """Together, the message and the update give the GCN layer on small graphs."""
    for A in graphs.ladder()[:3]:
        assert_is_gcn_layer(student, A, features(len(A), 2), W, b)


@check("q4", points=1)
def pair_on_awkward_graphs(student, rng):
    """They do so with weights, and with an isolated node."""
    for A in [graphs.weighted_ladder()[1], graphs.isolated_ladder()[0]]:
        assert_is_gcn_layer(student, A, features(len(A), 2), W, b)


@check("q5", points=1)
def softmax_of_small_and_large_logits(student, rng):
    """`softmax` is right on each row, however large or small the logits."""
    for Z in [
        [[0.0, 1.0], [2.0, 2.0]],
        [[1, 2, 3], [0, 0, -1]],
        [[1000.0, 1001.0]],
        [[1e6, 1e6 - 2, 0.0], [-1e6, -1e6 + 1, -1e6]],
    ]:
        student.softmax.compare(np.array(Z))


@check("q5", points=1)
def classifier_on_small_graphs(student, rng):
    """`two_layer_gcn` is right on small graphs, undirected and directed."""
    for A in [graphs.path(3), graphs.kite(), graphs.directed_ladder()[1]]:
        student.two_layer_gcn.compare(halved(A), features(len(A), 2), W / 2, W1)


@check("q6", points=1)
def batches_with_loops(student, rng):
    """Is right with self-loops, on undirected and directed graphs."""
    student.batched_propagation.compare(batch_of(graphs.path(3)), True)
    student.batched_propagation.compare(batch_of(graphs.kite(), graphs.path(2)), True)
    student.batched_propagation.compare(batch_of(*graphs.directed_ladder()), True)


@check("q6", points=1)
def batches_without_loops(student, rng):
    """Is right without self-loops, on integers, and where a degree is 0 or below 1."""
    student.batched_propagation.compare(batch_of(graphs.path(3)).astype(int), False)
    student.batched_propagation.compare(batch_of(*graphs.weighted_ladder()), False)
    student.batched_propagation.compare(batch_of(*graphs.directed_ladder()), False)


@check("q7", points=1)
def weights_have_their_shapes(student, rng):
    """Gives matrices of the right shapes, and they depend on `rng` alone."""
    drawn_matrices(student, 2, [3], None, np.random.default_rng(1))
    drawn_matrices(student, 2, [3, 5], 4, np.random.default_rng(1))
    assert_follows_generator(student, 2, 2, [3, 5], 4)


@check("q7", points=1)
def weights_fill_their_range(student, rng):
    """Every matrix is a fresh draw, uniform between its own -a and a."""
    assert_uniform(drawn_matrices(student, 50, [30, 30, 30], 40, np.random.default_rng(4)))


def relu(Z):
    """max(Z, 0)"""
    return np.maximum(Z, 0)


def tanh(Z):
    """tanh(Z)"""
    return np.tanh(Z)


HEAD = np.array([[1.0, -1.0, 0.5, 0.0], [-2.0, 1.0, 1.0, 3.0]])


def small_batch():
    return batch_of(halved(graphs.path(3)), halved(graphs.directed_ladder()[1])), features(2, 3, 2)


@check("q8", points=1)
def stack_in_evaluation(student, rng):
    """Is right without masks: one layer or two, with and without a head."""
    one = batch_of(halved(graphs.path(2)))
    student.gcn_stack.compare(one, features(1, 2, 2), [W], None, relu, 0.0, None)
    A_hat, X = small_batch()
    student.gcn_stack.compare(A_hat, X.astype(int), [W / 4, W1], None, tanh, 0.0, None)
    student.gcn_stack.compare(A_hat, X, [W, W1], HEAD, relu, 0.2, None)


@check("q8", points=1)
def stack_in_training(student, rng):
    """Is right with dropout masks."""
    A_hat, X = small_batch()
    masks = [features(2, 3, 3) > -2, features(2, 3, 2) < 4]
    student.gcn_stack.compare(A_hat, X, [W], None, relu, 0.2, masks[:1])
    student.gcn_stack.compare(A_hat, X, [W / 4, W1], HEAD, tanh, 0.25, masks)
