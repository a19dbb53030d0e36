import numpy as np

from course import block_autograd as autograd
from course import block_budgets as budgets
from course import block_graphs as inputs
from course import block_judging as judging
from course.sage_judging import is_plausible
from course.tensor_judging import compare_gradients, tensor
from gnnlab.kit import check
from reference import gpu_sampling as right


def seed(rng):
    return int(rng.integers(100, 2**31))


def irregular(rng, n):
    return inputs.scattered(rng, rng.permutation(np.arange(n) % 9), n)


def away_from_kinks(rng, size, steps=1):
    """A seed under which no rounding can switch a ReLU, and with it a gradient."""
    while True:
        drawn = seed(rng)
        X, y, batch, blocks, weights, lr = inputs.step_inputs(size, None, drawn).values()
        margins = []
        for _ in range(steps):
            for depth in range(1, len(blocks)):
                Z = right.sage_forward(X, blocks[:depth], size[1][depth], weights[:depth])
                margins.append(Z.abs().min())
            _, weights = right.train_step(X, y, batch, blocks, weights, lr)
        if min(margins) > 1e-4:
            return drawn


@check("q1", points=1, hint="Rows follow the order of `nodes`, and an empty row adds nothing.")
def rows_of_irregular_graphs(student, rng):
    """Is right on larger graphs, for nodes in any order and of any degree."""
    for n, b in [(19, 19), (45, 13)]:
        student.edges_into.compare(*map(tensor, (*irregular(rng, n), rng.permutation(n)[:b])))


@check("q1", points=1)
def rows_at_scale(student, rng):
    """Keeps to the budgets, for a large batch with a hub and for a small batch of a large graph."""
    budgets.rows_within(student, (4000, 1700, 3000), seed(rng))
    budgets.rows_within(student, (90_000, 17, 9), seed(rng))


@check("q2", points=1, hint="A node keeps `fanout` different neighbours, or all if it has fewer.")
def samples_on_irregular_graphs(student, rng):
    """Is legal on directed graphs with high, low and zero degrees."""
    for n, b, fanout in [(27, 27, 3), (31, 14, 1), (12, 7, 10)]:
        judging.judge_sample(student, irregular(rng, n), rng.permutation(n)[:b], fanout, seed(rng))


