import numpy as np

from course import graphs
from course.attention_judging import assert_ranks_itself_first, fault_in_comparison
from gnnlab.kit import Question, check

LAYERS = ("torch", "torch_geometric")
PATHS = ("scipy.sparse.csgraph", "networkx", "torch_geometric")
QUESTIONS = [
    Question("q1", "Segment softmax", ("segment_softmax",), without=LAYERS),
    Question("q2", "GAT's scores", ("gat_scores",), without=LAYERS),
    Question("q3", "GAT with several heads", ("gat_layer",), needs=("q1", "q2"), without=LAYERS),
    Question("q4", "GATv2", ("gatv2_scores", "gatv2_layer"), needs=("q1",), without=LAYERS),
    Question("q5", "A witness of dynamic attention", ("dynamic_witness",), needs=("q4",)),
    Question(
        "q6", "Attention over all pairs", ("global_attention",), needs=("q1",), without=LAYERS
    ),
    Question("q7", "A GPS layer", ("layer_norm", "gps_layer"), needs=("q6",), without=LAYERS),
    Question("q8", "Graphormer's distance bias", ("distance_bias",), without=PATHS),
    Question("q9", "Seven layers compared", ("comparison",)),
]

ONE_EDGE = np.array([[0], [1]])
FORK = np.array([[0, 1, 0], [2, 2, 1]])
KITE = np.array([[0, 1, 0, 2, 1, 2, 1, 3], [1, 0, 2, 0, 2, 1, 3, 1]])
# Each with its number of nodes. The last has a node with no edges.
EDGE_LISTS = [(ONE_EDGE, 2), (FORK, 3), (KITE, 4), (KITE[:, 1:], 5)]


def weights(*shape):
    """Small enough that no softmax puts all its weight on one node."""
    return graphs.features(*shape) / 8


@check("q1", points=1)
def softmax_on_small_graphs(student, rng):
    """Is right on small graphs, directed and undirected."""
    student.segment_softmax.compare(np.array([0.0, 1.0]), FORK[:, :2], 3)
    for edge_index, n in EDGE_LISTS[1:]:
        student.segment_softmax.compare(graphs.features(edge_index.shape[1]) / 2, edge_index, n)


@check("q1", points=1)
def softmax_of_extreme_scores(student, rng):
    """Copes with scores that are very large, very negative, or far apart."""
    for scores in [
        [1000, 1001],
        [-1000, -1001],
        [1000, 1001, 0],
        [0, 1, -1000],
        [-900, -901, -902],
    ]:
        student.segment_softmax.compare(np.array(scores, float), FORK[:, : len(scores)], 3)


@check("q2", points=1)
def gat_scores_on_small_graphs(student, rng):
    """Is right on small graphs, with scores of both signs."""
    H, one = np.array([[-4.0], [1.0]]), np.ones(1)
    student.gat_scores.compare(H, ONE_EDGE, np.eye(1), 2 * one, one)
    for edge_index, n in EDGE_LISTS[1:]:
        student.gat_scores.compare(graphs.features(n, 2), edge_index, weights(2, 3), *weights(2, 3))


@check("q3", points=1)
def gat_with_one_head(student, rng):
    """Is right with one head, on small graphs."""
    for edge_index, n in EDGE_LISTS:
        H = graphs.features(n, 3)
        student.gat_layer.compare(H, edge_index, weights(1, 3, 2), *weights(2, 1, 2), True)


@check("q3", points=1)
def gat_with_several_heads(student, rng):
    """Joins several heads side by side, or averages them."""
    for edge_index, n in EDGE_LISTS[:3]:
        for concat in (True, False):
            H = graphs.features(n, 2)
            student.gat_layer.compare(H, edge_index, weights(2, 2, 3), *weights(2, 2, 3), concat)


@check("q4", points=1)
def gatv2_scores_on_small_graphs(student, rng):
    """Scores the edges of small graphs."""
    for edge_index, n in EDGE_LISTS:
        H, a = graphs.features(n, 2), np.array([1.0, -0.5, 0.25])
        student.gatv2_scores.compare(H, edge_index, *weights(2, 2, 3), a)


