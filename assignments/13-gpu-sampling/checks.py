import numpy as np

from course import block_autograd as autograd
from course import block_budgets as budgets
from course import block_graphs as inputs
from course import block_judging as judging
from course.graphs import features
from course.tensor_judging import compare_gradients, tensor
from gnnlab.kit import Question, check

QUESTIONS = [
    Question("q1", "Many rows at once", ("edges_into",)),
    Question("q2", "Sampling without a loop", ("sample_neighbours",), needs=("q1",)),
    Question("q3", "Renumbering without a table", ("make_block",)),
    Question("q4", "A mini-batch", ("sample_blocks",), needs=("q1", "q2", "q3")),
    Question("q5", "The mean layer", ("sage_layer",)),
    Question("q6", "The network on a mini-batch", ("sage_forward",), needs=("q5",)),
    Question("q7", "A training step", ("train_step",), needs=("q5", "q6")),
    Question("q8", "Layer-wise inference", ("infer_layerwise",)),
]


def arrows(pairs):
    """The text "01 21" stands for the edges 0 -> 1 and 2 -> 1."""
    return np.array([list(map(int, pair)) for pair in pairs.split()], dtype=int).reshape(-1, 2).T


WORKED = inputs.compressed(arrows("10 01 21 31 03 23"), 4)
FUNNEL = inputs.compressed(arrows("10 20 30 40 50 21 31 51 02 64 65 35"), 7)  # 3, 6 hear nobody


@check("q1", points=1)
def rows_of_small_graphs(student, rng):
    """Is right on small graphs, for nodes out of order and nodes with no neighbours."""
    for graph, nodes in [(WORKED, [3, 2, 1]), (FUNNEL, [5, 0, 2, 6]), (FUNNEL, [3])]:
        student.edges_into.compare(*map(tensor, (*graph, nodes)))


@check("q1", points=1)
def rows_within_budget(student, rng):
    """Keeps to the budgets: for 1,500 nodes with a hub among them, and for 20 out of 80,000."""
    budgets.rows_within(student, (3000, 1500, 2500), 0)
    budgets.rows_within(student, (80_000, 20, 6), 1)


@check("q2", points=1)
def samples_are_legal(student, rng):
    """Draws true neighbours, as many as it should, and none twice."""
    judging.judge_sample(student, WORKED, np.array([3, 1]), 2, 0)
    for nodes, fanout in [([3], 2), ([5, 3, 0, 1], 3), (range(7), 6)]:
        judging.judge_sample(student, FUNNEL, np.array(nodes), fanout, 1)


@check("q2", points=1, hint="A draw without `generator=rng` uses PyTorch's global generator.")
def samples_are_fair(student, rng):
    """Every set of two neighbours is equally likely, and `rng` alone decides."""
    judging.judge_fairness(student, [(1500, 4)], 2, 2)
    judging.judge_generator(student, 3)


@check("q2", points=1)
def samples_within_budget(student, rng):
    """Keeps to the budgets: for 1,200 nodes with a hub among them, and for 15 out of 80,000."""
    budgets.sample_within(student, (4000, 1200, 3000), 3, 4)
    budgets.sample_within(student, (80_000, 15, 6), 2, 5)


@check("q3", points=1)
def small_blocks(student, rng):
    """Puts the targets first, lists each node once, and keeps every edge."""
    for targets, edges in [
        ([5, 2], "75 25 72"),
        ([6, 1, 4], "36 84 04"),
        ([4, 7, 0], "47 70 94 90 20"),
        ([3, 1], ""),
    ]:
        judging.judge_block(student, np.array(targets), arrows(edges))


@check("q3", points=1)
def blocks_within_budget(student, rng):
    """Keeps to the budgets: for 1,500 targets, and for 40 out of two million nodes."""
    budgets.block_within(student, (4000, 1500), 0)
    budgets.block_within(student, (2_000_000, 40), 1)


