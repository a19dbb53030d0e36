import numpy as np

from course import graphs
from course.by_hand import assert_by_hand
from course.graphs import random_graph
from course.spectra import assert_smoothest
from gnnlab.kit import assert_close, check
from reference import laplacians as right


@check("q1", points=1)
def hand_degrees(student, rng):
    """Every entry of D is right."""
    assert_close(student.D_hand.read(), np.array(right.D_hand))
    assert_by_hand(student, "D_hand")


@check("q1", points=1)
def hand_laplacian(student, rng):
    """Every entry of L is right."""
    assert_close(student.L_hand.read(), np.array(right.L_hand))
    assert_by_hand(student, "L_hand")


@check("q2", points=2, hint="Type each entry as a number or as arithmetic, to three decimals.")
def hand_normalized(student, rng):
    """Every entry of L_sym is right to three decimals."""
    assert_close(student.L_sym_hand.read(), np.array(right.L_sym_hand), atol=1e-3)
    assert_by_hand(student, "L_sym_hand")


def shuffled_edges(rng, A):
    return rng.permuted(rng.permutation(np.argwhere(np.triu(A))), axis=1)


@check("q3", points=1)
def larger_edge_lists(student, rng):
    """Builds larger graphs whose edges come in any order."""
    for size in (6, 11, 17):
        student.adjacency_from_edges.compare(shuffled_edges(rng, random_graph(rng, size)), size)


@check("q3", points=1, hint="The docstring allows repeats, unused nodes and no edges at all.")
def repeats_and_gaps(student, rng):
    """Copes with repeated edges, unused nodes and an empty list."""
    listed = shuffled_edges(rng, random_graph(rng, 9, lone_nodes=2))
    student.adjacency_from_edges.compare(np.vstack([listed, listed[:3], listed[2:5, ::-1]]), 12)
    student.adjacency_from_edges.compare(np.array([[0, 1], [1, 0]] * 6 + [[2, 1]]), 3)
    student.adjacency_from_edges.compare(np.zeros((0, 2), dtype=int), 5)


@check("q4", points=1)
def laplacian_unweighted(student, rng):
    """Is right on larger unweighted graphs, of floats and of integers."""
    student.laplacian.compare(random_graph(rng, 9))
    student.laplacian.compare(random_graph(rng, 14, lone_nodes=2).astype(int))


@check("q4", points=1, hint="A degree is the sum of a node's edge weights.")
def laplacian_weighted(student, rng):
    """Is right on weighted graphs."""
    for size, lone in [(7, 0), (12, 1)]:
        student.laplacian.compare(random_graph(rng, size, weighted=True, lone_nodes=lone))


@check("q5", points=1)
def normalized_connected(student, rng):
    """Is right on larger connected graphs, with and without weights."""
    student.normalized_laplacian.compare(random_graph(rng, 10))
    student.normalized_laplacian.compare(random_graph(rng, 13, weighted=True))


@check("q5", points=1, hint="1/sqrt(0) counts as 0, and the identity stays whole.")
def normalized_isolated(student, rng):
    """Is right on graphs with isolated nodes."""
    student.normalized_laplacian.compare(random_graph(rng, 9, lone_nodes=1))
    student.normalized_laplacian.compare(random_graph(rng, 12, weighted=True, lone_nodes=3))


@check("q5", points=1, hint="Scaling every weight by one factor must not change the result.")
def normalized_any_scale(student, rng):
    """Is right on integer matrices, and on very small and very large weights."""
    student.normalized_laplacian.compare(random_graph(rng, 7).astype(int))
    for factor in (1e-17, 1e6):
        student.normalized_laplacian.compare(factor * random_graph(rng, 6, weighted=True))


@check("q6", points=1)
def form_unweighted(student, rng):
    """Is right on larger unweighted graphs, of floats and of integers."""
    student.quadratic_form.compare(random_graph(rng, 9), rng.normal(size=9))
    student.quadratic_form.compare(random_graph(rng, 12).astype(int), rng.permutation(12) - 4)


@check("q6", points=1, hint="Each squared difference is multiplied by its edge's weight.")
def form_weighted(student, rng):
    """Is right on weighted graphs with isolated nodes."""
    for size in (7, 15):
        A = random_graph(rng, size, weighted=True, lone_nodes=2)
        student.quadratic_form.compare(A, rng.normal(size=size))
    student.quadratic_form.compare(1e-10 * A, 1e5 * rng.normal(size=size))


def in_pieces(rng, sizes, **options):
    A = graphs.disjoint(*(random_graph(rng, size, **options) for size in sizes))
    order = rng.permutation(len(A))
    return right.laplacian(A[np.ix_(order, order)])


@check("q7", points=1)
def components_shuffled(student, rng):
    """Counts components whose nodes are numbered in any order, isolated nodes among them."""
    for sizes in [(11,), (6, 7), (5, 1, 4, 1, 3), (3, 4, 2, 5), (1,) * 6]:
        student.count_components.compare(in_pieces(rng, sizes))


@check("q7", points=1, hint="A weak edge still joins two parts. Use the docstring's threshold.")
def components_weakly_joined(student, rng):
    """Counts components of weighted graphs, some of them only just connected."""
    student.count_components.compare(in_pieces(rng, (6, 5, 4, 3), weighted=True))
    for pieces in (2, 4):
        A = graphs.disjoint(*(random_graph(rng, 5, weighted=True) for _ in range(pieces)))
        A[0, 5] = A[5, 0] = 5e-6
        student.count_components.compare(right.laplacian(A))


def judge_smoothest(student, A):
    L = right.laplacian(A)
    assert_smoothest(student.smoothest_signal(L), L)


@check("q8", points=1)
def smoothest_on_irregular_graphs(student, rng):
    """Is right on larger graphs, with and without weights."""
    for size, weighted in [(9, False), (12, True), (17, True)]:
        judge_smoothest(student, random_graph(rng, size, weighted=weighted))


@check("q8", points=1, hint="Any unit vector of the second eigenvalue's eigenspace will do.")
def smoothest_with_repeats(student, rng):
    """Is right when the second eigenvalue is repeated."""
    for A in [graphs.cycle(10), graphs.star(5), graphs.cycle(7)]:
        order = rng.permutation(len(A))
        judge_smoothest(student, A[np.ix_(order, order)])