@check("q4", points=1)
def gatv2_layer_on_small_graphs(student, rng):
    """The layer is right on small graphs."""
    for edge_index, n in EDGE_LISTS:
        H, a = graphs.features(n, 2), np.array([1.0, -0.5, 0.25])
        student.gatv2_layer.compare(H, edge_index, *weights(2, 2, 3), a)


@check("q5", points=1)
def witness_for_few_nodes(student, rng):
    """By your own `gatv2_scores`, each of a few nodes ranks itself first."""
    for rows in [
        [[0], [1]],
        [[2], [-1], [3]],
        [[0, 1], [1, 0]],
        [[0, 0], [0, 1], [1, 0], [1, 1]],
        [[4, -2], [4, 3], [-1, 2], [0, 2], [3, -1]],
    ]:
        H = np.array(rows, float)
        assert_ranks_itself_first(student.dynamic_witness(H), H, student.gatv2_scores)


def attend(student, batch, bias):
    H = graphs.features(len(batch), 3) / 2
    student.global_attention.compare(H, np.array(batch), *weights(2, 3, 4), weights(3, 2), bias)


@check("q6", points=1)
def attention_in_one_graph(student, rng):
    """Is right on one graph, with and without a bias."""
    for n in (2, 3, 5):
        attend(student, [0] * n, np.zeros((n, n)))
        attend(student, [0] * n, graphs.features(n, n) / 2)


@check("q6", points=1)
def attention_in_a_batch(student, rng):
    """Keeps the graphs of a batch apart, and copes with extreme scores."""
    for batch in [[0, 1], [0, 0, 1], [1, 0, 1, 0, 0]]:
        attend(student, batch, np.zeros((len(batch),) * 2))
    attend(student, [0, 0, 1], np.array([[1e3, 1e3, 0], [-1e3, -1e3, 0], [0, 0, 0]]))


@check("q7", points=1)
def norm_of_small_matrices(student, rng):
    """`layer_norm` is right on ordinary, tiny and constant rows."""
    for H in [[[1.0, 3.0]], graphs.features(2, 3), graphs.features(2, 4) / 1024, [[2.0, 2.0]]]:
        student.layer_norm.compare(np.array(H))


@check("q7", points=1)
def gps_on_small_graphs(student, rng):
    """The layer is right on small graphs, alone and in a batch."""
    W_local, W_V = weights(2, 4, 4)
    matrices = W_local, *weights(2, 4, 2), W_V, weights(4, 5), weights(5, 4)
    edge, fork = graphs.directed_ladder()[:2]
    for A, batch in [
        (edge, [0, 0]),
        (graphs.kite(), [0] * 4),
        (graphs.disjoint(edge, graphs.isolated()), [0, 0, 1]),
        (graphs.disjoint(fork, graphs.path(2)), [0, 0, 0, 1, 1]),
    ]:
        student.gps_layer.compare(graphs.features(len(A), 4) / 2, A, np.array(batch), *matrices)


@check("q8", points=1)
def bias_of_small_graphs(student, rng):
    """Is right on small connected graphs."""
    for A in graphs.ladder():
        student.distance_bias.compare(A, np.array([0.5, 1.5, 2.5, 3.5, 4.5, 5.5]), -9.0)


@check("q8", points=1)
def bias_of_distant_nodes(student, rng):
    """Tells nodes that are far apart from nodes that no path joins."""
    edge = graphs.path(2)
    for A in [graphs.isolated(2), graphs.disjoint(edge, edge), graphs.path(4), graphs.path(6)]:
        student.distance_bias.compare(A, np.array([0.5, 1.5, 2.5]), -9.0)


@check("q9", points=1)
def table_is_filled_in(student, rng):
    """The table has seven rows of four allowed words. This does not say that they are right."""
    fault = student.drive(fault_in_comparison)
    assert isinstance(fault, str) and not fault, fault
