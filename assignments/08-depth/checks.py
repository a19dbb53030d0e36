import numpy as np

from course import graphs
from course.depth_tools import a_hat, assert_best_edge, dumbbell, two_sides, with_edge
from gnnlab.kit import Question, check

LIBRARIES = ("networkx", "torch_geometric")
QUESTIONS = [
    Question("q1", "Dirichlet energy", ("dirichlet_energy",)),
    Question("q2", "The stationary law", ("stationary_law",), without=LIBRARIES),
    Question("q3", "How fast the energy falls", ("smoothing_rate",)),
    Question("q4", "Residual connections", ("residual_propagation",), without=LIBRARIES),
    Question("q5", "Going back to the input", ("appnp",), without=LIBRARIES),
    Question("q6", "Personalised PageRank", ("pagerank_matrix",), without=LIBRARIES),
    Question("q7", "The influence of one node on another", ("influence",), without=("torch",)),
    Question("q8", "Effective resistance", ("effective_resistance",), without=LIBRARIES),
    Question("q9", "The best new edge", ("best_new_edge",), without=LIBRARIES),
]


def small_operators():
    """Two symmetric propagation matrices, then two directed ones."""
    directed = [(A + np.eye(len(A))) / 4 for A in graphs.directed_ladder()[1:]]
    return [a_hat(graphs.path(3)), a_hat(graphs.kite()), *directed]


@check("q1", points=1)
def energy_on_small_graphs(student, rng):
    """Is right on small graphs, with weights and with isolated nodes."""
    student.dirichlet_energy.compare(graphs.path(2), np.array([[1.0], [3.0]]))
    for A in graphs.ladder()[1:] + graphs.weighted_ladder() + graphs.isolated_ladder()[:2]:
        student.dirichlet_energy.compare(A, graphs.features(len(A), 2))


@check("q2", points=1)
def law_on_small_graphs(student, rng):
    """Is right on small graphs, with weights and with a very weak edge."""
    for A in [*graphs.ladder(), *graphs.weighted_ladder(), dumbbell(2, 3, 1e-20)]:
        student.stationary_law.compare(A)


@check("q3", points=1)
def rate_on_connected_graphs(student, rng):
    """Is right on small connected graphs, one of them bipartite and one only just connected."""
    for A in [*graphs.ladder()[1:], 3 * graphs.path(2), two_sides(3, 3), dumbbell(2, 3, 1e-6)]:
        student.smoothing_rate.compare(a_hat(A))


@check("q3", points=1)
def rate_on_graphs_in_pieces(student, rng):
    """Is right on graphs with several components."""
    for other in [graphs.isolated(), graphs.path(2), graphs.kite()]:
        student.smoothing_rate.compare(a_hat(graphs.disjoint(graphs.path(3), other)))


def compare_propagation(answer):
    for steps in (1, 2, 3, 0):
        for A_hat in small_operators():
            answer.compare(A_hat, graphs.features(len(A_hat), 2), 0.25, steps)
    answer.compare(a_hat(graphs.kite()), graphs.features(4, 3).astype(int), 0.25, 2)


@check("q4", points=1)
def residual_on_small_graphs(student, rng):
    """Is right for up to three steps on small graphs, directed ones among them."""
    compare_propagation(student.residual_propagation)


@check("q5", points=1)
def appnp_on_small_graphs(student, rng):
    """Is right for up to three steps on small graphs, directed ones among them."""
    compare_propagation(student.appnp)


@check("q6", points=1)
def pagerank_on_small_graphs(student, rng):
    """Is right on small graphs, directed ones among them, and for a tiny alpha."""
    for A_hat in small_operators():
        student.pagerank_matrix.compare(A_hat, 0.25)
    student.pagerank_matrix.compare(a_hat(dumbbell(2, 3, 1e-6)), 1e-6)


@check("q7", points=1)
def influence_through_one_layer(student, rng):
    """Is right for one layer with one feature."""
    X, nudge = np.array([[3.0], [1.0], [-4.0]]), np.array([[0.0], [-8.0], [0.0]])
    student.influence.compare(a_hat(graphs.path(3)), X, [np.array([[2.0]])], nudge)


@check("q7", points=1)
def influence_through_more_layers(student, rng):
    """Is right for two layers on small graphs, directed ones among them."""
    weights = [np.array([[1.0, -0.7, 0.4], [0.6, 0.9, -1.1]]), graphs.features(3, 2) / 4 + 0.1]
    for A_hat in small_operators():
        X = graphs.features(len(A_hat), 2) + 0.3
        for sign in (1, -1):
            student.influence.compare(A_hat, sign * X, weights, 3 - X[::-1])


@check("q8", points=1)
def resistance_on_small_graphs(student, rng):
    """Is right on small graphs, with and without weights."""
    for A in graphs.ladder() + graphs.weighted_ladder():
        student.effective_resistance.compare(A)


def judge_edges(student, candidates):
    for A in candidates:
        best = student.best_new_edge.expected(A)[2]
        assert_best_edge(student.best_new_edge(A), A, best)


@check("q9", points=1)
def edge_for_small_graphs(student, rng):
    """Finds a best new edge, and its Fiedler value, in small graphs."""
    ring_with_leaf = with_edge(graphs.path(6), 1, 5)
    judge_edges(
        student, [graphs.path(3), graphs.path(4), graphs.kite(), ring_with_leaf, dumbbell()]
    )


@check("q9", points=1)
def edge_for_awkward_graphs(student, rng):
    """Copes with graphs in pieces, and with weak edges, which are not new."""
    judge_edges(
        student,
        [
            graphs.disjoint(graphs.path(3), graphs.isolated()),
            with_edge(graphs.path(4), 0, 3, 1e-12),
            with_edge(graphs.path(5), 0, 4, 0.125),
            graphs.isolated(4),
        ],
    )
