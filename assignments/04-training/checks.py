import numpy as np

from course import graphs
from course.training_judging import (
    assert_block_model,
    assert_drawn_from_generator,
    assert_embedding,
    assert_grouping,
)
from course.training_lab import library_laplacian
from gnnlab.kit import Question, check

LIBRARIES = ("torch", "jax", "sklearn", "networkx", "scipy.cluster")
QUESTIONS = [
    Question("q1", "Masked cross-entropy", ("masked_cross_entropy",), without=LIBRARIES),
    Question("q2", "The gradient at the logits", ("logit_gradient",), without=LIBRARIES),
    Question("q3", "Central differences", ("numerical_gradient",), without=LIBRARIES),
    Question("q4", "Backpropagation", ("gcn_logits", "gcn_gradients"), without=LIBRARIES),
    Question("q5", "A step of Adam", ("adam_step",), without=LIBRARIES),
    Question("q6", "A block model", ("block_model",), without=LIBRARIES),
    Question("q7", "Early stopping", ("early_stopping",)),
    Question("q8", "The spectral embedding", ("spectral_embedding",), without=LIBRARIES),
    Question("q9", "k-means with restarts", ("k_means",), without=LIBRARIES),
]

SMALL_LOGITS = [
    ([[0.0, 1.0]], [1], [True]),
    ([[0.0, 1.0], [2.0, 0.0]], [1, -1], [True, False]),
    ([[1.0, 0.0], [2.0, -1.0], [0.0, 3.0]], [0, 1, 0], [True, False, True]),
    (graphs.features(4, 3) / 2, [2, 0, -1, 1], [True, True, False, True]),
]
HUGE_LOGITS = [
    ([[0.0, 50.0]], [0], [True]),
    ([[1000.0, 0.0]], [1], [True]),
    ([[900.0, 901.0], [-900.0, -902.0]], [0, 1], [True, True]),
]


@check("q1", points=1)
def loss_on_small_cases(student, rng):
    """Is right on a few nodes, some of them outside the mask."""
    for case in SMALL_LOGITS:
        student.masked_cross_entropy.compare(*map(np.array, case))


@check("q1", points=1)
def loss_on_huge_logits(student, rng):
    """Is right when the logits are huge."""
    for case in HUGE_LOGITS:
        student.masked_cross_entropy.compare(*map(np.array, case))


@check("q2", points=1)
def gradient_on_small_cases(student, rng):
    """Is right on a few nodes, with small and with huge logits."""
    for case in SMALL_LOGITS + HUGE_LOGITS:
        student.logit_gradient.compare(*map(np.array, case))


def sum_of_cubes(W):
    return float((W**3).sum())


def square_of_sum(W):
    return float(W.sum() ** 2)


@check("q3", points=1)
def differences_of_polynomials(student, rng):
    """Is right on two polynomials, at vectors and matrices of floats and of integers."""
    student.numerical_gradient.compare(sum_of_cubes, np.array([2.0]), 0.5)
    student.numerical_gradient.compare(square_of_sum, np.array([1.0, 2.0]), 0.25)
    student.numerical_gradient.compare(sum_of_cubes, graphs.features(2, 3), 0.125)
    student.numerical_gradient.compare(square_of_sum, graphs.features(3, 2), 0.25)
    student.numerical_gradient.compare(sum_of_cubes, np.array([1, 3]), 0.25)


def small_networks():
    """Every number is exact in binary, and no input of ReLU is 0."""
    one = np.ones((1, 1))
    yield one, 2 * one, np.array([[1.0, -1.0]]), np.array([[3.0], [4.0]]), np.ones((1, 2))
    for place, A in enumerate([graphs.path(3), *graphs.directed_ladder(), graphs.kite()]):
        n = len(A)
        keep = 2.0 * (np.arange(3 * n).reshape(n, 3) % 4 != 1) if place > 1 else np.ones((n, 3))
        W1 = np.array([[1.0, -0.5, 0.25], [-0.375, 1.0, 1.5]])
        yield (A + np.eye(n)) / 2, graphs.features(n, 2) + 0.25, W1, graphs.features(3, 2), keep


@check("q4", points=1)
def logits_of_small_networks(student, rng):
    """The forward pass is right on small graphs, some directed, with and without dropout."""
    for network in small_networks():
        student.gcn_logits.compare(*network)


@check("q4", points=1)
def gradients_of_small_networks(student, rng):
    """The backward pass is right on the same graphs."""
    for A_hat, X, W1, W2, keep in small_networks():
        G = graphs.features(len(X), W2.shape[1]) + 0.5
        student.gcn_gradients.compare(A_hat, X, W1, W2, keep, G)


