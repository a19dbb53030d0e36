import numpy as np

from course import graphs
from course.embedding_judging import (
    assert_best_rule,
    assert_components,
    assert_distances,
    assert_neighbours,
)
from gnnlab.kit import Question, check

PAIRWISE = ("sklearn", "scipy.spatial")
GRAPHS = ("scipy.sparse.csgraph", "scipy.cluster", "networkx", "sklearn", "torch_geometric")
QUESTIONS = [
    Question("q1", "Filling the gaps", ("fill_gaps",)),
    Question("q2", "Cosine similarity", ("cosine_matrix",), without=PAIRWISE),
    Question("q3", "A city as a graph", ("year_graph",)),
    Question("q4", "The pre-final vector", ("embed_and_classify",), without=("torch_geometric",)),
    Question("q5", "Nearest neighbours", ("nearest_neighbours",), without=("sklearn",)),
    Question("q6", "Components of the meta-graph", ("meta_components",), without=GRAPHS),
    Question("q7", "Distances on a sphere", ("haversine_matrix",), without=("sklearn",)),
    Question("q8", "How far apart are similar cities?", ("distance_statistics",)),
    Question("q9", "A one-threshold baseline", ("fit_threshold",), without=("sklearn",)),
]
GAP = np.nan


def symmetric(n, upper, diagonal=1.0):
    """The matrix with these entries above its diagonal, row by row."""
    M = np.zeros((n, n))
    M[np.triu_indices(n, 1)] = upper
    return M + M.T + diagonal * np.eye(n)


THREE = symmetric(3, [0.75, 0.25, -0.5])
FOUR = symmetric(4, [0.25, -0.875, 0.75, 0.5, 0.125, 0.625])


@check("q1", points=1)
def gaps_in_short_years(student, rng):
    """Fills gaps inside a year and at its ends, and drops the right years."""
    for T, max_missing in [
        ([[1, GAP, 5, 9]], 2),
        ([[0, GAP, GAP, 6, 7]], 3),
        ([[GAP, 2, 4, GAP], [8, 0, GAP, 2]], 3),
        ([[GAP, 2, 3, 7], [GAP, GAP, GAP, GAP], [5, GAP, GAP, 2], [4, 3, 1, 1]], 1),
        ([[3, 1, 2], [1, GAP, 2], [0, 4, 4]], 0),
    ]:
        student.fill_gaps.compare(np.array(T, dtype=float), max_missing)


@check("q2", points=1)
def cosines_of_few_rows(student, rng):
    """Is right on a few rows: of integers, with a row of zeros, and very short."""
    X = np.array([[3.0, 4.0], [4.0, 3.0], [-8.0, 6.0]])
    for rows in [X, graphs.features(4, 3), X.astype(int), X * [[1], [0], [1]], 1e-12 * X]:
        student.cosine_matrix.compare(rows)
    student.cosine_matrix.compare(np.array([[1.0, -1.0], [3.0, 4.0]]))


@check("q3", points=1)
def graphs_of_few_years(student, rng):
    """Is right on two to four years, also where a similarity equals the threshold."""
    for S, threshold in [(symmetric(2, [0.25]), 0.5), (THREE, 0.5), (THREE, 0.25), (FOUR, 0.5)]:
        student.year_graph.compare(S, graphs.features(len(S), 5), threshold)
    student.year_graph.compare(THREE, np.array([[1, 0], [2, 5], [2, 2]]), -0.75)


@check("q4", points=1)
def embeddings_of_small_graphs(student, rng):
    """Is right on small graphs, with one, two and three layers."""
    for A, widths in [
        (graphs.path(2), [3, 4]),
        (graphs.path(3), [2, 5]),
        (graphs.kite(), [3, 2, 5]),
        (graphs.isolated_ladder()[1], [2, 4, 6]),
        (graphs.two_rings(), [2, 3, 5, 4]),
    ]:
        layers = [
            (graphs.features(widths[k], widths[k + 1]) / 4, graphs.features(widths[k + 1]) / 2)
            for k in range(len(widths) - 1)
        ]
        H, head = graphs.features(len(A), widths[0]), graphs.features(widths[-1], 3)
        student.embed_and_classify.compare(A, H, layers, head)


@check("q5", points=1)
def neighbours_of_few_items(student, rng):
    """Lists the most similar others in order, also for twins and for a vector of zeros."""
    twins = symmetric(3, [1, 0.5, 0.5])
    with_zeros = symmetric(3, [0, 0, -0.5], diagonal=[0, 1, 1])
    for S, k in [(THREE, 1), (THREE, 2), (twins, 1), (with_zeros, 2), (FOUR, 2), (FOUR, 3)]:
        assert_neighbours(student, S, k)


@check("q6", points=1)
def components_of_few_items(student, rng):
    """Follows chains of any length, and gives each lone item a label of its own."""
    order = [0, 5, 2, 4, 1, 3]
    chain = 0.75 * graphs.path(6)[np.ix_(order, order)] + np.eye(6)
    for S, threshold in [
        (THREE, 0.5),
        (THREE, 0.25),
        (THREE, 0.875),
        (FOUR, 0.375),
        (FOUR, 0.625),
        (FOUR, 0.6875),
        (chain, 0.5),
    ]:
        assert_components(student, S, threshold)


@check("q7", points=1)
def distances_between_few_places(student, rng):
    """Is right along the equator, to a pole, across the date line, and between real cities."""
    for lat, lon in [
        ([0, 0], [0, 90]),
        ([0, 90, 60], [0, 0, 90]),
        ([-18.0, -14.0], [178.0, -172.0]),
        ([35.69, 57.71, -33.87], [139.69, 11.97, 151.21]),
    ]:
        student.haversine_matrix.compare(np.array(lat), np.array(lon))


@check("q7", points=1)
def distances_between_opposite_places(student, rng):
    """Gives about 20,015 km, and no NaN, for places exactly opposite each other."""
    for north in [np.array([8.0]), np.arange(2.0, 90, 5)]:
        lon = np.repeat([0.0, 180.0], len(north))
        assert_distances(student, np.concatenate([north, -north]), lon, within_km=10)


@check("q8", points=1)
def statistics_of_few_pairs(student, rng):
    """Counts each pair once, minds the band's ends, and keeps pairs that are 0 km apart."""
    three = symmetric(3, [100, 700, 400], diagonal=0)
    four = symmetric(4, [300, 900, 0, 200, 1400, 500], diagonal=0)
    for S, km, low, high in [
        (THREE, three, 0.0, 0.875),
        (THREE, three, 0.0, 1.0),
        (FOUR, four, 0.125, 0.625),
        (FOUR, four, 0.375, 0.875),
        (FOUR, four, -np.inf, np.inf),
    ]:
        student.distance_statistics.compare(S, km, low, high)


@check("q9", points=1)
def rules_for_few_items(student, rng):
    """Finds a best rule in either direction, with repeated values, and when no split helps."""
    for x, y in [
        ([1, 2], [0, 1]),
        ([1, 2, 9], [1, 0, 0]),
        ([9, 1, 3, 2], [1, 0, 1, 1]),
        ([1, 2, 3], [1, 1, 1]),
        ([1, 2, 2, 2, 3, 3], [0, 0, 1, 1, 1, 1]),
        ([1, 2, 3, 4, 5], [0, 0, 1, 0, 0]),
        ([7, 1, 2, 3, 20, 5, 6], [0, 1, 1, 0, 1, 0, 0]),
        ([0, 1, 1.125, 500], [0, 0, 1, 1]),
    ]:
        assert_best_rule(student, np.array(x, dtype=float), np.array(y))
