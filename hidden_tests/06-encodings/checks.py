import numpy as np

from course import graphs
from course.by_hand import assert_by_hand
from course.encoding_judging import assert_fair_signs, assert_is_laplacian_pe, drawn_signs
from course.graphs import random_graph
from gnnlab.kit import assert_close, check
from reference import encodings as right

TYPED = "Type each probability as a number or as arithmetic, to three decimals."


def judge_by_hand(student, name):
    assert_close(getattr(student, name).read(), np.array(getattr(right, name)), atol=1e-3)
    assert_by_hand(student, name)


@check("q1", points=1, hint=TYPED)
def hand_cycles(student, rng):
    """The hexagon's and the triangle's probabilities are right."""
    judge_by_hand(student, "hexagon_hand")
    judge_by_hand(student, "triangle_hand")


@check("q1", points=1, hint=TYPED)
def hand_leaf(student, rng):
    """The probabilities of the kite's leaf are right."""
    judge_by_hand(student, "leaf_hand")


def shuffled(rng, A):
    order = rng.permutation(len(A))
    return A[np.ix_(order, order)]


@check("q2", points=1)
def transitions_connected(student, rng):
    """Is right on larger connected graphs, of integers and with weights."""
    student.transition_matrix.compare(random_graph(rng, 9).astype(int))
    student.transition_matrix.compare(random_graph(rng, 12, weighted=True))


@check("q2", points=1, hint="Only a degree of exactly 0 is special, and its row is all 0.")
def transitions_isolated_and_tiny(student, rng):
    """Is right with isolated nodes, and on very small and very large weights."""
    for factor in (1, 1e-13, 1e6):
        A = factor * random_graph(rng, 8, weighted=True, lone_nodes=2)
        student.transition_matrix.compare(A)


@check("q3", points=2)
def rwse_unweighted(student, rng):
    """Is right on larger graphs, for few steps and for more steps than nodes."""
    student.rwse.compare(random_graph(rng, 13), 5)
    student.rwse.compare(random_graph(rng, 7, density=0.5).astype(int), 11)


@check("q3", points=1, hint="A walker picks an edge in proportion to its weight.")
def rwse_weighted(student, rng):
    """Is right with weights, however small, and with isolated nodes."""
    student.rwse.compare(random_graph(rng, 11, weighted=True, lone_nodes=2), 7)
    student.rwse.compare(1e-13 * random_graph(rng, 9, weighted=True), 4)


def hundredths(rng, n, d):
    """No two are alike, and none is near a tie when rounded to three decimals or more."""
    return (1 + rng.permutation(99)[: n * d]).reshape(n, d) / 100


@check("q4", points=1, hint="A row stays whole, and it matters how often it occurs.")
def rows_as_multisets(student, rng):
    """Tells reordered rows from rows that were changed, mixed or repeated differently."""
    X = hundredths(rng, 7, 4)
    mixed, nudged = X.copy(), X.copy()
    mixed[:2, 2] = X[1::-1, 2]
    nudged[3, 3] += 0.002
    for Y in [X, mixed, nudged, X[:, ::-1], X[:5], np.vstack([X, X[:1]])]:
        student.same_rows.compare(X, np.roll(Y, 2, axis=0))
    for rows in [[2, 0, 1, 0, 2, 0], [2, 0, 1, 1, 2, 0]]:
        student.same_rows.compare(X[[0, 0, 0, 1, 2, 2]], X[rows])


@check("q4", points=1, hint="Rounding errors must change neither equality nor a sorted order.")
def rows_with_rounding_errors(student, rng):
    """Ignores rounding errors, also in a column whose entries are otherwise all equal."""
    for n, d, tied in [(6, 3, []), (9, 5, [0, -1])]:
        X = hundredths(rng, n, d)
        X[:, tied] = 0.25
        errors = 1e-14 * np.arange(1, n + 1)[:, None]
        changed = X.copy()
        changed[-1, 1] += 0.01
        for Y in (X, changed):
            student.same_rows.compare(X + errors, np.roll(Y - errors, 1, axis=0))


def with_a_clique(rng, n, size, **options):
    A = random_graph(rng, n, **options)
    members = rng.choice(np.flatnonzero(A.any(axis=1)), size, replace=False)
    A[np.ix_(members, members)] = graphs.clique(size)
    return A


@check("q5", points=1)
def cliques_in_irregular_graphs(student, rng):
    """Is right on larger graphs, with overlapping cliques and isolated nodes."""
    student.four_cliques.compare(with_a_clique(rng, 9, 4, density=0.5))
    student.four_cliques.compare(with_a_clique(rng, 12, 6, lone_nodes=2).astype(int))


