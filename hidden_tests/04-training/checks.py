import numpy as np
from scipy import linalg, sparse

from course import graphs
from course.graphs import random_graph
from course.training_judging import (
    assert_block_model,
    assert_drawn_from_generator,
    assert_embedding,
    assert_grouping,
)
from course.training_lab import library_laplacian
from gnnlab.kit import assert_close, check
from reference import training as right


def labelled(rng, n, classes, count):
    """Labels and a mask of `count` nodes. About half of the other labels are unknown."""
    mask = rng.permutation(n) < count
    labels = rng.integers(classes, size=n)
    labels[~mask & (rng.random(n) < 0.5)] = -1
    return labels, mask


def huge_case(rng, n, classes):
    """Whole numbers, which float32 holds exactly, in rows that lie far apart."""
    logits = rng.integers(-3, 4, (n, classes)) + rng.choice([-950.0, 0.0, 950.0], (n, 1))
    labels, mask = labelled(rng, n, classes, n - 3)
    high, low, wrong = np.flatnonzero(mask)[:3]
    logits[high] = 990 + rng.integers(4, size=classes)
    logits[low] = -990 + rng.integers(4, size=classes)
    logits[wrong] = 800
    logits[wrong, labels[wrong]] = -100
    return logits, labels, mask


@check("q1", points=1, hint="Average over the nodes in the mask, and no others.")
def loss_of_random_logits(student, rng):
    """Is right with more nodes and classes, and masks of one node, some and all."""
    for n, classes, count in [(11, 4, 5), (7, 9, 1), (13, 3, 13)]:
        logits = rng.normal(0, 2, (n, classes))
        student.masked_cross_entropy.compare(logits, *labelled(rng, n, classes, count))


@check("q1", points=1, hint="Shift each row by its own maximum, and take no log of a probability.")
def loss_of_huge_logits(student, rng):
    """Is right when rows of huge logits lie far apart, and a node is confidently wrong."""
    for n, classes in [(9, 4), (12, 5)]:
        student.masked_cross_entropy.compare(*huge_case(rng, n, classes))


@check("q2", points=1, hint="The loss does not depend on the logits of a node outside the mask.")
def logits_pass_a_gradient_check(student, rng):
    """Agrees with central differences of the loss."""
    for n, classes, count in [(7, 4, 3), (3, 5, 1), (6, 3, 6)]:
        logits, known = rng.normal(0, 2, (n, classes)), labelled(rng, n, classes, count)
        slopes = right.numerical_gradient(
            lambda S, known=known: right.masked_cross_entropy(S, *known), logits, 1e-6
        )
        assert_close(student.logit_gradient(logits, *known), slopes)


@check("q2", points=1, hint="Shift each row by its own maximum before the softmax.")
def gradient_of_huge_logits(student, rng):
    """Is right when rows of huge logits lie far apart."""
    for n, classes in [(9, 4), (12, 5)]:
        student.logit_gradient.compare(*huge_case(rng, n, classes))


def coupled(W):
    entries = np.ravel(W)
    return float(np.sin(entries * np.roll(entries, 1) + np.arange(entries.size)).sum())


@check("q3", points=1, hint="Move one entry at a time, by h in each direction.")
def differences_of_floats(student, rng):
    """Is right on a function that couples its entries, with large and small steps."""
    for shape, h in [((5,), 0.3), ((3, 4), 0.1), ((4, 2), 1e-6)]:
        student.numerical_gradient.compare(coupled, rng.normal(size=shape), h)


@check("q3", points=1, hint="An array of integers can hold neither the step nor the result.")
def differences_of_integers(student, rng):
    """Is right at arrays of integers."""
    for shape, h in [((6,), 0.2), ((2, 5), 1e-3)]:
        student.numerical_gradient.compare(coupled, rng.integers(1, 5, shape), h)


def network(rng, n, features, hidden, classes, *, directed, dropout):
    """Random inputs that keep ReLU away from its kink, where a gradient check means nothing."""
    A = random_graph(rng, n, directed=directed, weighted=True, lone_nodes=1)
    A_hat, X = (A + np.eye(n)) / 3, rng.normal(size=(n, features))
    W1 = rng.normal(size=(features, hidden))
    while np.abs(A_hat @ X @ W1).min() < 1e-3:
        W1 = rng.normal(size=W1.shape)
    keep = (rng.random((n, hidden)) >= dropout) / (1 - dropout)
    return A_hat, X, W1, rng.normal(size=(hidden, classes)), keep


