import numpy as np

from course import graphs
from course.depth_tools import a_hat, assert_best_edge, dumbbell, two_sides, with_edge
from course.graphs import random_graph
from gnnlab.kit import check
from reference import depth as right


def shuffled(rng, A):
    order = rng.permutation(len(A))
    return A[np.ix_(order, order)]


def directed_operator(rng, size):
    looped = random_graph(rng, size, directed=True, weighted=True, lone_nodes=1) + np.eye(size)
    return looped / looped.sum(axis=0)


def barely_joined(rng, bridge):
    halves = graphs.disjoint(random_graph(rng, 3), 2 * random_graph(rng, 8, weighted=True))
    return shuffled(rng, with_edge(halves, 0, 3, bridge))


@check("q1", points=1)
def energy_unweighted(student, rng):
    """Is right on larger unweighted graphs, of floats and of integers."""
    student.dirichlet_energy.compare(random_graph(rng, 9), rng.normal(size=(9, 4)))
    student.dirichlet_energy.compare(
        random_graph(rng, 12).astype(int), rng.integers(-5, 6, (12, 3))
    )


@check("q1", points=1, hint="Weights enter twice: in the degrees, and in each edge's term.")
def energy_weighted(student, rng):
    """Is right on weighted graphs with isolated nodes, and on a graph with no edges."""
    for size, width in [(7, 1), (14, 5)]:
        A = random_graph(rng, size, weighted=True, lone_nodes=2)
        student.dirichlet_energy.compare(A, rng.normal(size=(size, width)))
    student.dirichlet_energy.compare(graphs.isolated(3), rng.normal(size=(3, 2)))


@check("q2", points=1)
def law_on_larger_graphs(student, rng):
    """Is right on larger graphs, of integers and with weights."""
    student.stationary_law.compare(random_graph(rng, 9).astype(int))
    student.stationary_law.compare(random_graph(rng, 14, weighted=True))


@check("q2", points=1, hint="A walker may take for ever to cross a weak edge. Use the formula.")
def law_with_weak_edges(student, rng):
    """Is right when an edge is as weak as 1e-20."""
    for bridge in (1e-6, 1e-20):
        student.stationary_law.compare(barely_joined(rng, bridge))


@check("q3", points=1, hint="A negative eigenvalue may have the largest square.")
def rate_connected(student, rng):
    """Is right on larger connected graphs, bipartite ones among them."""
    heavy = rng.uniform(2, 4) * shuffled(rng, two_sides(4, 5))
    for A in [random_graph(rng, 10), random_graph(rng, 13, weighted=True), heavy]:
        student.smoothing_rate.compare(a_hat(A))


@check("q3", points=1, hint="Each component has an eigenvalue 1. Use the docstring's threshold.")
def rate_near_one(student, rng):
    """Leaves out every eigenvalue that is 1, and none that is only near it."""
    pieces = graphs.disjoint(random_graph(rng, 6, lone_nodes=1), random_graph(rng, 7))
    student.smoothing_rate.compare(a_hat(shuffled(rng, pieces)))
    # Its second eigenvalue is 1 - 1.01e-7.
    student.smoothing_rate.compare(a_hat(shuffled(rng, dumbbell(3, 4, 5.82e-7))))


def compare_on_larger_graphs(answer, rng):
    A_hat = a_hat(random_graph(rng, 9, weighted=True, lone_nodes=1))
    answer.compare(A_hat, rng.normal(size=(9, 4)), rng.uniform(0.1, 0.4), 5)
    answer.compare(directed_operator(rng, 11), rng.normal(size=(11, 3)), rng.uniform(0.6, 0.8), 2)
    answer.compare(directed_operator(rng, 7), rng.integers(-5, 6, (7, 2)), 0.1, 30)


def compare_at_the_ends(answer, rng):
    A_hat, X = directed_operator(rng, 8), rng.normal(size=(8, 3))
    for share, steps in [(0.0, 4), (1.0, 4), (0.3, 0)]:
        answer.compare(A_hat, X, share, steps)


@check("q4", points=1)
def residual_on_larger_graphs(student, rng):
    """Is right on larger graphs, directed ones among them, and on integer features."""
    compare_on_larger_graphs(student.residual_propagation, rng)


@check("q4", points=1, hint="With no steps, or with keep = 1, the result is X.")
def residual_at_the_ends(student, rng):
    """Is right for keep = 0, for keep = 1 and for no steps."""
    compare_at_the_ends(student.residual_propagation, rng)


@check("q5", points=1)
def appnp_on_larger_graphs(student, rng):
    """Is right on larger graphs, directed ones among them, and on integer features."""
    compare_on_larger_graphs(student.appnp, rng)


@check("q5", points=1, hint="With no steps, or with alpha = 1, the result is X.")
def appnp_at_the_ends(student, rng):
    """Is right for alpha = 0, for alpha = 1 and for no steps."""
    compare_at_the_ends(student.appnp, rng)