@check(
    "q5", points=1, hint="All six pairs must be joined. Triangles that share an edge fall short."
)
def cliques_in_the_twins(student, rng):
    """Tells the rook's graph from the Shrikhande graph."""
    turn, same = np.roll(np.eye(4), 1, axis=0), np.eye(4)
    forward = np.kron(turn, same) + np.kron(same, turn) + np.kron(turn, turn)
    rook = np.kron(graphs.clique(4), same) + np.kron(same, graphs.clique(4))
    for A in (rook, forward + forward.T):
        student.four_cliques.compare(shuffled(rng, A))


def judge_positions(student, A, k):
    assert_is_laplacian_pe(student.laplacian_pe(A, k), A, k)


@check("q6", points=1)
def positions_irregular(student, rng):
    """Is right on larger connected graphs, of integers and with weights."""
    judge_positions(student, random_graph(rng, 10).astype(int), 4)
    judge_positions(student, random_graph(rng, 15, weighted=True), 6)


@check("q6", points=1, hint="Any basis of an eigenspace will do, if it is orthonormal.")
def positions_with_repeats(student, rng):
    """Is right when eigenvalues are repeated, also if k ends inside an eigenspace."""
    for A, k in [(graphs.cycle(12), 4), (graphs.cycle(9), 3), (graphs.star(7), 5)]:
        judge_positions(student, shuffled(rng, A), k)


@check("q6", points=1, hint="Skip exactly one eigenvector. An isolated node's eigenvalue is 1.")
def positions_in_pieces(student, rng):
    """Is right on graphs with several components, and with isolated nodes."""
    pieces = graphs.disjoint(*(random_graph(rng, size, weighted=True) for size in (4, 5, 3)))
    judge_positions(student, shuffled(rng, pieces), 5)
    judge_positions(student, random_graph(rng, 9, weighted=True, lone_nodes=2), 7)


@check("q6", points=1, hint="The result always has k columns. Those left over are 0.")
def positions_padded(student, rng):
    """Is right when k is n - 1, n, or more."""
    for n, k in [(7, 6), (6, 6), (5, 9)]:
        judge_positions(student, random_graph(rng, n, weighted=True), k)


@check("q7", points=2, hint="Each column needs one fair draw of its own, taken from `rng`.")
def signs_are_fair(student, rng):
    """Keeps or negates whole columns, fairly, independently and as `rng` decides."""
    for shape in [(9, 4), (7, 7), (8, 1)]:
        drawn_signs(student, rng.normal(size=shape), int(rng.integers(2**31)))
    assert_fair_signs(student, rng.normal(size=(5, 2500)), int(rng.integers(2**31)))


def layer_on_a_ring(u):
    around = np.roll(u, 1) + np.roll(u, -1)
    return np.tanh(np.outer(u, [1.0, -0.5, 2.0]) + np.outer(around, [0.7, 1.2, -0.4]) + 0.6)


def gap_to_the_largest(u):
    return (u.max() - u)[:, None] ** 2


@check("q8", points=2, hint="Give phi one whole column at a time, and keep its h results together.")
def sign_net_with_other_networks(student, rng):
    """Is right on larger matrices, for other functions phi."""
    student.sign_net.compare(rng.normal(size=(7, 4)), layer_on_a_ring)
    student.sign_net.compare(rng.normal(size=(6, 8)), gap_to_the_largest)
    student.sign_net.compare(rng.normal(size=(9, 1)), layer_on_a_ring)


def judge_projectors(student, rng, n, repeats, error):
    # Some neighbours are only 0.004 apart. All are whole thousandths, so safe to round.
    distinct = rng.integers(1, 50) / 100 + np.cumsum(np.resize([0.25, 0.004], len(repeats)))
    eigenvalues = np.repeat(distinct, repeats) + error * np.arange(sum(repeats))
    U = np.linalg.qr(rng.normal(size=(n, sum(repeats))))[0]
    student.eigenspace_projectors.compare(eigenvalues, U)


@check("q9", points=1)
def projectors_of_any_dimension(student, rng):
    """Is right for eigenspaces of one, two and more dimensions."""
    for n, repeats in [(6, (1, 1, 1)), (9, (2, 1, 3, 1)), (7, (4,))]:
        judge_projectors(student, rng, n, repeats, 0)


@check("q9", points=1, hint="Use the docstring's threshold to say which eigenvalues are equal.")
def projectors_with_rounding_errors(student, rng):
    """Keeps an eigenspace whole when rounding errors part its eigenvalues."""
    for n, repeats in [(8, (3, 2)), (11, (1, 2, 4))]:
        judge_projectors(student, rng, n, repeats, 1e-14)
