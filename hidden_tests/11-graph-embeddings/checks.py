from itertools import pairwise

import numpy as np

from course import graphs
from course.embedding_judging import (
    assert_best_rule,
    assert_components,
    assert_distances,
    assert_neighbours,
)
from course.graphs import random_graph
from gnnlab.kit import check
from reference import graph_embeddings as right


def mirrored(M, diagonal):
    return np.triu(M, 1) + np.triu(M, 1).T + diagonal * np.eye(len(M))


def similarities(rng, n, steps=1024):
    """Multiples of 1/steps, a power of two, so that ties are exact in any precision."""
    return mirrored(rng.integers(-steps, steps, (n, n)) / steps, 1)


def with_gaps(rng, days, missing):
    T = rng.normal(8, 9, (len(missing), days)).round(1)
    T[:, days // 2] = 0
    for year, count in zip(T, missing, strict=True):
        year[rng.permutation(days)[:count]] = np.nan
    return T


@check("q1", points=1, hint="Gaps of any length may lie anywhere, also at a year's ends.")
def gaps_anywhere(student, rng):
    """Fills short and long gaps, each from its own year."""
    for days in (23, 40):
        T = with_gaps(rng, days, [3, 0, 6, 2, 5])
        T[0, :3] = T[2, -4:] = T[3, 4:11] = np.nan
        student.fill_gaps.compare(T, 15)


@check("q1", points=1, hint="A year with exactly `max_missing` gaps is kept.")
def years_dropped(student, rng):
    """Drops exactly the years that miss too many days, empty ones among them."""
    for limit in (0, 5, 16):
        missing = rng.permutation([0, limit, limit + 1, 17, 1, limit, 4])
        student.fill_gaps.compare(with_gaps(rng, 17, missing), limit)


@check("q2", points=1)
def cosines_of_many_rows(student, rng):
    """Is right on tall and wide matrices, of floats and of integers."""
    student.cosine_matrix.compare(rng.normal(1, 2, (9, 4)))
    student.cosine_matrix.compare(rng.integers(-9, 30, (5, 13)))


@check("q2", points=1, hint="Only a row of exact zeros is special. Length must not matter.")
def cosines_at_any_length(student, rng):
    """Is right on rows of zeros, and on very short and very long rows."""
    for lengths in [[1, 0, 2, 0, 5, 1], [1e-11, 1, 1e6, 1e-11, 1e-9]]:
        X = rng.uniform(0.5, 2, (len(lengths), 7)) * rng.choice([-1, 1], (len(lengths), 7))
        student.cosine_matrix.compare(X * rng.permutation(lengths)[:, None])
    half = rng.integers(1, 9, (4, 3))
    student.cosine_matrix.compare(np.hstack([half, -half]) / 2)  # rows that sum to 0


@check("q3", points=1)
def graphs_of_many_years(student, rng):
    """Is right on more years, with positive and negative thresholds."""
    for n, threshold in [(7, 0.3), (12, -0.4)]:
        student.year_graph.compare(similarities(rng, n), rng.normal(size=(n, 5)), threshold)


@check("q3", points=1, hint="A similarity equal to the threshold makes no edge.")
def graphs_at_the_limits(student, rng):
    """Copes with ties, integer features, a single year, and a threshold that nothing passes."""
    S = similarities(rng, 9, steps=4)
    for threshold in (float(S[0, 1]), 1.0):
        student.year_graph.compare(S, rng.integers(-9, 9, (9, 4)), threshold)
    student.year_graph.compare(np.ones((1, 1)), rng.normal(size=(1, 3)), 0.5)


def judge_embedding(student, rng, A, widths, classes):
    while True:
        H, head = rng.normal(size=(len(A), widths[0])), rng.normal(size=(widths[-1], classes))
        layers = [(rng.normal(size=size), rng.normal(size=size[1])) for size in pairwise(widths)]
        scores = np.sort(right.embed_and_classify(A, H, layers, head)[0] @ head)
        if scores[-1] - scores[-2] > 0.05:
            break
    student.embed_and_classify.compare(A, H, layers, head)


@check("q4", points=1, hint="ReLU follows every layer but the last, and z comes before the head.")
def embeddings_of_deep_models(student, rng):
    """Is right on irregular graphs, with two to four layers."""
    for n, widths in [(9, (5, 7, 6)), (12, (4, 8, 5, 7)), (11, (6, 5, 7, 4, 9))]:
        judge_embedding(student, rng, random_graph(rng, n), widths, 3)


@check("q4", points=1, hint="With its loop, an isolated node has degree 1. It counts in the mean.")
def embeddings_with_lone_nodes(student, rng):
    """Is right with isolated nodes, an integer matrix, and a single layer."""
    judge_embedding(student, rng, random_graph(rng, 10, lone_nodes=2).astype(int), (3, 8), 4)
    judge_embedding(student, rng, random_graph(rng, 8, lone_nodes=1), (5, 4, 7), 2)


@check("q5", points=1)
def neighbours_of_many_items(student, rng):
    """Is right on more items, for k from 1 to n - 1."""
    for n, k in [(9, 1), (14, 5), (8, 7)]:
        assert_neighbours(student, similarities(rng, n), k)


@check("q5", points=1, hint="Leave an item out by its index, not by its rank or its similarity.")
def neighbours_with_ties(student, rng):
    """Is right with ties, twins, opposites and a vector of zeros."""
    S = similarities(rng, 11, steps=4)
    S[2, 7] = S[7, 2] = 1
    S[1, 9] = S[9, 1] = -1
    S[4] = S[:, 4] = 0
    for k in (3, 10):
        assert_neighbours(student, S, k)


def planted(rng, pieces, threshold, ties):
    """Similarities above the threshold exactly on the pieces' edges, in a shuffled order."""
    A = graphs.disjoint(*pieces)
    steps = rng.integers(1, 8, A.shape) / 32
    S = mirrored(threshold + np.where(A > 0, steps, (1 / 32 if ties else 0) - steps), 1)
    order = rng.permutation(len(A))
    return S[np.ix_(order, order)]


@check("q6", points=1, hint="Two items belong together if any path joins them, however long.")
def components_of_long_chains(student, rng):
    """Finds long and branching components, numbered in any order."""
    for threshold in (0.75, -0.25):
        pieces = [graphs.path(14), random_graph(rng, 8), graphs.star(3)]
        assert_components(student, planted(rng, pieces, threshold, ties=False), threshold)


@check("q6", points=1, hint="Every item is a node. A similarity at the threshold makes no edge.")
def components_with_lone_items(student, rng):
    """Keeps lone items apart, also at a tie or with 0 on the diagonal."""
    S = planted(rng, [random_graph(rng, 5), graphs.isolated(4), graphs.path(4)], 0.5, ties=True)
    assert_components(student, S, 0.5)
    assert_components(student, mirrored(S, 0), 0.5)
    assert_components(student, S, 1.0)


@check("q7", points=1)
def distances_round_the_world(student, rng):
    """Is right on places all over the world, in fractional and in whole degrees."""
    student.haversine_matrix.compare(rng.uniform(-20, 90, 9), rng.uniform(-80, 80, 9))
    student.haversine_matrix.compare(rng.integers(-90, -5, 7), rng.integers(-180, 181, 7))


@check("q7", points=1, hint="Rounding can push `a` just outside [0, 1].")
def distances_near_and_opposite(student, rng):
    """Is right on places that coincide, lie close together, or lie exactly opposite."""
    near = rng.uniform(30, 50, (2, 1)) + rng.uniform(0, 0.05, (2, 5))
    assert_distances(student, *near[:, [0, 1, 2, 3, 4, 1]], within_km=0.01)
    north = np.concatenate([[8, 12, 82], rng.integers(1, 180, 17) / 2])
    east = rng.integers(0, 180, 20).astype(float)
    assert_distances(student, np.r_[north, -north], np.r_[east, east - 180], within_km=10)


@check("q8", points=1)
def statistics_of_many_pairs(student, rng):
    """Is right on more places, for positive, negative and open bands."""
    for n, low, high in [(12, 0.3, np.inf), (15, -0.6, -0.1), (9, -np.inf, 0.7)]:
        S = similarities(rng, n)
        S[0, 1:4] = S[1:4, 0] = [0.5, -0.25, 0.625]
        student.distance_statistics.compare(S, mirrored(rng.uniform(1, 2e4, (n, n)), 0), low, high)


@check("q8", points=1, hint="The band excludes `low` and includes `high`. 0 km is a distance.")
def statistics_at_the_limits(student, rng):
    """Is right at the band's ends, for places 0 km apart, and for a single pair."""
    S, km = similarities(rng, 10, steps=4), mirrored(rng.uniform(1, 2e4, (10, 10)), 0)
    S[0, 1:5] = S[1:5, 0] = [0.5, 0.25, -0.25, 1]
    km[0, 2] = km[2, 0] = 0
    for low, high in [(-0.25, 0.5), (0.0, 1.0), (0.75, 1.0)]:
        student.distance_statistics.compare(S, km, low, high)


@check("q9", points=1, hint="The best rule may predict either class above its threshold.")
def rules_for_noisy_labels(student, rng):
    """Finds a best rule for noisy labels, in either direction."""
    for n, above in [(25, 0), (31, 1), (40, 0), (36, 1)]:
        x = (rng.permutation(3 * n)[:n] - n) / 4
        y = ((x > np.quantile(x, 0.3)) == above) ^ (rng.permutation(n) < 3)
        assert_best_rule(student, x, y.astype(int))
    # Outliers make the gap between the classes too narrow for a grid of thresholds to find.
    x = rng.permutation(np.r_[-700, np.arange(10) / 64, 1100]) + rng.integers(1, 9)
    assert_best_rule(student, x, (x > np.median(x)).astype(int))


@check("q9", points=1, hint="Equal values fall on the same side, and one side may be empty.")
def rules_for_awkward_labels(student, rng):
    """Finds a best rule with repeated values, and when no split beats a constant."""
    for above in (0, 1):
        x = np.repeat([0.0, 1, 2, 3], [3, 7, 3, 2]) + rng.integers(-20, 20)
        y = np.repeat([0, 1, 1, 0, 1], [5, 5, 2, 1, 2]) ^ above
        assert_best_rule(student, x, y)
        assert_best_rule(student, x[::-1].copy(), y[::-1].copy())
        order = rng.permutation(9)
        assert_best_rule(student, order / 2, (order == 4).astype(int) ^ above)
    assert_best_rule(student, np.array([rng.integers(40) / 4]), np.array([1]))
