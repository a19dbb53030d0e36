import numpy as np

from course import graphs
from course.gcn_judging import (
    assert_follows_generator,
    assert_is_gcn_layer,
    assert_uniform,
    drawn_matrices,
)
from course.graphs import random_graph
from gnnlab.kit import check
from reference import gcn as right


def propagation(rng, n, **options):
    return right.batched_propagation(random_graph(rng, n, **options)[None], True)[0]


def matrix(rng, f_in, f_out):
    """Scaled so that neither tanh nor softmax saturates."""
    return rng.normal(size=(f_in, f_out)) / np.sqrt(f_in)


def layer_inputs(rng, n, f_in, f_out):
    """Biases of both signs, so that the ReLU always has entries to cut and entries to keep."""
    b = rng.permutation(np.linspace(-0.4, 0.7, f_out))
    return rng.normal(size=(n, f_in)), matrix(rng, f_in, f_out), b


@check("q1", points=1)
def matrix_unweighted(student, rng):
    """Is right on larger unweighted graphs, of floats and of integers."""
    student.gcn_propagation_matrix.compare(random_graph(rng, 9))
    student.gcn_propagation_matrix.compare(random_graph(rng, 14).astype(int))


@check("q1", points=1, hint="A degree is a sum of weights, and the loop adds 1 to every one.")
def matrix_weighted(student, rng):
    """Is right on weighted graphs, and with isolated nodes."""
    for size, lone in [(7, 0), (12, 2)]:
        student.gcn_propagation_matrix.compare(
            random_graph(rng, size, weighted=True, lone_nodes=lone)
        )


@check("q2", points=1)
def limit_unweighted(student, rng):
    """Is right on larger unweighted graphs, of floats and of integers."""
    student.propagation_limit.compare(random_graph(rng, 9), rng.normal(1, 1, (9, 4)))
    student.propagation_limit.compare(
        random_graph(rng, 12).astype(int), rng.integers(-3, 9, (12, 5))
    )


@check("q2", points=1, hint="Degrees are sums of weights, and propagation may be very slow.")
def limit_weighted(student, rng):
    """Is right on weighted graphs, one of them only just connected."""
    student.propagation_limit.compare(random_graph(rng, 7, weighted=True), rng.normal(1, 1, (7, 1)))
    A = graphs.disjoint(*(random_graph(rng, size, weighted=True) for size in (5, 6)))
    A[0, 5] = A[5, 0] = 0.01
    H = rng.normal(size=(11, 3))
    H[:5] += 4
    student.propagation_limit.compare(A, H)


@check("q3", points=1)
def layer_undirected(student, rng):
    """Is right on larger undirected graphs, whether it widens or narrows the features."""
    student.gcn_layer.compare(propagation(rng, 9), *layer_inputs(rng, 9, 4, 6))
    A_hat = propagation(rng, 12, weighted=True, lone_nodes=1)
    student.gcn_layer.compare(A_hat, *layer_inputs(rng, 12, 7, 5))


@check("q3", points=1, hint="Row i of A_hat says what node i receives.")
def layer_directed(student, rng):
    """Is right when A_hat is not symmetric, and on integer features."""
    A_hat = propagation(rng, 10, directed=True, weighted=True)
    _, W, b = layer_inputs(rng, 10, 3, 7)
    student.gcn_layer.compare(A_hat, rng.integers(-4, 5, (10, 3)), W, b)


@check("q4", points=2, hint="The degrees that you are given do not count the loop.")
def pair_unweighted(student, rng):
    """The message and the update give the GCN layer on larger unweighted graphs."""
    assert_is_gcn_layer(student, random_graph(rng, 9), *layer_inputs(rng, 9, 4, 6))
    assert_is_gcn_layer(student, random_graph(rng, 12), *layer_inputs(rng, 12, 7, 5))


@check("q4", points=1, hint="An edge has a weight, and an isolated node still hears itself.")
def pair_weighted(student, rng):
    """They do so on weighted graphs with isolated nodes."""
    for size, lone in [(8, 1), (13, 3)]:
        A = random_graph(rng, size, weighted=True, lone_nodes=lone)
        assert_is_gcn_layer(student, A, *layer_inputs(rng, size, 3, 5))


@check("q5", points=1)
def softmax_ordinary(student, rng):
    """`softmax` is right on ordinary logits, floats and integers."""
    student.softmax.compare(rng.normal(0, 2, (9, 4)))
    student.softmax.compare(rng.integers(-4, 5, (3, 7)))


@check("q5", points=1, hint="Each row needs a shift of its own.")
def softmax_extreme(student, rng):
    """`softmax` is right on huge logits, in rows that are far apart."""
    for offsets in [(-9e5, -2e3, 0, 800, 5e4, 9e5), (-3e4, 1500, 7e5, -900)]:
        # Quarters, which float32 holds exactly at this size.
        Z = rng.integers(-12, 13, (len(offsets), 5)) / 4 + rng.permutation(offsets)[:, None]
        Z[0, rng.integers(5)] -= 5000
        student.softmax.compare(Z)


