from itertools import combinations, product

import numpy as np

from course import sage_judging as judging
from course.graphs import features
from gnnlab.kit import Question, check

LIBRARIES = ("networkx", "torch_geometric", "dgl")
QUESTIONS = [
    Question("q1", "Compressed sparse rows", ("to_csr",), without=("scipy.sparse", *LIBRARIES)),
    Question("q2", "Sampling neighbours", ("sample_neighbours",), without=LIBRARIES),
    Question("q3", "The mean layer", ("sage_layer",), without=LIBRARIES),
    Question("q4", "One block", ("make_block",), without=LIBRARIES),
    Question("q5", "A mini-batch", ("sample_blocks",), needs=("q2", "q4"), without=LIBRARIES),
    Question("q6", "An unseen node", ("embed_new_node",), without=LIBRARIES),
    Question("q7", "A Cluster-GCN batch", ("cluster_batch",), without=LIBRARIES),
    Question("q8", "Holding edges out", ("split_edges",), without=LIBRARIES),
    Question("q9", "Negative samples", ("sample_negatives",), without=LIBRARIES),
]


def arrows(pairs):
    """The text "01 21" stands for the edges 0 -> 1 and 2 -> 1."""
    pairs = [list(map(int, pair)) for pair in pairs.split()] if isinstance(pairs, str) else pairs
    return np.array(list(pairs), dtype=int).reshape(-1, 2).T


def both_ways(pairs):
    return np.hstack([arrows(pairs), arrows(pairs)[::-1]])


KITE = both_ways("01 02 12 13")
TWO_RINGS = both_ways("01 02 03 12 14 24 35 46 56 67")
FUNNEL = arrows("10 20 30 40 50 21 31 51 02 64 65 35")  # nothing enters 3 or 6


@check("q1", points=1)
def csr_of_small_graphs(student, rng):
    """Is right on small graphs: directed, out of order, with isolated nodes, with no edges."""
    for edges, n in [("01", 2), ("21 01 10", 3), ("10", 3), ("32 02 20 12 10", 5), ("", 2)]:
        judging.judge_csr(student, arrows(edges), n)
    judging.judge_csr(student, KITE, 4)


@check("q2", points=1)
def samples_are_legal(student, rng):
    """Draws true neighbours, as many as it should, and none twice."""
    judging.judge_sample(student, arrows("01"), 2, np.array([1]), 1, 0)
    judging.judge_sample(student, KITE, 4, np.array([3, 1]), 2, 1)
    for nodes, fanout in [([3], 2), ([5, 3, 0], 3), ([1, 0, 4], 4), (range(7), 9)]:
        judging.judge_sample(student, FUNNEL, 7, np.array(nodes), fanout, 2)


@check("q2", points=1)
def samples_are_fair(student, rng):
    """Every set of two, or of three, neighbours is equally likely, and `rng` alone decides."""
    for size, degree, fanout in [(500, 4, 2), (1000, 4, 3)]:
        samples = judging.judge_sample(student, *judging.crowd(size, degree), fanout, 3)
        judging.assert_fair(samples, degree, fanout)
    judging.assert_follows_generator(
        lambda seed: judging.judge_sample(student, *judging.crowd(30, 4), 2, seed), 4
    )


@check("q3", points=1)
def layer_on_small_graphs(student, rng):
    """Is right on whole graphs and on blocks, also for a target with no edges."""
    H, W = np.array([[1.0], [2.0], [5.0]]), np.array([[1.0], [10.0]])
    student.sage_layer.compare(H[:2], arrows("01 10"), 2, W)
    student.sage_layer.compare(H, arrows("10 20"), 1, W)
    student.sage_layer.compare(H, arrows("10 20"), 2, W)
    student.sage_layer.compare(features(4, 2), KITE, 4, features(4, 3))
    student.sage_layer.compare(features(7, 2).astype(int), FUNNEL, 6, features(4, 3) / 4)
    student.sage_layer.compare(H, arrows(""), 2, W)


@check("q4", points=1)
def small_blocks(student, rng):
    """Puts the targets first, lists each node once, and keeps every edge."""
    for targets, edges in [
        ([1], "01"),
        ([5, 2], "75 72"),
        ([5, 2], "75 25 72 02"),
        ([6, 1, 4], "36 84 04"),
        ([4, 7, 0], "47 70 94 90 20"),
        ([3, 1], ""),
    ]:
        judging.judge_block(student, np.array(targets), arrows(edges))