def gradient_check(student, rng, A_hat, X, W1, W2, keep):
    G = rng.normal(size=(len(X), W2.shape[1]))

    def loss(first, second):
        return (G * right.gcn_logits(A_hat, X, first, second, keep)).sum()

    slopes = (
        right.numerical_gradient(lambda W: loss(W, W2), W1, 1e-6),
        right.numerical_gradient(lambda W: loss(W1, W), W2, 1e-6),
    )
    assert_close(student.gcn_gradients(A_hat, X, W1, W2, keep, G), slopes)


@check("q4", points=1)
def logits_of_random_networks(student, rng):
    """The forward pass is right on larger graphs."""
    student.gcn_logits.compare(*network(rng, 9, 5, 4, 3, directed=False, dropout=0))
    student.gcn_logits.compare(*network(rng, 11, 3, 6, 4, directed=True, dropout=0.3))


@check("q4", points=1, hint="The way back to W1 crosses the graph twice, and ReLU once.")
def undirected_gradient_check(student, rng):
    """The gradients agree with central differences on an undirected graph."""
    gradient_check(student, rng, *network(rng, 9, 5, 4, 3, directed=False, dropout=0))


@check("q4", points=2, hint="Gradients travel against the edges, and are scaled by `keep` too.")
def directed_gradient_check(student, rng):
    """The gradients agree with central differences on directed graphs, with dropout."""
    gradient_check(student, rng, *network(rng, 10, 3, 5, 4, directed=True, dropout=0.3))
    gradient_check(student, rng, *network(rng, 7, 4, 6, 2, directed=True, dropout=0.5))


def scattered(rng, rows, columns, each):
    places = np.repeat(np.arange(rows), each), rng.integers(columns, size=rows * each)
    return sparse.csr_array((rng.uniform(0.5, 2, rows * each), places), shape=(rows, columns))


@check("q4", points=1, hint="Use the chain rule, and only `@` and `.T` on `A_hat` and `X`.")
def a_large_sparse_network(student, rng):
    """The gradients come in time for 16,000 weights and sparse inputs."""
    A_hat, X = scattered(rng, 600, 600, 4), scattered(rng, 600, 1000, 12)
    W1 = rng.normal(size=(1000, 16))
    while np.abs(A_hat @ (X @ W1)).min() < 5e-4:
        W1 = rng.normal(size=W1.shape)
    W2, G = rng.normal(size=(16, 5)), rng.normal(size=(600, 5))
    student.gcn_gradients.compare(A_hat, X, W1, W2, rng.choice([0.0, 2.0], (600, 16)), G)


@check("q5", points=1, hint="The penalty joins the gradient before the means are updated.")
def later_steps(student, rng):
    """Is right on matrices, early and late in training, with and without a penalty."""
    for shape, t, decay in [((3, 5), 2, 0.0), ((4, 2), 17, 0.3), ((6,), 900, 0.05)]:
        W, dW, m = rng.normal(size=(3, *shape))
        student.adam_step.compare(W, dW, m, rng.uniform(0.1, 1, shape), t, 0.2, decay)


@check("q5", points=1, hint="1e-8 is added after the square root.")
def first_steps(student, rng):
    """Is right on a first step, with gradients that are ordinary, tiny or 0."""
    for scale in (1, 1e-6):
        W, dW = rng.normal(size=(2, 3, 4))
        dW[0, 0] = 0
        student.adam_step.compare(W, scale * dW, np.zeros((3, 4)), np.zeros((3, 4)), 1, 0.3, 0.0)


def chances(rng, k):
    upper = np.triu(rng.uniform(0.15, 0.6, (k, k)))
    return upper + np.triu(upper, 1).T


@check("q6", points=1, hint="Each pair gets one draw, with the probability of its two blocks.")
def unequal_blocks(student, rng):
    """Has the right densities with three and four blocks of unequal sizes."""
    assert_block_model(student, [45, 70, 30], chances(rng, 3), int(rng.integers(2**31)))
    P = chances(rng, 4)
    P[0, 2] = P[2, 0] = 0
    P[3, 3] = 1
    assert_block_model(student, [21, 1, 33, 8], P, int(rng.integers(2**31)))


@check("q6", points=1, hint="Draw from `rng`, and from nothing else.")
def follows_the_generator(student, rng):
    """Gives the same graph for the same generator, and another for another."""
    assert_drawn_from_generator(student, [9, 15, 12], chances(rng, 3), int(rng.integers(2**31)))


@check("q7", points=1, hint="Count from the best epoch so far, and read nothing after the stop.")
def noisy_curves(student, rng):
    """Is right on long noisy curves, with any patience."""
    for epochs, patience in [(30, 1), (45, 3), (60, 4), (50, 7), (40, 60)]:
        trend = 4 + np.abs(np.linspace(-3, 1.5, epochs))
        losses = (64 * (trend + rng.normal(0, 0.25, epochs))).round() / 64
        student.early_stopping.compare(losses, patience)


