import numpy as np

from course import graphs
from course.graphs import random_graph
from course.pooling_checks import POOLS, assert_is_batch
from course.pooling_lab import averaging, bonds
from gnnlab.kit import check


def edges_of(rng, n, **options):
    return rng.permutation(bonds(random_graph(rng, n, **options)), axis=1)


def shuffled_batch(rng, sizes):
    return rng.permutation(np.repeat(np.arange(len(sizes)), sizes))


def union(rng, sizes, **options):
    """Random graphs as one adjacency matrix and its batch vector, with the nodes shuffled."""
    A = graphs.disjoint(*(random_graph(rng, n, **options) for n in sizes))
    order = rng.permutation(len(A))
    return A[np.ix_(order, order)], np.repeat(np.arange(len(sizes)), sizes)[order]


@check("q1", points=2, hint="A graph's nodes are shifted by the sizes of all the graphs before it.")
def larger_batches(student, rng):
    """Joins many directed and undirected graphs, and gives integers."""
    for sizes, directed in [((7, 4, 9, 5, 6), False), ((5, 8, 4, 11), True)]:
        edges = [edges_of(rng, n, directed=directed) for n in sizes]
        assert_is_batch(student, [rng.normal(size=(n, 3)) for n in sizes], edges)


@check("q1", points=1, hint="Only a graph's features say how many nodes it has.")
def awkward_batches(student, rng):
    """Copes with isolated nodes, graphs without edges, and a batch of one graph."""
    for sizes in [((7, 4), (1, 1), (6, 5), (3, 1), (5, 5)), ((8, 6),)]:
        features = [rng.integers(-9, 9, (n, 4)) for n, _ in sizes]
        assert_is_batch(student, features, [edges_of(rng, joined) for _, joined in sizes])


@check("q2", points=2, hint="`batch` may come in any order, and features may be negative.")
def larger_readouts(student, rng):
    """Pools shuffled batches in all three ways."""
    batch = shuffled_batch(rng, (6, 1, 9, 3, 4))
    H = rng.normal(size=(len(batch), 7))
    H[:, 2] = -rng.uniform(2, 9, len(batch))
    for pool in POOLS:
        student.readout.compare(H, batch, 5, pool)


@check("q2", points=1, hint="An empty graph gives a row of 0. The mean of integers is a fraction.")
def awkward_readouts(student, rng):
    """Copes with empty graphs anywhere in the batch, and with integer features."""
    batch = shuffled_batch(rng, (0, 7, 2, 0, 5))
    H = rng.integers(-20, 12, (len(batch), 4))
    for pool in POOLS:
        student.readout.compare(H, batch, 6, pool)


def padded(rng, sizes, slots):
    return rng.permuted(np.arange(slots) < np.array(sizes)[:, None], axis=1)


@check("q3", points=1, hint="Padding may hold anything, and is not counted in the mean.")
def padded_sums_and_means(student, rng):
    """Sums and means are right on larger batches, of floats and of integers."""
    mask = padded(rng, (3, 9, 1, 7), 9)
    for H in [rng.normal(size=(4, 9, 5)), rng.integers(-20, 20, (4, 9, 6))]:
        for pool in ("sum", "mean"):
            student.padded_readout.compare(H, mask, pool)


@check("q3", points=1, hint="Padding, however large, must lose even to negative values.")
def padded_maxima(student, rng):
    """Maxima are right on larger batches, also where every real value is negative."""
    mask = padded(rng, (2, 8, 1, 5, 6), 8)
    for H in [rng.normal(size=(5, 8, 3)), rng.integers(-40, -3, (5, 8, 4))]:
        for padding in (50, 10**12):
            student.padded_readout.compare(np.where(mask[:, :, None], H, padding), mask, "max")


@check("q4", points=1, hint="The head has one matrix more than `classifier_dims` has entries.")
def shapes_of_deeper_classifiers(student, rng):
    """Is right for any number of layers of each kind."""
    for layers, hidden in [(3, 2), (1, 4), (4, 0)]:
        first, last, *widths = (rng.permutation(90)[: layers + hidden + 2] + 2).tolist()
        for hidden_dims in (widths[:layers], widths[:layers][::-1]):
            student.classifier_shapes.compare(first, hidden_dims, widths[layers:], last)


def judge_classifier(student, rng, A, batch, X, hidden_dims, head_dims):
    def matrices(widths):
        shapes = [widths[k : k + 2] for k in range(len(widths) - 1)]
        return [rng.normal(size=shape) / np.sqrt(shape[0]) for shape in shapes]

    gcn_weights = matrices([X.shape[1], *hidden_dims])
    head = [(W, rng.normal(size=W.shape[1])) for W in matrices([hidden_dims[-1], *head_dims])]
    head[-1][1][0] -= 4  # so that some logits are negative
    for pool in POOLS:
        student.classify_graphs.compare(averaging(A), X, batch, gcn_weights, head, pool)