@check("q5", points=2, hint="Both layers propagate, and only the first has a ReLU.")
def classifier_irregular(student, rng):
    """`two_layer_gcn` is right on larger graphs, undirected and directed."""
    A_hat, X = propagation(rng, 11, lone_nodes=1), rng.normal(0, 2, (11, 6))
    student.two_layer_gcn.compare(A_hat, X, matrix(rng, 6, 8), matrix(rng, 8, 3))
    A_hat, X = propagation(rng, 9, directed=True, weighted=True), rng.integers(-4, 5, (9, 7))
    student.two_layer_gcn.compare(A_hat, X, matrix(rng, 7, 5), matrix(rng, 5, 4))


def random_batch(rng, batch, n, **options):
    return np.stack([random_graph(rng, n, lone_nodes=g % 3, **options) for g in range(batch)])


@check("q6", points=1, hint="Each graph has degrees of its own, and they are sums along rows.")
def batch_with_loops(student, rng):
    """Is right with self-loops, on larger batches of undirected and directed graphs."""
    student.batched_propagation.compare(random_batch(rng, 3, 7).astype(int), True)
    student.batched_propagation.compare(random_batch(rng, 4, 9, directed=True, weighted=True), True)


@check("q6", points=1, hint="1/sqrt(0) counts as 0, even for a node that has edges leaving it.")
def batch_without_loops(student, rng):
    """Is right without self-loops, where some nodes receive nothing."""
    student.batched_propagation.compare(random_batch(rng, 2, 8).astype(int), False)
    A = random_batch(rng, 5, 10, directed=True, weighted=True) / 3
    A[0, A[0].sum(axis=0).argmax()] = 0  # the busiest sender receives nothing
    student.batched_propagation.compare(A, False)
    student.batched_propagation.compare(1e-14 * random_batch(rng, 2, 6), False)


@check(
    "q7", points=1, hint="Each matrix takes the width that the one before gives. Use `rng` only."
)
def weights_of_any_depth(student, rng):
    """Gives the right shapes at any depth, with and without a head, from `rng` alone."""
    drawn_matrices(student, 7, [4, 9, 3, 6], None, rng)
    assert_follows_generator(student, int(rng.integers(2**31)), 5, [8], 3)


@check("q7", points=1, hint="The limit a depends on both sides of each matrix, the head included.")
def weights_are_glorot(student, rng):
    """Every matrix is a fresh draw from the right distribution."""
    assert_uniform(drawn_matrices(student, 130, [40, 90, 40, 90], 55, rng))
    # Narrow layers show a limit that is only slightly off. A right draw fails once in 1e10.
    narrow = np.stack(list(drawn_matrices(student, 3, [3] * 40, None, rng).values()))
    assert 0.935 < np.abs(narrow).max() < 1 + 1e-4  # a is 1 for a 3 by 3 matrix


def relu(Z):
    return np.maximum(Z, 0)


def tanh(Z):
    return np.tanh(Z)


def sigmoid(Z):
    return 1 / (1 + np.exp(-Z))


def stack_inputs(rng, batch, n, widths, classes, directed=False):
    A = random_batch(rng, batch, n, directed=directed, weighted=True)
    weights = [matrix(rng, *widths[k : k + 2]) for k in range(len(widths) - 1)]
    head = matrix(rng, widths[-1], classes) if classes else None
    X = rng.normal(0, 2, (batch, n, widths[0]))
    return right.batched_propagation(A, True), X, weights, head


@check(
    "q8", points=1, hint="Every layer uses the `activation` that is passed in, the last one too."
)
def stack_without_head(student, rng):
    """Gives node embeddings at any depth, with any activation."""
    student.gcn_stack.compare(*stack_inputs(rng, 2, 9, [4, 6], None), relu, 0.0, None)
    inputs = stack_inputs(rng, 3, 10, [5, 8, 4, 7], None, directed=True)
    student.gcn_stack.compare(*inputs, tanh, 0.0, None)


@check("q8", points=1, hint="The head is a plain product. Without masks, `dropout` has no effect.")
def stack_with_head(student, rng):
    """Gives logits in evaluation."""
    A_hat, X, weights, head = stack_inputs(rng, 4, 9, [5, 8, 6], 3)
    student.gcn_stack.compare(A_hat, X.round().astype(int), weights, head, relu, 0.4, None)
    student.gcn_stack.compare(*stack_inputs(rng, 1, 7, [3, 5], 4, directed=True), tanh, 0.0, None)


@check("q8", points=2, hint="Dropout follows each activation, and scales up what it keeps.")
def stack_with_dropout(student, rng):
    """Is right in training, with and without a head."""
    for widths, classes, activation, rate in [
        ([4, 7, 5], 2, tanh, 0.3),
        ([6, 4, 8, 5], None, sigmoid, 0.6),
    ]:
        masks = [rng.random((3, 9, width)) >= rate for width in widths[1:]]
        student.gcn_stack.compare(
            *stack_inputs(rng, 3, 9, widths, classes), activation, rate, masks
        )
