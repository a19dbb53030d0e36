import numpy as np

from course import graphs
from course.attention_judging import assert_ranks_itself_first
from course.graphs import random_graph
from gnnlab.kit import check
from reference import attention as right

NO_EDGES = np.zeros((2, 0), dtype=int)


def random_edges(rng, n, **options):
    return rng.permutation(np.argwhere(random_graph(rng, n, **options))).T.copy()


def normal(rng, *shape):
    return rng.normal(scale=0.6, size=shape)


@check("q1", points=1, hint="Scores may be integers, loops and repeats count, and m may be 0.")
def softmax_on_untidy_lists(student, rng):
    """Is right on larger lists with loops, repeats, unused nodes and integer scores."""
    student.segment_softmax.compare(rng.normal(size=37), rng.integers(6, size=(2, 37)), 9)
    student.segment_softmax.compare(rng.integers(-3, 4, 23), rng.integers(1, 8, (2, 23)), 11)
    student.segment_softmax.compare(np.zeros(0), NO_EDGES, 3)


@check("q1", points=1, hint="Each target needs a shift of its own.")
def softmax_at_any_level(student, rng):
    """Is right when each target's scores lie around a level of their own, far from 0."""
    for levels in [[-3000, 2000, 0, -900, 800, 5000], [-4000, -2000, -900], [900, 4000, 2000, 0]]:
        n = len(levels)
        edge_index = np.stack([rng.integers(n, size=4 * n), rng.permutation(4 * n) % n])
        # Eighths are exact in single precision.
        scores = rng.permutation(levels)[edge_index[1]] + (rng.permutation(4 * n) - n) / 8
        student.segment_softmax.compare(scores, edge_index, n)


@check("q2", points=2)
def gat_scores_on_larger_graphs(student, rng):
    """Is right on larger directed graphs, with loops and isolated nodes."""
    for n, d, c in [(9, 4, 3), (13, 2, 5), (11, 6, 4)]:
        edge_index = np.hstack([[[2], [2]], random_edges(rng, n, directed=True, lone_nodes=1)])
        # Opposite rows give scores of both signs.
        H = rng.normal(size=(n, d))
        for signed in (H, -H):
            student.gat_scores.compare(signed, edge_index, normal(rng, d, c), *normal(rng, 2, c))


def compare_gat(student, rng, edge_index, n, heads, d, c, concat):
    W, a = normal(rng, heads, d, c), normal(rng, 2, heads, c)
    student.gat_layer.compare(rng.normal(size=(n, d)), edge_index, W, *a, concat)


@check("q3", points=1)
def gat_heads_side_by_side(student, rng):
    """Concatenates the heads on larger graphs, directed and undirected."""
    compare_gat(student, rng, random_edges(rng, 9), 9, 3, 5, 2, True)
    compare_gat(student, rng, random_edges(rng, 12, directed=True), 12, 2, 3, 4, True)


@check("q3", points=1)
def gat_heads_averaged(student, rng):
    """Averages the heads on larger graphs, directed and undirected."""
    compare_gat(student, rng, random_edges(rng, 8), 8, 4, 2, 3, False)
    compare_gat(student, rng, random_edges(rng, 11, directed=True), 11, 3, 4, 5, False)


@check("q3", points=1, hint="A node that no edge reaches still attends to itself.")
def gat_with_isolated_nodes(student, rng):
    """Copes with isolated nodes, and with no edges at all."""
    compare_gat(student, rng, random_edges(rng, 10, directed=True, lone_nodes=3), 10, 2, 4, 3, True)
    compare_gat(student, rng, NO_EDGES, 6, 3, 4, 2, True)


def gatv2_inputs(rng, edge_index, n, d, c):
    return rng.normal(size=(n, d)), edge_index, *normal(rng, 2, d, c), normal(rng, c)


