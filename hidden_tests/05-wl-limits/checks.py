import numpy as np

from course.graphs import cycle, disjoint, path, random_graph
from course.wl_judging import (
    assert_joint_classes,
    assert_same_classes,
    assert_sums_differ,
    read_twins,
    slow_to_settle,
)
from gnnlab.kit import check
from reference import wl_limits as right


def shuffled(rng, A):
    order = rng.permutation(len(A))
    return A[np.ix_(order, order)]


def double_cover(rng, A):
    """Two copies of A with some edges crossed between them. 1-WL cannot see the crossings."""
    crossed = np.triu(A) * (rng.random(A.shape) < 0.5)
    crossed += crossed.T
    return shuffled(rng, np.block([[A - crossed, crossed], [crossed, A - crossed]]))


@check("q1", points=1)
def one_round_on_larger_graphs(student, rng):
    """Is right on larger graphs, with isolated nodes and any integers as colours."""
    for size, labels in [(9, [0]), (14, [0, 1]), (19, [-7, 40, 10**6 + 3])]:
        A = random_graph(rng, size, density=0.1, lone_nodes=3)
        assert_same_classes(student, "refine", A, rng.choice(labels, size))
        assert_same_classes(student, "refine", A.astype(int), rng.choice(labels, size))


@check("q1", points=2, hint="Own colour and each neighbour's colour count; their order does not.")
def one_round_on_near_misses(student, rng):
    """Separates neighbourhoods that are nearly the same, and joins those that are the same."""
    # Each is a star: its hub's colour, then its leaves'.
    stars = [(0, 1, 3), (0, 3, 1), (0, 2, 2), (0, 2), (1, 0, 3), (5, 1, 3), (0, 1, 3, 0)]
    stars += [(0, 1, 1, 3), (0, 1, 3, 3), (0, 1, 12), (0, 112), (0, 11, 2), (0,), (0, 0)]
    colours = np.concatenate(stars)
    A = disjoint(*(np.zeros((len(star),) * 2) for star in stars))
    hub = 0
    for star in stars:
        A[hub, hub + 1 : hub + len(star)] = A[hub + 1 : hub + len(star), hub] = 1
        hub += len(star)
    assert_same_classes(student, "refine", A, colours)
    order = rng.permutation(len(A))
    assert_same_classes(student, "refine", A[np.ix_(order, order)], colours[order])


@check("q2", points=1)
def stable_on_larger_graphs(student, rng):
    """Is right on larger graphs, with several components and isolated nodes."""
    for size, lone in [(6, 0), (8, 1), (11, 2)]:
        A = double_cover(rng, random_graph(rng, size, density=0.1, lone_nodes=lone))
        assert_same_classes(student, "stable_colours", A.astype(int) if lone else A)


@check("q2", points=1, hint="No fixed number of rounds is enough for every graph.")
def stable_after_many_rounds(student, rng):
    """Goes on until no class splits."""
    assert_same_classes(student, "stable_colours", shuffled(rng, path(int(rng.integers(43, 48)))))
    assert_same_classes(student, "stable_colours", shuffled(rng, slow_to_settle()))


@check("q3", points=1, hint="A colour must mean the same thing in both graphs.")
def joint_with_shared_colours(student, rng):
    """Is right on graphs of different sizes that share some or all of their colours."""
    A, B = random_graph(rng, 7, lone_nodes=1), random_graph(rng, 5)
    assert_joint_classes(student, A, double_cover(rng, A))
    assert_joint_classes(student, shuffled(rng, disjoint(A, B)).astype(int), B)


@check("q3", points=1, hint="Refinement ends when no class of the two graphs together splits.")
def joint_without_shared_colours(student, rng):
    """Keeps apart graphs that are each stable before the two together are."""
    ring = cycle(8)
    assert_joint_classes(student, shuffled(rng, ring), 1 - np.eye(8) - ring)
    assert_joint_classes(student, shuffled(rng, path(10)), shuffled(rng, path(13)))


@check("q4", points=1, hint="The verdict must not depend on how the nodes are numbered.")
def verdicts_on_larger_graphs(student, rng):
    """Ties renumbered graphs and twins, and separates graphs that differ by an edge."""
    for size, lone in [(6, 0), (8, 1)]:
        half = random_graph(rng, size, density=0.4, lone_nodes=lone)
        A, B = double_cover(rng, half), double_cover(rng, half)
        student.wl_distinguishes.compare(A, shuffled(rng, A).astype(int))
        student.wl_distinguishes.compare(A, B)
        i, j = rng.choice(np.argwhere(B))
        B = B.copy()
        B[i, j] = B[j, i] = 0
        student.wl_distinguishes.compare(A, B)


