import numpy as np

from course import graphs
from course.by_hand import assert_by_hand
from course.encoding_judging import assert_fair_signs, assert_is_laplacian_pe, drawn_signs
from gnnlab.kit import Question, as_array, check

LIBRARIES = ("scipy.sparse.csgraph", "networkx", "torch_geometric")
BY_HAND = ("hexagon_hand", "triangle_hand", "leaf_hand")
QUESTIONS = [
    Question("q1", "Return probabilities, by hand", BY_HAND),
    Question("q2", "The transition matrix", ("transition_matrix",), without=LIBRARIES),
    Question("q3", "The random-walk encoding", ("rwse",), needs=("q2",), without=LIBRARIES),
    Question("q4", "Comparing two encodings", ("same_rows",)),
    Question("q5", "Counting 4-cliques", ("four_cliques",), without=LIBRARIES),
    Question("q6", "The Laplacian encoding", ("laplacian_pe",), without=LIBRARIES),
    Question("q7", "Random signs", ("flip_signs",)),
    Question("q8", "Features that ignore signs", ("sign_net",)),
    Question("q9", "Features that ignore the basis", ("eigenspace_projectors",)),
]


@check("q1", points=1)
def hand_returns_are_plausible(student, rng):
    """Each list holds four probabilities, with 0 exactly where no walk can return."""
    found = {name: getattr(student, name).read() for name in BY_HAND}
    assert_by_hand(student, *BY_HAND)
    for name, possible in zip(BY_HAND, [(2, 4), (2, 3, 4), (2, 4)], strict=True):
        p = as_array(found[name], (4,), f"`{name}`").astype(float)
        assert ((p >= 0) & (p <= 1)).all(), f"`{name}` should hold probabilities, from 0 to 1."
        for step, returns in enumerate(p > 1e-3, start=1):
            assert returns == (step in possible), (
                f"In `{name}`, look again at step {step}. Is there a walk of exactly that length "
                "that ends where it began?"
            )
        assert p[1] ** 2 + 1e-3 < p[3] < p[1], (
            f"In `{name}`, steps 2 and 4 do not fit together. Step 4 counts both the walks that "
            "are also back at step 2 and those that are not."
        )


@check("q2", points=1)
def transitions_on_small_graphs(student, rng):
    """Is right on small graphs, with weights, isolated nodes, integers and tiny weights."""
    awkward = [*graphs.isolated_ladder(), graphs.path(3).astype(int), 1e-12 * graphs.path(3)]
    for A in graphs.ladder()[:3] + graphs.weighted_ladder()[:2] + awkward:
        student.transition_matrix.compare(A)


@check("q3", points=1)
def rwse_on_small_graphs(student, rng):
    """Is right on small connected graphs, the hexagon among them."""
    for A, steps in [(graphs.path(2), 3), (graphs.path(3), 4), (graphs.kite(), 5)]:
        student.rwse.compare(A, steps)
    student.rwse.compare(graphs.cycle(6), 4)


@check("q3", points=1)
def rwse_on_awkward_graphs(student, rng):
    """Copes with a single step, an isolated node, weights and integers."""
    student.rwse.compare(graphs.path(2), 1)
    student.rwse.compare(graphs.isolated_ladder()[0], 2)
    student.rwse.compare(graphs.weighted_ladder()[2], 3)
    student.rwse.compare(graphs.kite().astype(int), 6)


@check("q4", points=1)
def rows_of_small_matrices(student, rng):
    """Ignores the order of rows and rounding errors, but not what a row holds, nor how often."""
    for X, Y in [
        ([[1], [2]], [[2], [1]]),
        ([[1, 2]], [[2, 1]]),
        ([[0.3]], [[0.1 + 0.2]]),
        ([[1]], [[1], [1]]),
        ([[1], [3]], [[2], [2]]),
        ([[0, 1], [1, 0]], [[0, 0], [1, 1]]),
        ([[1], [1], [2]], [[1], [2], [2]]),
        ([[0.3, 1], [0.1 + 0.2, 2]], [[0.3, 2], [0.1 + 0.2, 1]]),
    ]:
        student.same_rows.compare(np.array(X, dtype=float), np.array(Y, dtype=float))


@check("q5", points=1)
def cliques_in_small_graphs(student, rng):
    """Is right on cliques, and on graphs that fall just short of one."""
    one_edge_short = graphs.clique(4)
    one_edge_short[0, 3] = one_edge_short[3, 0] = 0
    with_a_leaf = graphs.disjoint(graphs.isolated(), graphs.clique(4))
    with_a_leaf[0, 2] = with_a_leaf[2, 0] = 1
    for A in [graphs.clique(4), graphs.kite(), one_edge_short, with_a_leaf, graphs.clique(5)]:
        student.four_cliques.compare(A)
    student.four_cliques.compare(graphs.disjoint(graphs.clique(4), graphs.isolated()).astype(int))


@check("q6", points=1)
def positions_in_small_graphs(student, rng):
    """Gives orthonormal eigenvectors for the right eigenvalues, repeated or not."""
    for A, k in [
        (graphs.path(3), 2),
        (graphs.kite(), 2),
        (graphs.weighted_ladder()[2], 3),
        (graphs.cycle(6), 3),
    ]:
        assert_is_laplacian_pe(student.laplacian_pe(A, k), A, k)


@check("q6", points=1)
def positions_in_awkward_graphs(student, rng):
    """Copes with too few nodes, an isolated node, two components and integers."""
    for A, k in [
        (graphs.path(2), 3),
        (graphs.isolated_ladder()[0], 2),
        (graphs.disjoint(graphs.cycle(3), graphs.cycle(3)).astype(int), 2),
    ]:
        assert_is_laplacian_pe(student.laplacian_pe(A, k), A, k)


@check("q7", points=1)
def signs_of_columns(student, rng):
    """Keeps or negates whole columns, each by a fair draw of its own from `rng`."""
    for seed in range(3):
        drawn_signs(student, np.array([[1.0, 2.0], [-3.0, 4.0], [5.0, -6.0]]), seed)
    assert_fair_signs(student, np.arange(1.0, 1801).reshape(3, 600), 0)


def above_one(u):
    return np.maximum(u - 1, 0)[:, None]


def running_total_and_square(u):
    return np.column_stack([np.maximum(np.cumsum(u), 0), (u + 1) ** 2])


@check("q8", points=1)
def sign_net_on_small_matrices(student, rng):
    """Is right for a phi that treats each node alone, and for one that mixes the nodes."""
    student.sign_net.compare(np.array([[3.0], [-2.0]]), above_one)
    for shape in [(3, 1), (3, 2), (5, 3)]:
        student.sign_net.compare(graphs.features(*shape), running_total_and_square)


@check("q9", points=1)
def projectors_of_the_square(student, rng):
    """Is right on eigenvectors of the 4-cycle, also when rounding parts a repeated eigenvalue."""
    U = np.array([[1, 1, 1, 1], [1, 1, -1, -1], [1, -1, -1, 1], [1, -1, 1, -1]]).T / 2
    student.eigenspace_projectors.compare(np.array([2.0]), U[:, 3:])
    student.eigenspace_projectors.compare(np.array([1.0, 1.0]), U[:, 1:3])
    student.eigenspace_projectors.compare(np.array([1.0, 1.0, 2.0]), U[:, 1:])
    student.eigenspace_projectors.compare(np.array([0, 1 - 1e-15, 1 + 1e-15, 2]), U)
