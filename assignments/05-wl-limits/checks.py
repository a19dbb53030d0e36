import numpy as np

from course import graphs
from course.graphs import clique, cycle, disjoint, features, isolated, kite, path, star
from course.wl_judging import (
    assert_joint_classes,
    assert_same_classes,
    assert_sums_differ,
    read_twins,
    slow_to_settle,
)
from gnnlab.kit import Question, check

LIBRARIES = ("networkx", "torch_geometric")
QUESTIONS = [
    Question("q1", "One round of refinement", ("refine",), without=LIBRARIES),
    Question("q2", "The stable colouring", ("stable_colours",), needs=("q1",), without=LIBRARIES),
    Question(
        "q3",
        "One palette for two graphs",
        ("joint_colours",),
        needs=("q1", "q2"),
        without=LIBRARIES,
    ),
    Question(
        "q4", "The 1-WL test", ("wl_distinguishes",), needs=("q1", "q2", "q3"), without=LIBRARIES
    ),
    Question("q5", "Twins of your own", ("twin_A", "twin_B")),
    Question("q6", "Sum, mean and max", ("separated_by",)),
    Question("q7", "A sum that forgets nothing", ("colour_codes",)),
    Question("q8", "The GIN layer", ("gin_layer",), without=LIBRARIES),
    Question("q9", "Three layers, one template", ("template_coefficients",), without=LIBRARIES),
]


@check("q1", points=1)
def one_round_on_small_graphs(student, rng):
    """Groups the nodes of small graphs by their own colour and their neighbours' colours."""
    for A, colours in [
        (path(2), [0, 0]),
        (isolated(2), [0, 1]),
        (path(3), [0, 0, 0]),
        (path(3), [1, 5, 2]),
        (kite(), [0, 0, 0, 0]),
        (path(5), [1, 2, 2, 2, 1]),
        (disjoint(path(3), path(3)), [1, 7, 3, 2, 7, 2]),
        (graphs.two_rings().astype(int), [4, 4, 9, 4, 9, 4, 4, 9]),
    ]:
        assert_same_classes(student, "refine", A, np.array(colours))


@check("q2", points=1)
def stable_on_small_graphs(student, rng):
    """Ends with the right classes, however many rounds that takes."""
    for A in [isolated(), *graphs.ladder()[:3], path(5), graphs.two_rings(), path(9), path(23)]:
        assert_same_classes(student, "stable_colours", A)
    assert_same_classes(student, "stable_colours", slow_to_settle())


@check("q3", points=1)
def joint_on_small_graphs(student, rng):
    """Gives nodes of the two graphs one colour exactly when refinement cannot separate them."""
    for A, B in [
        (path(2), path(2)),
        (path(2), isolated(2)),
        (path(3), star(2)),
        (cycle(3), cycle(4)),
        (cycle(4), clique(4)),
        (path(4), star(3)),
        (disjoint(path(3), path(2)), path(3)),
        (path(5), path(6)),
    ]:
        assert_joint_classes(student, A, B)


@check("q4", points=1)
def verdicts_on_small_graphs(student, rng):
    """Separates what 1-WL separates, and nothing else."""
    for A, B in [
        (path(2), path(2)),
        (path(2), isolated(2)),
        (path(3), star(2)),
        (cycle(3), cycle(4)),
        (cycle(4), clique(4)),
        (path(4), star(3)),
        (kite(), kite()[::-1, ::-1]),
        (disjoint(path(2), isolated(3)), disjoint(path(2), path(2), isolated())),
        (path(5), disjoint(cycle(3), path(2))),
        (cycle(6), disjoint(cycle(3), cycle(3))),
        (disjoint(path(7), path(7)), disjoint(path(6), path(8))),
    ]:
        student.wl_distinguishes.compare(A, B)


@check("q5", points=1)
def twins_are_plausible(student, rng):
    """The graphs are connected, not regular and not isomorphic, and agree in their short walks."""
    A, B = read_twins(student)
    for steps in (2, 3):
        from_A, from_B = (sorted(np.linalg.matrix_power(G, steps).sum(axis=1)) for G in (A, B))
        assert from_A == from_B, (
            f"The graphs differ in how many walks of {steps} steps start from their nodes, "
            f"so 1-WL tells them apart by round {steps}."
        )


@check("q6", points=1)
def small_multisets(student, rng):
    """Is right on multisets of numbers, and of vectors with two features."""
    for X, Y in [
        ([[1]], [[1], [1]]),
        ([[2]], [[1], [1]]),
        ([[1], [3]], [[2], [2]]),
        ([[-1], [-3]], [[-2], [-2]]),
        ([[1], [2]], [[1], [2], [2]]),
        ([[1, 0]], [[0, 1]]),
        ([[1, 2]], [[1, 3]]),
        ([[1, 0], [0, 1]], [[0, 1], [1, 0]]),
    ]:
        student.separated_by.compare(np.array(X), np.array(Y))


@check("q7", points=1)
def codes_for_few_colours(student, rng):
    """No two multisets share a sum, with two or three colours."""
    for num_colours, max_size in [(2, 1), (2, 2), (2, 3), (3, 2), (3, 4), (3, 10)]:
        assert_sums_differ(student, num_colours, max_size)


@check("q8", points=1)
def gin_on_small_graphs(student, rng):
    """Is right on small graphs, with several values of eps."""
    one, zero = np.ones((1, 1)), np.zeros(1)
    student.gin_layer.compare(path(3), np.array([[1.0], [2.0], [4.0]]), 0.5, one, zero, one, zero)
    weights = features(2, 3), features(3), features(3, 2), features(2)
    for A, eps in [(path(3), 0.0), (kite(), 0.5), (graphs.isolated_ladder()[1], -0.25)]:
        student.gin_layer.compare(A, features(len(A), 2), eps, *weights)


@check("q9", points=1)
def template_on_small_graphs(student, rng):
    """Is right for all three layers on small graphs, one with an isolated node."""
    for A in [*graphs.ladder()[:3], graphs.isolated_ladder()[0], path(3).astype(int)]:
        for kind in ("gin", "sage", "gcn"):
            student.template_coefficients.compare(A, kind, 0.5)
