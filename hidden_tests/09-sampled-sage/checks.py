import numpy as np

from course import graphs
from course import sage_judging as judging
from course.graphs import random_graph
from gnnlab.kit import check


def seed(rng):
    return int(rng.integers(100, 2**31))


def edges_of(rng, A):
    return rng.permutation(np.argwhere(A.T)).T


def directed(rng, n, density=0.4):
    return edges_of(rng, random_graph(rng, n, density=density, directed=True, lone_nodes=2))


def renumbered(rng, A):
    order = rng.permutation(len(A))
    return edges_of(rng, A[np.ix_(order, order)])


@check("q1", points=2, hint="Row i holds the sources of the edges into i, ascending.")
def csr_of_larger_graphs(student, rng):
    """Is right on larger directed graphs, whose last nodes may have no edges."""
    for n, spare in [(11, 0), (23, 3)]:
        judging.judge_csr(student, directed(rng, n), n + spare)


@check("q2", points=1, hint="A node keeps `fanout` different neighbours, or all if it has fewer.")
def samples_on_irregular_graphs(student, rng):
    """Is legal on directed graphs with high, low and zero degrees."""
    for n, size, fanout in [(13, 13, 3), (24, 9, 5), (17, 17, 1), (10, 6, 50)]:
        nodes = rng.permutation(n)[:size]
        judging.judge_sample(student, directed(rng, n), n, nodes, fanout, seed(rng))


@check("q2", points=2, hint="Every set of neighbours is equally likely, for each node on its own.")
def samples_are_unbiased(student, rng):
    """Favours no neighbour and no set of neighbours, and depends on `rng` alone."""
    for size, degree, fanout in [(400, 3, 1), (3000, 4, 2), (800, 5, 4), (250, 30, 6)]:
        samples = judging.judge_sample(student, *judging.crowd(size, degree), fanout, seed(rng))
        judging.assert_fair(samples, degree, fanout)
    judging.assert_follows_generator(
        lambda one: judging.judge_sample(student, *judging.crowd(25, 7), 3, one), seed(rng)
    )


@check("q3", points=1)
def layer_on_whole_graphs(student, rng):
    """Is right on larger undirected graphs."""
    for n, f, f_out in [(9, 3, 5), (14, 4, 2)]:
        H, W = rng.normal(size=(n, f)), rng.normal(size=(2 * f, f_out))
        student.sage_layer.compare(H, edges_of(rng, random_graph(rng, n)), n, W)


@check("q3", points=2, hint="The mean is over the edges into a target, and is 0 if it has none.")
def layer_on_blocks(student, rng):
    """Is right on directed blocks, with integer features and targets that have no edges."""
    for n, size, lonely in [(15, 7, 6), (12, 9, 2)]:
        edges = directed(rng, n)
        edges = edges[:, (edges[1] < size) & (edges[1] != lonely)]
        for H in (rng.normal(size=(n, 3)), rng.integers(-9, 9, (n, 3))):
            student.sage_layer.compare(H, edges, size, rng.normal(size=(6, 4)))


@check(
    "q4", points=2, hint="The targets come first, in their order, whether or not they have edges."
)
def larger_blocks(student, rng):
    """Is right on larger blocks, with shared sources and targets that have no edges."""
    for n, size in [(14, 5), (26, 11), (9, 9)]:
        edges, targets = directed(rng, n), rng.permutation(n)[:size]
        names = rng.choice(5000, n, replace=False)
        edges = edges[:, np.isin(edges[1], np.delete(targets, 2))]
        judging.judge_block(student, names[targets], names[edges])


@check("q5", points=2, hint="A block's targets are all the nodes of the block after it.")
def larger_mini_batches(student, rng):
    """Gives blocks that fit together, on directed graphs and for up to four layers."""
    for n, size, fanouts in [(19, 6, [3]), (40, 5, [4, 2]), (60, 4, [2, 1, 5, 3])]:
        batch = rng.permutation(n)[:size]
        judging.judge_blocks(student, directed(rng, n, 0.2), n, batch, fanouts, seed(rng))