@check("q5", points=2, hint="Every layer but the head's last ends in a ReLU.")
def logits_of_deeper_classifiers(student, rng):
    """Is right with each readout for deeper networks, on a shuffled batch of directed graphs."""
    A, batch = union(rng, (7, 4, 9, 5), directed=True)
    judge_classifier(student, rng, A, batch, rng.normal(size=(25, 6)), [12, 9, 14], [16, 11, 3])


@check("q5", points=1, hint="A head of one layer has no ReLU.")
def logits_of_shallow_classifiers(student, rng):
    """Is right with a head of one layer, integer features, and a batch of one graph."""
    for sizes in [(6, 1, 8), (9,)]:
        A, batch = union(rng, sizes)
        judge_classifier(student, rng, A, batch, rng.integers(-4, 5, (len(A), 4)), [7], [5])


@check("q6", points=1, hint="An edge belongs to the graph of its ends, and is listed twice.")
def counts_of_larger_batches(student, rng):
    """Is right on shuffled batches with isolated nodes, and on graphs without edges."""
    for sizes, lone in [((9, 5, 12, 7), 0), ((8, 3, 11, 6, 3), 2), ((1, 1, 1), 0)]:
        A, batch = union(rng, sizes, lone_nodes=lone)
        student.count_features.compare(rng.permutation(bonds(A), axis=1), batch)


@check("q7", points=1, hint="Propagate first. Then each node's shares add up to 1.")
def assignments_on_larger_graphs(student, rng):
    """Is right on larger graphs, directed or not."""
    for n, k, directed in [(9, 3, False), (13, 4, True)]:
        A_hat = averaging(random_graph(rng, n, directed=directed, lone_nodes=1))
        student.soft_assignment.compare(A_hat, rng.normal(size=(n, 5)), rng.normal(size=(5, k)))


@check("q7", points=1, hint="Shift each row of logits by its own maximum.")
def assignments_with_huge_logits(student, rng):
    """Is right when the logits are huge, and the rows far apart."""
    # Whole numbers keep the logits exact in float32. The first feature shifts a whole row.
    for n in (8, 11):
        A_hat = random_graph(rng, n, directed=True, lone_nodes=1) + np.eye(n)
        H, W = rng.integers(-2, 3, (n, 4)), rng.integers(-1, 2, (4, 3)).astype(float)
        H[:, 0], W[0] = 1000 * (rng.permutation(n) - n // 2), 2
        W[1] = rng.permutation([-1, 0, 1])
        student.soft_assignment.compare(A_hat, H, W)


def judge_diffpool(student, rng, A, H, S):
    student.diffpool.compare(A, averaging(A), H, rng.normal(size=(H.shape[1], 6)), S)


@check("q8", points=1, hint="A_hat makes the features. It is A that is pooled.")
def clusters_of_larger_graphs(student, rng):
    """Is right for soft assignments on larger graphs, with and without weights."""
    for n, k, weighted in [(10, 3, False), (13, 4, True)]:
        A, S = random_graph(rng, n, weighted=weighted), rng.dirichlet(np.ones(k), n)
        judge_diffpool(student, rng, A, rng.normal(size=(n, 5)), S)


@check("q8", points=1, hint="Use the formulas as they stand: nothing is rescaled or removed.")
def clusters_of_awkward_graphs(student, rng):
    """Copes with directed edges, loops, isolated nodes, integers and an empty cluster."""
    A = random_graph(rng, 11, directed=True, lone_nodes=2).astype(int) + np.diag(np.arange(11) % 2)
    for S in [rng.dirichlet(np.ones(3), 11), np.eye(4)[shuffled_batch(rng, (5, 0, 2, 4))]]:
        judge_diffpool(student, rng, A, rng.integers(-5, 6, (11, 5)), S)


@check("q9", points=1, hint="Every entry counts. The norm is neither squared nor averaged.")
def link_losses(student, rng):
    """The link loss is right on larger graphs of every kind."""
    student.link_loss.compare(random_graph(rng, 9, lone_nodes=1), rng.dirichlet(np.ones(3), 9))
    A = random_graph(rng, 12, directed=True, weighted=True) + np.diag(rng.random(12))
    student.link_loss.compare(A, rng.dirichlet(np.ones(5), 12))
    S = np.eye(3, dtype=int)[shuffled_batch(rng, (4, 1, 5))]
    student.link_loss.compare(random_graph(rng, 10).astype(int), S)


@check("q9", points=1, hint="Sum over clusters, average over nodes, and count 0 * ln 0 as 0.")
def entropy_losses(student, rng):
    """The entropy loss is right for soft, hard and mixed assignments."""
    soft, hard = rng.dirichlet(np.ones(4), 9), np.eye(4, dtype=int)[rng.integers(4, size=6)]
    for S in [soft, np.vstack([soft[:5], hard]), hard]:
        student.entropy_loss.compare(S)