@check("q4", points=1)
def small_mini_batches(student, rng):
    """Gives blocks that fit together, in the layers' order, each drawn afresh with its fan-out."""
    judging.judge_blocks(student, WORKED, np.array([0]), [3, 3], 0)
    judging.judge_blocks(student, FUNNEL, np.array([3, 0]), [1, 3, 2], 1)
    judging.judge_fresh_blocks(student, 60, 4, 2)


@check("q4", points=1)
def mini_batches_within_budget(student, rng):
    """Keeps to the budgets: for a batch of 300, and for 4 nodes out of 150,000."""
    budgets.blocks_within(student, 2000, 300, [2], 3)
    budgets.blocks_within(student, 150_000, 4, [2, 3], 4)


@check("q5", points=1)
def layer_on_small_blocks(student, rng):
    """Is right, also for a target with no edges, and has the right gradients."""
    H, W = tensor([[1.0], [2.0], [5.0]]), tensor([[1.0], [10.0]])
    student.sage_layer.compare(H, tensor(arrows("10 20")), 2, W)
    student.sage_layer.compare(H, tensor(arrows("")), 2, W)
    H, W, edges = tensor(features(5, 2)), tensor(features(4, 3)), tensor(arrows("42 10 31 40 30"))
    student.sage_layer.compare(H, edges, 3, W)
    compare_gradients(student, "sage_layer", ("H", "W"), H=H, edge_index=edges, num_targets=3, W=W)


@check("q5", points=1)
def layer_within_budget(student, rng):
    """Keeps to the budgets on a block of 4,000 nodes and 1,600 targets."""
    budgets.layer_within(student, (4000, 1600, 8, 6), 0)


@check("q6", points=1)
def small_networks(student, rng):
    """Is right for one layer and for two, and has the right gradients."""
    for size in [(6, (4, 3), (1, 2)), (9, (7, 5, 3), (2, 4, 3))]:
        given = inputs.forward_inputs(size, None, 1)
        student.sage_forward.compare(*given.values())
    student.compare_driven(autograd.network_gradients, **given)


@check("q6", points=1)
def network_within_budget(student, rng):
    """Keeps to the budgets when a mini-batch reads 100 of the 40,000 rows of X."""
    budgets.forward_within(student, (40_000, (100, 40, 12), (8, 6, 3)), 2)


@check("q7", points=1)
def small_steps(student, rng):
    """Is right for one layer and for two, and for two steps in a row."""
    for size in [(6, (4, 3), (1, 2)), (9, (7, 5, 3), (2, 4, 3))]:
        given = inputs.step_inputs(size, None, 1)
        student.train_step.compare(*given.values())
    student.compare_driven(autograd.two_steps, **given)


@check("q7", points=1)
def step_within_budget(student, rng):
    """Keeps to the budgets: for a batch of 1,200, and for 20 nodes out of 30,000."""
    budgets.step_within(student, (3000, (2000, 1200), (4, 6)), 2)
    budgets.step_within(student, (30_000, (60, 20), (4, 6)), 3)


@check("q8", points=1)
def inference_on_small_graphs(student, rng):
    """Is right whatever the size of a chunk, and keeps no autograd history."""
    X, W = tensor([[1.0], [2.0], [5.0], [3.0]]), tensor([[1.0], [-1.0]])
    for weights, chunk_size in [([W], 9), ([W, W], 2)]:
        student.infer_layerwise.compare(*map(tensor, WORKED), X, weights, chunk_size)
    given = inputs.inference_inputs((7, (0, 4), (2, 4, 3), 5), None, 0)
    student.infer_layerwise.compare(*given.values())
    student.compare_driven(autograd.inference_with_leaves, **given)


@check("q8", points=1)
def inference_within_budget(student, rng):
    """Keeps to the budgets: on 6,000 nodes of low degree, and on 600 nodes of degree 80."""
    budgets.inference_within(student, (6000, (0, 6), (8, 8, 3), 2000), 1)
    budgets.inference_within(student, (600, (75, 85), (48, 48), 50), 2)
    size = (600, (75, 85), (4, 48, 48), 60)
    budgets.inference_within(student, size, 3, inputs.inference_inputs_with_leaves)
