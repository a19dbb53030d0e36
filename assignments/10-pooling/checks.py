import numpy as np

from course import graphs
from course.graphs import features
from course.pooling_checks import POOLS, assert_is_batch
from gnnlab.kit import Question, check

LIBRARIES = ("scipy.sparse.csgraph", "networkx", "torch_geometric")
QUESTIONS = [
    Question("q1", "Many graphs as one", ("batch_graphs",), without=LIBRARIES),
    Question("q2", "Sum, mean and max readouts", ("readout",), without=LIBRARIES),
    Question("q3", "Readouts of a padded batch", ("padded_readout",), without=LIBRARIES),
    Question("q4", "The classifier's shapes", ("classifier_shapes",)),
    Question("q5", "The forward pass", ("classify_graphs",), needs=("q2",), without=LIBRARIES),
    Question("q6", "A baseline that only counts", ("count_features",), without=LIBRARIES),
    Question("q7", "Soft assignments", ("soft_assignment",), without=LIBRARIES),
    Question("q8", "The graph of clusters", ("diffpool",), without=LIBRARIES),
    Question("q9", "The two losses", ("link_loss", "entropy_loss"), without=LIBRARIES),
]

EDGE = np.array([[0, 1], [1, 0]])
ARROW = np.array([[1], [0]])
PATH = np.array([[0, 1, 1, 2], [1, 0, 2, 1]])
NO_EDGES = np.zeros((2, 0), dtype=int)

HARD = np.array([[1.0, 0], [1, 0], [0, 1]])
SOFT = np.array([[0.75, 0.25], [0.5, 0.5], [0.25, 0.75]])
KITE_SOFT = np.array([[0.5, 0.25, 0.25], [0.1, 0.8, 0.1], [0.6, 0.2, 0.2], [0.2, 0.1, 0.7]])


def halved(A):
    """A propagation matrix whose entries are easy to multiply by."""
    return (A + np.eye(len(A))) / 2


@check("q1", points=1)
def small_batches(student, rng):
    """Joins two graphs and three, some with isolated nodes or no edges, and gives integers."""
    for sizes, edges in [
        ((2, 3), [EDGE, PATH]),
        ((2, 3, 2), [EDGE, PATH, ARROW]),
        ((3, 2), [ARROW, EDGE]),
        ((4, 3, 3), [EDGE, PATH, ARROW]),
        ((2, 1, 3), [EDGE, NO_EDGES, PATH]),
    ]:
        assert_is_batch(student, [features(n, 2) for n in sizes], edges)


@check("q2", points=1)
def small_readouts(student, rng):
    """Pools small batches in all three ways, with negative features and an empty graph."""
    for H, batch, num_graphs in [
        ([[1.0, 4], [3, 2], [5, 7]], [0, 0, 1], 2),
        ([[-1.0, -4], [3, -2], [-6, -3], [2, -8]], [1, 0, 1, 1], 2),
        ([[1, 4], [2, 1], [5, 7], [2, 2]], [0, 0, 2, 2], 4),
    ]:
        for pool in POOLS:
            student.readout.compare(np.array(H), np.array(batch), num_graphs, pool)


@check("q3", points=1)
def small_padded_batches(student, rng):
    """Ignores the padding, whatever it holds and wherever it is."""
    for H, mask in [
        ([[[1], [3], [9]], [[5], [8], [7]]], [[1, 1, 0], [1, 0, 0]]),
        ([[[-1], [-4], [6]], [[-5], [-2], [-8]]], [[1, 1, 0], [1, 1, 1]]),
        (features(2, 4, 3), [[0, 1, 0, 1], [1, 0, 1, 1]]),
        ([[[2], [1e12], [5]]], [[1, 0, 1]]),
    ]:
        for pool in POOLS:
            student.padded_readout.compare(np.array(H, float), np.array(mask, bool), pool)


@check("q4", points=1)
def shapes_of_small_classifiers(student, rng):
    """Is right for heads with one hidden layer, with two and with none."""
    for sizes in [(3, [4], [5], 2), (7, [16, 8], [12, 6], 3), (5, [4, 9], [], 2)]:
        student.classifier_shapes.compare(*sizes)


@check("q5", points=1)
def logits_of_small_batches(student, rng):
    """Is right with each readout, for one GCN layer and two, and heads of one layer and two."""
    output = (features(3, 2), np.array([1.0, -20]))
    hidden = (features(3, 3) - 1, np.array([2.0, -1, 3]))
    for parts, gcn_weights, head in [
        ([graphs.path(2), graphs.path(3)], [features(2, 3)], [output]),
        ([graphs.path(3), graphs.kite()], [features(2, 3)], [hidden, output]),
        (graphs.directed_ladder(), [features(2, 4), features(4, 3) / 4], [hidden, output]),
    ]:
        A_hat = halved(graphs.disjoint(*parts))
        batch = np.array([g for g, part in enumerate(parts) for _ in part])
        for pool in POOLS:
            X = features(len(batch), 2)
            student.classify_graphs.compare(A_hat, X, batch, gcn_weights, head, pool)


@check("q6", points=1)
def counts_of_small_batches(student, rng):
    """Counts nodes and edges, also of graphs that have isolated nodes or no edges."""
    for edge_index, batch in [
        (PATH, [0, 0, 0]),
        (np.hstack([EDGE, PATH + 2]), [0, 0, 1, 1, 1]),
        (np.hstack([PATH, EDGE + 4]), [0, 0, 0, 0, 1, 1]),
        (np.hstack([EDGE, PATH + 2]), [0, 0, 1, 1, 1, 2]),
    ]:
        student.count_features.compare(edge_index, np.array(batch))


@check("q7", points=1)
def assignments_on_small_graphs(student, rng):
    """Is right on small graphs, directed or not, and with very large logits."""
    for A in [graphs.path(3), graphs.kite(), graphs.directed_ladder()[1]]:
        student.soft_assignment.compare(halved(A), features(len(A), 3), features(3, 2) / 8)
    H = np.array([[1000.0], [3000], [-9000]])
    student.soft_assignment.compare(halved(graphs.path(3)), H, np.array([[1.0, 2]]))


@check("q8", points=1)
def clusters_of_small_graphs(student, rng):
    """Is right for hard and soft assignments, on undirected and directed graphs."""
    for A, S in [
        (graphs.path(3), HARD),
        (graphs.kite(), KITE_SOFT),
        (graphs.directed_ladder()[1], SOFT),
    ]:
        student.diffpool.compare(A, halved(A), features(len(A), 2), features(2, 3), S)


@check("q9", points=1)
def losses_of_small_assignments(student, rng):
    """Both losses are right for soft and hard assignments."""
    for A, S in [(graphs.path(3), SOFT), (graphs.kite(), KITE_SOFT), (graphs.path(3), HARD)]:
        student.link_loss.compare(A, S)
        student.entropy_loss.compare(S)