@check("q5", points=1)
def small_mini_batches(student, rng):
    """Gives blocks that fit together, in the layers' order, each with its own fan-out."""
    judging.judge_blocks(student, KITE, 4, np.array([3]), [3], 0)
    judging.judge_blocks(student, KITE, 4, np.array([3]), [3, 3], 0)
    judging.judge_blocks(student, TWO_RINGS, 8, np.array([7, 3]), [3, 3, 3], 0)
    judging.judge_blocks(student, KITE, 4, np.array([1]), [1, 3], 1)
    judging.judge_blocks(student, FUNNEL, 7, np.array([3]), [2, 1], 2)
    judging.judge_blocks(student, FUNNEL, 7, np.array([3, 0]), [1, 3, 2], 2)


@check("q5", points=1)
def blocks_are_drawn_afresh(student, rng):
    """Each block is a fair sample of its own, and `rng` alone decides."""
    judging.judge_fresh_blocks(student, 60, 4, 3)


@check("q6", points=1)
def new_node_in_small_networks(student, rng):
    """Is right for one layer, two and three, and for a node with no neighbours."""
    X, W = np.array([[1.0], [2.0], [5.0]]), np.array([[1.0], [-10.0]])
    student.embed_new_node.compare(np.array([4.0]), np.array([0, 2]), [X], [W])
    stored = [features(5, 2), abs(features(5, 3)), abs(features(5, 4))]
    weights = [features(4, 3), features(6, 4) / 4, features(8, 2) / 2]
    for layers, neighbours in [(2, [3]), (2, [4, 0, 1]), (3, [1, 2]), (2, [])]:
        x, neighbours = np.array([2.0, -3.0]), np.array(neighbours, dtype=int)
        student.embed_new_node.compare(x, neighbours, stored[:layers], weights[:layers])


@check("q7", points=1)
def small_cluster_batches(student, rng):
    """Takes the chosen parts' nodes, and exactly the edges among them."""
    for edges, parts, chosen in [
        (arrows("01 12"), [1, 0, 0], [0]),
        (KITE, [0, 1, 0, 2], [2, 1]),
        (KITE, [0, 1, 1, 0], [0]),
        (TWO_RINGS, [0, 0, 0, 1, 2, 1, 2, 2], [2, 1]),
        (FUNNEL, [2, 0, 1, 2, 1, 0, 1, 2], [0, 2]),
    ]:
        judging.judge_cluster(student, edges, np.array(parts), np.array(chosen))


@check("q8", points=1)
def small_splits(student, rng):
    """Hides each held-out edge in both directions, and keeps all the others."""
    for edges, count in [(both_ways("01 12"), 1), (KITE, 2), (TWO_RINGS, 3), (TWO_RINGS, 9)]:
        judging.judge_split(student, edges, count, 0)


@check("q8", points=1)
def splits_are_fair(student, rng):
    """Every pair of the kite's edges is equally likely to be held out, and `rng` alone decides."""
    judging.judge_fair_split(student, KITE, 2, 1)
    clique = both_ways(list(combinations(range(11), 2)))
    judging.assert_follows_generator(lambda seed: judging.judge_split(student, clique, 27, seed), 2)


@check("q9", points=1)
def negatives_are_legal(student, rng):
    """Gives as many pairs as asked for, with no edge and no loop among them."""
    for edges, n, count in [(both_ways("01 12"), 3, 4), (KITE, 4, 9), (arrows(""), 2, 5)]:
        judging.judge_negatives(student, edges, n, count, 0)


@check("q9", points=1)
def negatives_are_fair(student, rng):
    """Every pair that is not joined is equally likely, and `rng` alone decides."""
    judging.judge_fair_negatives(student, KITE, 5, 400, 1)
    judging.judge_fair_negatives(student, both_ways(list(product([0, 1], range(2, 7)))), 7, 500, 2)
    judging.assert_follows_generator(
        lambda seed: judging.judge_negatives(student, TWO_RINGS, 12, 40, seed), 3
    )
