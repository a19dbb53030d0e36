import numpy as np

from course import graphs
from course.by_hand import assert_by_hand
from course.shrinking import is_connected, shrinking
from course.spectra import assert_smoothest
from gnnlab.kit import Question, as_array, check

LIBRARIES = ("scipy.sparse.csgraph", "networkx", "torch_geometric")
QUESTIONS = [
    Question("q1", "Degrees and the Laplacian, by hand", ("D_hand", "L_hand")),
    Question("q2", "The normalised Laplacian, by hand", ("L_sym_hand",)),
    Question("q3", "From an edge list to a matrix", ("adjacency_from_edges",), without=LIBRARIES),
    Question("q4", "The Laplacian", ("laplacian",), without=LIBRARIES),
    Question("q5", "The normalised Laplacian", ("normalized_laplacian",), without=LIBRARIES),
    Question("q6", "The quadratic form", ("quadratic_form",)),
    Question("q7", "Counting components", ("count_components",), without=LIBRARIES),
    Question("q8", "The smoothest signal", ("smoothest_signal",), without=LIBRARIES),
]


def has_the_kites_pattern(M, name):
    signs = np.sign((M * (1 - np.eye(4))).round(3))
    for (i, j), joined in np.ndenumerate(graphs.kite()):
        assert signs[i, j] == -joined, f"`{name}[{i}][{j}]` is {M[i, j]:.3g}. It should be " + (
            "negative, as those nodes are joined." if joined else "0: they are not joined."
        )
    assert np.allclose(M, M.T, atol=2e-3), f"`{name}` should be symmetric, as the graph is."


@check("q1", points=1)
def hand_laplacian_is_plausible(student, rng):
    """D and L have the pattern of the graph, and the sums that they must."""
    D, L = student.D_hand.read(), student.L_hand.read()
    assert_by_hand(student, "D_hand", "L_hand")
    D, L = as_array(D, (4, 4), "`D_hand`"), as_array(L, (4, 4), "`L_hand`")
    assert not (D * (1 - np.eye(4))).any(), "`D_hand` should be 0 off its diagonal."
    assert np.isclose(D.sum(), 8), "Each of the four edges adds 1 to the degree of both its ends."
    has_the_kites_pattern(L, "L_hand")
    assert np.allclose(L.sum(axis=1), 0), "Each row of `L_hand` should add up to 0."


@check("q2", points=1)
def hand_normalized_is_plausible(student, rng):
    """L_sym has the graph's pattern, ones on its diagonal, and 0 as its smallest eigenvalue."""
    L_sym = student.L_sym_hand.read()
    assert_by_hand(student, "L_sym_hand")
    L_sym = as_array(L_sym, (4, 4), "`L_sym_hand`")
    has_the_kites_pattern(L_sym, "L_sym_hand")
    assert np.allclose(np.diag(L_sym), 1), "The diagonal of `L_sym_hand` should be all ones."
    smallest = np.linalg.eigvalsh(L_sym.astype(float))[0]
    assert abs(smallest) < 0.003, (
        f"The smallest eigenvalue of `L_sym_hand` is {smallest:.3f}, not 0, so an entry is off. "
        "Check each against the formula. If they all follow it, give more decimals."
    )


@check("q3", points=1)
def small_edge_lists(student, rng):
    """Builds the matrices of an edge, a path and the kite."""
    for edges in [[[0, 1]], [[0, 1], [2, 1]], [[0, 1], [0, 2], [1, 2], [3, 1]]]:
        student.adjacency_from_edges.compare(np.array(edges), int(np.max(edges)) + 1)


@check("q3", points=1)
def untidy_edge_lists(student, rng):
    """Copes with an edge listed twice, and with a node that has no edges."""
    for edges, n in [([[0, 1], [0, 1]], 2), ([[0, 1], [1, 0]], 2), ([[0, 1]], 3), ([[2, 0]], 3)]:
        student.adjacency_from_edges.compare(np.array(edges), n)


@check("q4", points=1)
def laplacian_of_small_graphs(student, rng):
    """Is right on small graphs, with and without weights."""
    for A in graphs.ladder() + graphs.weighted_ladder():
        student.laplacian.compare(A)


@check("q5", points=1)
def normalized_on_small_graphs(student, rng):
    """Is right on small graphs, with and without weights."""
    for A in graphs.ladder() + graphs.weighted_ladder():
        student.normalized_laplacian.compare(A)


@check("q5", points=1)
def normalized_on_awkward_graphs(student, rng):
    """Copes with isolated nodes, a matrix of integers and tiny weights."""
    tiny = [1e-10 * graphs.path(3), 1e-17 * graphs.path(3)]
    for A in [*graphs.isolated_ladder(), graphs.path(3).astype(int), *tiny]:
        student.normalized_laplacian.compare(A)


@check("q6", points=1)
def form_on_small_graphs(student, rng):
    """Is right on small graphs, with and without weights."""
    student.quadratic_form.compare(graphs.path(2), np.array([1.0, 4.0]))
    for A in graphs.ladder()[1:] + graphs.weighted_ladder():
        student.quadratic_form.compare(A, graphs.features(len(A)))


@check("q7", points=1)
def components_of_small_graphs(student, rng):
    """Counts the components of graphs in one, two and three pieces."""
    edge, kite = graphs.path(2), graphs.kite()
    for A in [
        edge,
        graphs.disjoint(edge, graphs.isolated()),
        graphs.path(3) * 3e-6,
        kite,
        graphs.disjoint(edge, edge),
        graphs.disjoint(graphs.cycle(3), kite),
        graphs.disjoint(edge, graphs.two_rings(), graphs.star(3)),
    ]:
        student.count_components.compare(student.laplacian.expected(A))


@check("q8", points=1)
def smoothest_on_small_graphs(student, rng):
    """Has length 1, adds up to 0, and varies as little as such a signal can."""

    def on_a_smaller_graph(A):
        from scipy.sparse.csgraph import laplacian  # the kit has no record for such a graph

        assert_smoothest(student.smoothest_signal(laplacian(A)), laplacian(A))

    for A in [graphs.kite(), graphs.two_rings(), graphs.cycle(5), graphs.weighted_ladder()[-1]]:
        L = student.laplacian.expected(A)
        with shrinking(A, on_a_smaller_graph, allowed=lambda A: len(A) > 1 and is_connected(A)):
            assert_smoothest(student.smoothest_signal(L), L)