@check("q5", points=1, hint="Every block draws afresh, from the one generator that is passed in.")
def blocks_are_independent(student, rng):
    """Each block is a fair sample of its own."""
    judging.judge_fresh_blocks(student, 200, 5, seed(rng))


def judge_new_node(student, rng, widths, degree):
    stored = [rng.normal(size=(11, f)) for f in widths[:-1]]
    stored[1:] = map(np.abs, stored[1:])
    weights = [rng.normal(size=(2 * f, widths[k + 1])) for k, f in enumerate(widths[:-1])]
    x, neighbours = rng.normal(size=widths[0]), rng.permutation(11)[:degree]
    student.embed_new_node.compare(x, neighbours, stored, weights)


@check("q6", points=2, hint="ReLU follows every layer but the last. With no neighbours, m is 0.")
def new_node_in_larger_networks(student, rng):
    """Is right for networks of one to four layers, with and without neighbours."""
    for widths, degree in [((3, 7), 4), ((4, 9, 6), 5), ((5, 8, 8, 8, 7), 3), ((3, 12, 5), 0)]:
        judge_new_node(student, rng, widths, degree)


@check("q7", points=2, hint="Edges between two chosen parts stay, and so do nodes with no edges.")
def larger_cluster_batches(student, rng):
    """Is right on larger directed graphs, for one part, several and all."""
    for n, count, taken in [(17, 3, 1), (29, 6, 3), (22, 5, 2), (12, 4, 4)]:
        parts = rng.permutation(np.arange(n) % count)
        judging.judge_cluster(student, directed(rng, n), parts, rng.permutation(count)[:taken])


@check("q8", points=1, hint="An edge's two directions may stand anywhere in the list.")
def larger_splits(student, rng):
    """Leaks nothing and loses nothing on larger graphs, listed in any order."""
    for n, share in [(12, 0.2), (19, 0.5), (15, 0.9)]:
        edges = edges_of(rng, random_graph(rng, n, lone_nodes=2))
        judging.judge_split(student, edges, max(1, int(share * edges.shape[1] / 2)), seed(rng))


@check("q8", points=1, hint="An edge at a hub is as likely to be held out as any other.")
def splits_are_unbiased(student, rng):
    """Favours no edge, and depends on `rng` alone."""
    uneven = renumbered(rng, graphs.disjoint(graphs.clique(5), graphs.path(2)))
    judging.judge_fair_split(student, uneven, 1, seed(rng))
    clique = edges_of(rng, graphs.clique(12))
    judging.assert_follows_generator(
        lambda one: judging.judge_split(student, clique, 30, one), seed(rng)
    )


@check("q9", points=1, hint="Exactly `count` pairs, none of them an edge or a loop.")
def negatives_on_larger_graphs(student, rng):
    """Is legal on sparse graphs and dense ones."""
    for n, density, count in [(25, 0.1, 70), (11, 0.8, 45), (14, 0.4, 1)]:
        edges = edges_of(rng, random_graph(rng, n, density=density))
        judging.judge_negatives(student, edges, n, count, seed(rng))


@check("q9", points=2, hint="A pair's chance must not depend on its nodes' degrees or numbers.")
def negatives_are_unbiased(student, rng):
    """Favours no pair, reaches isolated nodes, and depends on `rng` alone."""
    two_hubs = 1 - np.eye(8) - graphs.disjoint(graphs.clique(6), graphs.path(2))
    judging.judge_fair_negatives(student, renumbered(rng, two_hubs), 8, 1000, seed(rng))
    judging.judge_fair_negatives(student, renumbered(rng, graphs.path(5)), 6, 1500, seed(rng))
    edges = edges_of(rng, random_graph(rng, 20))
    judging.assert_follows_generator(
        lambda one: judging.judge_negatives(student, edges, 20, 50, one), seed(rng)
    )