@check("q6", points=1)
def pagerank_on_larger_graphs(student, rng):
    """Is right on larger graphs, directed ones among them."""
    A_hat = a_hat(random_graph(rng, 9, weighted=True, lone_nodes=1))
    student.pagerank_matrix.compare(A_hat, rng.uniform(0.1, 0.3))
    student.pagerank_matrix.compare(directed_operator(rng, 12), rng.uniform(0.6, 0.8))


@check("q6", points=1, hint="Solve the equation. For a small alpha, iterating takes too long.")
def pagerank_at_the_ends(student, rng):
    """Is right for alpha = 1e-6 and for alpha = 1."""
    student.pagerank_matrix.compare(a_hat(barely_joined(rng, 1e-5)), 1e-6)
    student.pagerank_matrix.compare(directed_operator(rng, 7) / 2, 1.0)


def compare_influence(student, rng, A_hat, widths):
    """On a draw that is clear of ReLU's kink, so that finite differences are right too."""
    while True:
        X, nudge = rng.normal(size=(2, len(A_hat), widths[0]))
        weights = [rng.normal(size=widths[k : k + 2]) for k in range(len(widths) - 1)]
        H, clear = X, True
        for W in weights:
            Z = A_hat @ H @ W
            clear &= bool((np.abs(Z[Z != 0]) > 2e-3).all() and 0.2 < (Z > 0).mean() < 0.8)
            H = np.maximum(Z, 0)
        if clear:
            return student.influence.compare(A_hat, X, weights, nudge)


@check("q7", points=1)
def influence_undirected(student, rng):
    """Is right for one layer and for three on larger graphs."""
    compare_influence(student, rng, a_hat(random_graph(rng, 8)), (3, 5))
    compare_influence(student, rng, a_hat(random_graph(rng, 9, weighted=True)), (4, 6, 5, 2))


@check("q7", points=2, hint="The change travels the same way as the features do.")
def influence_directed(student, rng):
    """Is right for up to four layers on directed graphs."""
    compare_influence(student, rng, directed_operator(rng, 10), (2, 4, 3))
    compare_influence(student, rng, directed_operator(rng, 7), (3, 5, 4, 6, 2))


def safe_for_pinv(draw):
    """A graph whose zero eigenvalue rounds to well below the cut-off of `np.linalg.pinv`."""
    while True:
        A = np.ceil(8 * draw()) / 8  # so that degrees are exact in any order of summation
        L = np.diag(A.sum(axis=1)) - A
        spectra = [np.linalg.svd(L)[1], np.abs(np.linalg.eigh(L)[0])]
        if all(values.min() < 2e-16 * values.max() for values in spectra):
            return A


@check("q8", points=1)
def resistance_unweighted(student, rng):
    """Is right on larger unweighted graphs, of floats and of integers."""
    student.effective_resistance.compare(safe_for_pinv(lambda: random_graph(rng, 9)))
    student.effective_resistance.compare(safe_for_pinv(lambda: random_graph(rng, 13)).astype(int))


@check("q8", points=1, hint="A heavier edge conducts better: its resistance is 1 / weight.")
def resistance_weighted(student, rng):
    """Is right on weighted graphs."""
    student.effective_resistance.compare(safe_for_pinv(lambda: random_graph(rng, 7, weighted=True)))
    student.effective_resistance.compare(safe_for_pinv(lambda: barely_joined(rng, 0.125)))


def judge_edge(student, A):
    assert_best_edge(student.best_new_edge(A), A, right.best_new_edge(A)[2])


@check("q9", points=1, hint="Rules of thumb miss the best edge. Try each on a fresh copy.")
def edge_for_irregular_graphs(student, rng):
    """Finds a best new edge in irregular graphs, of integers and with weights."""
    judge_edge(student, random_graph(rng, 8).astype(int))
    judge_edge(student, random_graph(rng, 12, weighted=True))
    judge_edge(student, shuffled(rng, with_edge(graphs.path(6), 1, 5)))


@check("q9", points=1, hint="Any edge of a tie will do, but it must be new, and nearly is no tie.")
def edge_with_ties(student, rng):
    """Copes with ties, near ties, graphs in pieces and an edge of weight 1e-12."""
    judge_edge(student, shuffled(rng, dumbbell(4, 6)))
    judge_edge(student, shuffled(rng, with_edge(dumbbell(3, 3), 0, 2, 0.99)))
    judge_edge(student, random_graph(rng, 7, lone_nodes=1))
    judge_edge(student, random_graph(rng, 6, lone_nodes=2))
    judge_edge(student, graphs.isolated(5))  # an exact tie, which a loop would join
    judge_edge(student, shuffled(rng, with_edge(graphs.path(6), 0, 5, 1e-12)))