@check("q4", points=1)
def sparse_inputs(student, rng):
    """Both passes accept a sparse A_hat and X."""
    from scipy.sparse import csr_array

    *_, (A_hat, X, *rest) = small_networks()
    student.gcn_logits.compare(csr_array(A_hat), csr_array(X), *rest)
    student.gcn_gradients.compare(csr_array(A_hat), csr_array(X), *rest, graphs.features(4, 2))


@check("q5", points=1)
def steps_of_adam(student, rng):
    """Is right on a first step and later ones, with a penalty and with tiny gradients."""
    W, dW, zeros = np.array([1.0, -2.0]), np.array([4.0, -0.5]), np.zeros(2)
    m, v = np.array([0.5, 0.25]), np.array([0.25, 0.5])
    student.adam_step.compare(W, dW, zeros, zeros.copy(), 1, 0.1, 0.0)
    student.adam_step.compare(W, dW, m, v, 3, 0.5, 0.0)
    student.adam_step.compare(W, dW, m, v, 10, 0.5, 0.25)
    student.adam_step.compare(W, dW / 1e6, zeros, zeros.copy(), 1, 0.1, 0.0)


@check("q6", points=1)
def certain_blocks(student, rng):
    """Is right when every probability is 0 or 1."""
    for sizes, P in [([2], [[1]]), ([1, 2], [[0, 1], [1, 0]]), ([3, 2], [[1, 0], [0, 1]])]:
        assert_block_model(student, sizes, np.array(P, dtype=float), 0)


@check("q6", points=1)
def random_blocks(student, rng):
    """Joins about as many pairs as it should, and draws from `rng` alone."""
    P = np.array([[0.5, 0.2], [0.2, 0.35]])
    assert_block_model(student, [60, 40], P, 1)
    assert_drawn_from_generator(student, [18, 12], P, 2)


@check("q7", points=1)
def short_curves(student, rng):
    """Is right on short curves that fall, turn, wobble and level off."""
    for losses, patience in [
        ([3, 2, 1], 1),
        ([3, 2, 4, 5], 1),
        ([3, 2, 2, 2, 2], 2),
        ([5, 3, 4, 6, 1, 2], 2),
        ([5, 2, 6, 4, 3, 7, 8], 3),
        ([5, 6, 4, 7, 3, 8, 9, 9], 2),
        ([3, 2, 4], 5),
    ]:
        student.early_stopping.compare(np.array(losses, dtype=float), patience)


@check("q8", points=1)
def embedding_of_small_graphs(student, rng):
    """Places the nodes of small graphs at the right angles to each other."""
    triangles = graphs.disjoint(graphs.clique(3), graphs.clique(3))
    triangles[2, 3] = triangles[3, 2] = 1
    pieces = graphs.disjoint(graphs.path(2), graphs.kite())
    for A, k in [(graphs.path(3), 2), (triangles, 2), (pieces, 2), (graphs.two_rings(), 3)]:
        L = library_laplacian(A).round(12)
        assert_embedding(
            student.spectral_embedding(L, k), student.spectral_embedding.expected(L, k)
        )


def judge_clusters(student, points, starts):
    points, starts = np.array(points, dtype=float), np.array(starts, dtype=float)
    expected = student.k_means.expected(points, starts)
    assert_grouping(student.k_means(points, starts), expected, starts.shape[1])


@check("q9", points=1)
def one_start(student, rng):
    """Is right from one start, also when a centre gets no points."""
    judge_clusters(student, [[0], [1], [10], [11]], [[[0], [1]]])
    judge_clusters(student, [[0], [3], [10], [11]], [[[2], [9], [100]]])
    judge_clusters(student, [[0], [2], [3.5], [5], [7], [14]], [[[-1], [2]]])
    trading = [[3, 3], [3, 4], [9, 6], [3, 5], [6, 3], [2, 1]]
    judge_clusters(student, trading, [trading[:2]])


@check("q9", points=1)
def several_starts(student, rng):
    """Keeps the run of least inertia, wherever it comes."""
    corners = [[0, 0], [0, 1], [4, 0], [4, 1]]
    poor, good = [[2, 0], [2, 1]], [[0, 0], [4, 0]]
    for starts in ([poor, good], [good, poor], [poor, good, poor]):
        judge_clusters(student, corners, starts)
    line = [[0], [0], [0], [4], [4], [4], [10]]
    for starts in ([[[0], [5]], [[2], [10]]], [[[2], [10]], [[0], [5]]]):
        judge_clusters(student, line, starts)