@check("q7", points=1, hint="A loss that only equals the best does not beat it.")
def plateaus_and_late_rescues(student, rng):
    """Is right on plateaus, and when a better loss comes just in time or just too late."""
    fall, patience = 20.0 - np.arange(rng.integers(8, 14)), int(rng.integers(3, 6))
    for wait, level in [(patience + 2, fall[-1]), (patience - 1, 25), (patience, 25)]:
        losses = np.concatenate([fall, np.full(wait, level), [1], np.full(patience + 2, 30)])
        student.early_stopping.compare(losses, patience)
    student.early_stopping.compare(fall[:1], 2)


def scipy_can_solve(L, k):
    """SciPy's default solver gives up on a few matrices with a repeated eigenvalue."""
    try:
        linalg.eigh(L)
        linalg.eigh(L, subset_by_index=[0, k - 1])
    except linalg.LinAlgError:
        return False
    return True


def judge_embedding(student, rng, sizes, k, **options):
    """On a graph with a clear gap after k eigenvalues, so that the answer is stable."""
    while True:
        A = graphs.disjoint(*(random_graph(rng, size, **options) for size in sizes))
        order = rng.permutation(len(A))
        L = library_laplacian(A[np.ix_(order, order)])
        if np.diff(np.linalg.eigvalsh(L))[k - 1] > 0.05 and scipy_can_solve(L, k):
            break
    assert_embedding(student.spectral_embedding(L, k), right.spectral_embedding(L, k))


@check("q8", points=1, hint="Begin with the eigenvector of the very smallest eigenvalue.")
def embedding_of_connected_graphs(student, rng):
    """Is right on larger graphs, with and without weights."""
    for size, k, weighted in [(11, 2, False), (14, 4, True), (17, 3, True)]:
        judge_embedding(student, rng, [size], k, weighted=weighted)


@check("q8", points=1, hint="For a repeated eigenvalue, `eig` may not give orthogonal vectors.")
def embedding_of_graphs_in_pieces(student, rng):
    """Is right when the eigenvalue 0 is repeated."""
    judge_embedding(student, rng, [5, 7, 4], 3)
    judge_embedding(student, rng, [7, 6], 4, weighted=True)


def settle(points, centres):
    """A run's inertia, its rounds, and how near any point came to a tie between two centres."""
    seen, margin = [], np.inf
    while len(seen) < 2 or (seen[-1] != seen[-2]).any():
        distances = np.linalg.norm(points[:, None] - centres, axis=2)
        margin = min(margin, np.diff(np.sort(distances)[:, :2]).min())
        seen.append(distances.argmin(axis=1))
        members = [points[seen[-1] == c] for c in range(len(centres))]
        centres = [own.mean(0) if len(own) else c for own, c in zip(members, centres, strict=True)]
    return (distances.min(axis=1) ** 2).sum(), len(seen), margin


def judge_clusters(student, rng, n, d, k, runs, *, stray=False):
    """With no near tie. The best run takes several rounds, and is neither first nor last."""
    while True:
        points, starts = rng.normal(size=(n, d)), rng.normal(size=(runs, k, d))
        if stray:
            starts[:, 1] += 50
        inertias, rounds, margins = np.array([settle(points, start) for start in starts]).T
        order = np.argsort(inertias)
        clear = (inertias[order[1:]] > 1.001 * inertias.min()).all()
        if clear and margins.min() > 1e-4 and rounds[order[0]] >= 4:
            break
    starts = starts[np.roll(order, runs // 2)]
    assert_grouping(student.k_means(points, starts), right.k_means(points, starts), k)


@check("q9", points=1, hint="Go on until nothing changes. A centre with no points stays put.")
def single_runs(student, rng):
    """Is right from one start in several dimensions, also when a centre gets no points."""
    judge_clusters(student, rng, 30, 2, 4, 1)
    judge_clusters(student, rng, 25, 5, 3, 1)
    judge_clusters(student, rng, 28, 3, 4, 1, stray=True)
    # In the second round the clusters trade points but keep their sizes.
    points = np.array([[0, 0], [0, 6], [0, 3], [5, 0], [8, 6], [2, 1], [9, 5], [9, 1], [9, 4]])
    points = points + rng.normal(size=2)
    starts = points[None, :3].copy()
    assert_grouping(student.k_means(points, starts), right.k_means(points, starts), 3)


@check("q9", points=1, hint="Compare the runs by their sums of squared distances.")
def best_of_several_runs(student, rng):
    """Keeps the best of several runs."""
    judge_clusters(student, rng, 24, 2, 5, 3)
    judge_clusters(student, rng, 21, 3, 4, 5)