@check("q4", points=1)
def gatv2_scores_on_larger_graphs(student, rng):
    """Scores larger directed graphs, loops included."""
    for n, d, c in [(8, 3, 5), (12, 6, 4)]:
        edge_index = np.hstack([[[1], [1]], random_edges(rng, n, directed=True)])
        student.gatv2_scores.compare(*gatv2_inputs(rng, edge_index, n, d, c))


@check("q4", points=2, hint="Add the loops, and take the values from `W_source`.")
def gatv2_layer_on_larger_graphs(student, rng):
    """The layer is right on directed graphs, with isolated nodes, and with no edges."""
    for n, d, c, lone in [(9, 4, 6, 0), (13, 5, 3, 2)]:
        edge_index = random_edges(rng, n, directed=True, lone_nodes=lone)
        student.gatv2_layer.compare(*gatv2_inputs(rng, edge_index, n, d, c))
    student.gatv2_layer.compare(*gatv2_inputs(rng, NO_EDGES, 6, 3, 2))


def judge_witness(student, rng, rows):
    H = rng.permutation(np.unique(rows, axis=0)).astype(float)
    assert_ranks_itself_first(student.dynamic_witness(H), H, right.gatv2_scores)


@check("q5", points=2, hint="Rows that differ must stay apart after your weights are applied.")
def witness_for_scattered_nodes(student, rng):
    """Each node ranks itself first, among up to twelve with several features."""
    for n, d in [(12, 1), (9, 3), (12, 5)]:
        judge_witness(student, rng, rng.integers(-9, 10, (n, d)))
    # Read as digits in any base up to 18, two of these rows make the same number.
    rows = np.array([(x, 1) for x in (-9, -8, -7)] + [(x, 0) for x in range(-6, 10, 3)])
    for digits in (rows, rows[:, ::-1]):
        judge_witness(student, rng, digits)


@check("q5", points=1, hint="Two rows may differ by just 1, in any one of their features.")
def witness_for_close_nodes(student, rng):
    """Each node ranks itself first, even when the rows hardly differ."""
    for d in (3, 4, 5):
        steps = np.vstack([np.zeros(d), np.eye(d), -np.eye(d)])
        judge_witness(student, rng, rng.integers(-8, 9, d) + steps)


def compare_attention(student, rng, batch, bias, d, c, v):
    H = rng.normal(size=(len(batch), d))
    student.global_attention.compare(H, batch, *normal(rng, 2, d, c), normal(rng, d, v), bias)


@check("q6", points=1, hint="Divide by the root of the keys' width, and then add the bias.")
def attention_in_larger_graphs(student, rng):
    """Is right on larger single graphs, with a bias that is not symmetric."""
    for n, d, c, v in [(9, 5, 3, 4), (12, 4, 6, 2)]:
        compare_attention(student, rng, np.zeros(n, int), rng.normal(size=(n, n)), d, c, v)


@check("q6", points=1, hint="Other graphs must take no part in a row's softmax or in its shift.")
def attention_in_shuffled_batches(student, rng):
    """Is right on batches whose nodes come in any order, and on extreme scores."""
    batch = rng.permutation(np.repeat([0, 1, 2, 3], [4, 1, 5, 3]))
    compare_attention(student, rng, batch, rng.normal(size=(13, 13)), 3, 5, 2)
    compare_attention(student, rng, batch, np.zeros((13, 13)), 6, 2, 4)
    # These scores are multiples of 1/32, which single precision holds exactly.
    levels = rng.permutation(np.resize([-2000.0, 0.0, 3000.0], 13))
    bias = (batch[:, None] == batch) * levels[:, None]
    H, W = rng.integers(-2, 3, (13, 3)).astype(float), rng.integers(-2, 3, (2, 3, 4)) / 4
    student.global_attention.compare(H, batch, *W, normal(rng, 3, 5), bias)