@check("q2", points=2, hint="Every set of neighbours is equally likely, for each node on its own.")
def samples_are_unbiased(student, rng):
    """Favours no neighbour, no set and no part of a hub's row, and depends on `rng` alone."""
    judging.judge_fairness(student, [(2500, 4), (300, 3), (100, 20)], 2, seed(rng))
    judging.judge_fairness(student, [(600, 5)], 4, seed(rng))
    hubs, degree, fanout = 40, 600, 5
    graph = inputs.Graph(
        degree * np.arange(degree + 1).clip(max=hubs), np.tile(range(degree), hubs)
    )
    drawn = np.ravel(judging.judge_sample(student, graph, np.arange(hubs), fanout, seed(rng)))
    for count in np.bincount(drawn // (degree // 4), minlength=4).tolist():
        assert is_plausible(count, len(drawn), 1 / 4)
    judging.judge_generator(student, seed(rng))


@check("q2", points=1)
def samples_at_scale(student, rng):
    """Keeps to the budgets, for a large batch with a hub and for a small batch of a large graph."""
    budgets.sample_within(student, (4000, 1200, 3500), 2, seed(rng))
    budgets.sample_within(student, (90_000, 14, 9), 3, seed(rng))


@check(
    "q2",
    points=1,
    heavy=True,
    hint="In a large batch, float32 keys such as `owners + rand` are often equal.",
)
def huge_samples_are_unbiased(student, rng):
    """Is still fair when half a million nodes draw at once."""
    for size in (4000, 500_000):
        judging.judge_coin_tosses(student, size, seed(rng))


@check(
    "q3", points=2, hint="The targets come first, in their order, whether or not they have edges."
)
def larger_blocks(student, rng):
    """Is right on larger blocks, with shared sources and targets that have no edges."""
    for size in [(50, 11), (5000, 23)]:
        judging.judge_block(student, *inputs.targets_and_edges(size, seed(rng)))


@check("q3", points=1)
def blocks_at_scale(student, rng):
    """Is right, within the budgets, for a large block and a small block of a huge graph."""
    budgets.block_within(student, (5000, 1800), seed(rng))
    budgets.block_within(student, (3_000_000, 35), seed(rng))
    # Numbers that float32 cannot tell apart.
    targets, edges = inputs.targets_and_edges((50, 11), seed(rng))
    judging.judge_block(student, targets + 2**26, edges + 2**26)


@check("q4", points=1, hint="A block's targets are all the nodes of the block after it.")
def larger_mini_batches(student, rng):
    """Gives blocks that fit together, on directed graphs and for up to three layers."""
    for n, b, fanouts in [(40, 6, [4, 2]), (90, 4, [2, 1, 3])]:
        judging.judge_blocks(student, irregular(rng, n), rng.permutation(n)[:b], fanouts, seed(rng))


@check("q4", points=1, hint="Every block draws afresh, from the one generator that is passed in.")
def blocks_are_independent(student, rng):
    """Each block is a fair sample of its own."""
    judging.judge_fresh_blocks(student, 200, 5, seed(rng))


@check("q4", points=1)
def mini_batches_at_scale(student, rng):
    """Keeps to the budgets, for a large batch and for a small batch of a large graph."""
    budgets.blocks_within(student, 3000, 400, [3], seed(rng))
    budgets.blocks_within(student, 160_000, 5, [3, 2], seed(rng))


@check("q5", points=1, hint="The mean is over the edges into a target, and is 0 if it has none.")
def layer_on_blocks(student, rng):
    """Is right on larger blocks, and on a whole graph."""
    for size in [(31, 13, 3, 5), (17, 17, 4, 2)]:
        student.sage_layer.compare(*inputs.layer_inputs(size, None, seed(rng)).values())


@check("q5", points=1, hint="Gradients reach H both through a node's own row and through its mean.")
def layer_gradients(student, rng):
    """Has the right gradients with respect to H and W."""
    given = inputs.layer_inputs((29, 14, 5, 3), None, seed(rng))
    compare_gradients(student, "sage_layer", ("H", "W"), **given)


@check("q5", points=1)
def layer_at_scale(student, rng):
    """Keeps to the budgets on a large block."""
    budgets.layer_within(student, (5000, 1900, 7, 5), seed(rng))


@check("q6", points=1, hint="ReLU follows every layer but the last.")
def larger_networks(student, rng):
    """Is right for networks of two and four layers."""
    for size in [(70, (41, 19, 7), (3, 6, 5)), (90, (60, 37, 22, 11, 6), (4, 7, 7, 5, 3))]:
        student.sage_forward.compare(*inputs.forward_inputs(size, None, seed(rng)).values())


@check("q6", points=1, hint="Gradients pass back through every layer, as far as X.")
def gradients_of_a_deep_network(student, rng):
    """Has the right gradients with respect to X and every weight."""
    size = (60, (38, 21, 12, 7), (3, 6, 5, 4))
    given = inputs.forward_inputs(size, None, away_from_kinks(rng, size))
    student.compare_driven(autograd.network_gradients, **given)


@check("q6", points=1)
def network_at_scale(student, rng):
    """Keeps to the budgets for a mini-batch of a large graph."""
    budgets.forward_within(student, (50_000, (130, 45, 15), (7, 6, 4)), seed(rng))


@check("q7", points=1, hint="The loss is the mean over the batch, taken before the step.")
def step_of_a_deep_network(student, rng):
    """Gives the right loss and weights for three layers."""
    size = (60, (39, 23, 13, 7), (3, 6, 5, 4))
    given = inputs.step_inputs(size, None, away_from_kinks(rng, size)) | {"lr": 0.4}
    student.train_step.compare(*given.values())


@check("q7", points=1, hint="A step leaves behind neither history nor an old gradient.")
def steps_follow_each_other(student, rng):
    """Is right when it is given the weights that it returned."""
    size = (50, (33, 17, 9), (4, 6, 3))
    given = inputs.step_inputs(size, None, away_from_kinks(rng, size, steps=2))
    student.compare_driven(autograd.two_steps, **given)


@check("q7", points=1)
def steps_at_scale(student, rng):
    """Keeps to the budgets, for a large batch and for a small batch of a large graph."""
    budgets.step_within(student, (3000, (2100, 1300), (5, 7)), seed(rng))
    budgets.step_within(student, (30_000, (70, 25), (3, 7)), seed(rng))


@check("q8", points=1, hint="Every chunk reads the whole of the layer before, left as it was.")
def inference_on_irregular_graphs(student, rng):
    """Is right for up to three layers, with chunks that do not divide the graph."""
    for size in [(23, (0, 7), (3, 5), 9), (31, (0, 5), (4, 4, 4, 2), 17)]:
        student.infer_layerwise.compare(*inputs.inference_inputs(size, None, seed(rng)).values())
    given = inputs.inference_inputs((14, (0, 4), (3, 5, 2), 20), None, seed(rng))
    student.compare_driven(autograd.inference_with_leaves, **given)


@check("q8", points=1)
def inference_in_chunks(student, rng):
    """Keeps to the budgets on a graph with many more edges than nodes."""
    budgets.inference_within(student, (590, (75, 85), (48, 48), 50), seed(rng))
    size = (590, (75, 85), (4, 48, 48), 60)
    budgets.inference_within(student, size, seed(rng), inputs.inference_inputs_with_leaves)


@check("q8", points=2, heavy=True)
def inference_on_a_million_nodes(student, rng):
    """Is right, and keeps to the budgets, on a million nodes and five million edges."""
    for n in (7000, 1_000_000):
        budgets.inference_within(student, (n, (0, 10), (6, 6, 3), n // 8 + 1), seed(rng))