@check("q4", points=2, hint="Use one palette, refine to the end, and count each colour.")
def verdicts_on_close_calls(student, rng):
    """Is right on regular graphs, on equal colours in other numbers, and on late differences."""
    ring, part = cycle(9), random_graph(rng, 4)
    for A, B in [
        (ring, disjoint(cycle(4), cycle(5))),
        (ring, 1 - np.eye(9) - ring),
        (ring, cycle(7)),
        (cycle(5), ring),
        (disjoint(part, part, cycle(3)), disjoint(part, cycle(7))),
        (disjoint(path(11), path(11)), disjoint(path(10), path(12))),
    ]:
        student.wl_distinguishes.compare(shuffled(rng, A), shuffled(rng, B))


@check("q5", points=3, hint="Try your own `wl_distinguishes` on the pair: it must return False.")
def twins_are_tied(student, rng):
    """The graphs meet every condition, and no round of 1-WL separates them."""
    assert not right.wl_distinguishes(*read_twins(student)), "1-WL tells the two graphs apart."


@check("q6", points=1)
def multisets_reordered_and_repeated(student, rng):
    """Is right on multisets that are reordered, repeated or unrelated."""
    for size, width in [(5, 3), (7, 4)]:
        X = rng.integers(1, 9, (size, width))
        for Y in [X, np.vstack([X, X, X]), np.vstack([X, X.max(axis=0)]), X[:2] + 9]:
            student.separated_by.compare(X, rng.permutation(Y))


@check("q6", points=1, hint="Aggregate each feature by itself. One that differs is enough.")
def multisets_that_nearly_agree(student, rng):
    """Is right when a single feature differs, when features swap, and on negative numbers."""
    X = -rng.integers(2, 9, (6, 3)).astype(float)
    X[:, 0] -= 10
    spread = X.copy()
    order = np.argsort(X[:, 1])
    spread[order[[0, -1]], 1] += [-1, 1]
    merged = np.vstack([X[:-2], X[-2] + X[-1]])
    for Y in [spread, merged, X[:, ::-1], rng.permuted(X, axis=0)]:
        student.separated_by.compare(X, Y)


@check("q7", points=1)
def codes_for_more_colours(student, rng):
    """No two multisets share a sum, with up to six colours."""
    for num_colours, max_size in [(1, 5), (4, 1), (5, 4), (6, 3)]:
        assert_sums_differ(student, num_colours, max_size)


@check("q7", points=1, hint="One colour may occur as many as `max_size` times.")
def codes_for_larger_multisets(student, rng):
    """No two multisets share a sum, with up to twelve members."""
    for num_colours, max_size in [(4, int(rng.integers(5, 9))), (3, 12)]:
        assert_sums_differ(student, num_colours, max_size)


def mlp_weights(rng, width, hidden, out):
    return [rng.normal(size=shape) for shape in [(width, hidden), hidden, (hidden, out), out]]


@check("q8", points=1)
def gin_without_eps(student, rng):
    """Is right on larger graphs when eps is 0."""
    for size in (9, 13):
        A, H = random_graph(rng, size), rng.normal(size=(size, 4))
        student.gin_layer.compare(A, H, 0.0, *mlp_weights(rng, 4, 7, 3))


@check("q8", points=2, hint="A node's own features count 1 + eps times, neighbours or none.")
def gin_with_eps(student, rng):
    """Is right for other values of eps, with isolated nodes and with integer inputs."""
    A, H = random_graph(rng, 11, lone_nodes=2), rng.normal(size=(11, 3))
    student.gin_layer.compare(A, H, rng.uniform(0.2, 0.9), *mlp_weights(rng, 3, 8, 5))
    A, H = random_graph(rng, 8, lone_nodes=1).astype(int), rng.integers(-5, 6, (8, 5))
    student.gin_layer.compare(A, H, -rng.uniform(0.2, 0.8), *mlp_weights(rng, 5, 6, 2))


def compare_template(student, rng, kind):
    for A in [random_graph(rng, 9), random_graph(rng, 12, lone_nodes=2).astype(int)]:
        student.template_coefficients.compare(A, kind, rng.uniform(0.1, 0.9))


@check("q9", points=1, hint="Split GCN's matrix into its diagonal and the rest.")
def template_gcn(student, rng):
    """Is right for GCN on larger graphs."""
    compare_template(student, rng, "gcn")


@check("q9", points=1, hint="The mean is over the receiver's neighbours, and 0 if it has none.")
def template_sage(student, rng):
    """Is right for GraphSAGE on larger graphs."""
    compare_template(student, rng, "sage")


@check("q9", points=1, hint="GIN does not normalise, and eps need not be a whole number.")
def template_gin(student, rng):
    """Is right for GIN on larger graphs."""
    compare_template(student, rng, "gin")