@check("q7", points=1, hint="The constant 1e-5 is added to the variance, under the root.")
def norm_at_any_scale(student, rng):
    """`layer_norm` is right on larger matrices, at large and tiny scales."""
    for n, d, scale in [(7, 5, 1), (4, 9, 1e-3), (8, 6, 3e-3), (5, 7, 100)]:
        student.layer_norm.compare(scale * rng.normal(size=(n, d)))


def compare_gps(student, rng, sizes, d, c, f, **options):
    A = graphs.disjoint(*(random_graph(rng, size, **options) for size in sizes))
    order = rng.permutation(len(A))
    batch = np.repeat(np.arange(len(sizes)), sizes)[order]
    W_local, W_V = normal(rng, 2, d, d)
    matrices = W_local, *normal(rng, 2, d, c), W_V, normal(rng, d, f), normal(rng, f, d)
    H = rng.normal(size=(len(A), d))
    student.gps_layer.compare(H, A[np.ix_(order, order)], batch, *matrices)


@check("q7", points=1)
def gps_on_one_graph(student, rng):
    """The layer is right on larger graphs, directed and weighted ones too."""
    compare_gps(student, rng, [9], 6, 3, 8)
    compare_gps(student, rng, [11], 7, 4, 5, directed=True, weighted=True, lone_nodes=2)


@check("q7", points=1, hint="No node may hear from another graph.")
def gps_on_batches(student, rng):
    """The layer is right on batches of graphs."""
    compare_gps(student, rng, [5, 1, 6], 8, 3, 7, directed=True)
    compare_gps(student, rng, [4, 6], 6, 5, 9, weighted=True)
    compare_gps(student, rng, [3, 4, 2, 4], 7, 2, 6)


def compare_bias(student, rng, A, K):
    order = rng.permutation(len(A))
    *b, unreachable = (rng.permutation(K + 2) + rng.uniform(-2.8, -2.2, K + 2)).tolist()
    student.distance_bias.compare(A[np.ix_(order, order)], np.array(b), unreachable)


@check("q8", points=1, hint="Every distance beyond K gets the last entry of `b`.")
def bias_of_larger_graphs(student, rng):
    """Is right on larger connected graphs, whose distances may exceed K."""
    compare_bias(student, rng, random_graph(rng, 11, density=0.15), 12)
    compare_bias(student, rng, random_graph(rng, 14, density=0.1).astype(int), 1)
    compare_bias(student, rng, graphs.path(17), 4)


@check("q8", points=1, hint="Only nodes that no path joins get `b_unreachable`.")
def bias_of_graphs_in_pieces(student, rng):
    """Is right on graphs in several pieces, with isolated nodes."""
    compare_bias(student, rng, graphs.disjoint(graphs.cycle(9), random_graph(rng, 6)), 3)
    compare_bias(student, rng, random_graph(rng, 12, lone_nodes=3).astype(int), 5)


def judge_column(student, column):
    table = student.comparison.read()
    assert isinstance(table, dict), "`comparison` should be a dict."
    for name, expected in right.comparison.items():
        row = table.get(name)
        assert isinstance(row, tuple | list) and len(row) == 4, f"{name} needs four entries."
        word = str(row[column]).strip().lower()
        word = {"true": "yes", "false": "no"}.get(word, word)
        assert word == expected[column], f"The entry of {name} should be {expected[column]!r}."


@check("q9", points=1, hint="See which nodes each layer's sum runs over.")
def table_reach(student, rng):
    """The column `reach` is right."""
    judge_column(student, 0)


@check("q9", points=1, hint="Try to make two targets rank two sources in opposite orders.")
def table_attention(student, rng):
    """The column `attention` is right."""
    judge_column(student, 1)


@check("q9", points=1, hint="Add up the coefficients that the hub and a leaf give their inputs.")
def table_star(student, rng):
    """The column `star` is right."""
    judge_column(student, 2)


@check("q9", points=1, hint="List all that the layer is told about node 0, in each graph.")
def table_rings(student, rng):
    """The column `rings` is right."""
    judge_column(student, 3)
