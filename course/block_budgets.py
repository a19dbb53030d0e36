"""The mini-batch tasks' memory budgets, as their docstrings state them, and checks within them.

Where a budget depends on what is drawn, it is worked out for the largest possible draw.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import torch

from course import block_graphs as inputs
from course import block_judging as judging
from course.sage_judging import legal_block, legal_blocks, legal_sample
from course.tensor_judging import Make, compare_within, tensor
from gnnlab.kit import Student

MB = 1e6


def rows_within(student: Student, size: tuple[int, int, int], seed: int) -> None:
    graph, nodes = inputs.graph_and_batch(size, seed)
    allowed = 200 * (len(nodes) + graph.into(nodes).shape[1])
    compare_within(student, "edges_into", inputs.row_inputs, (size, allowed / MB), seed=seed)


def sample_within(student: Student, size: tuple[int, int, int], fanout: int, seed: int) -> None:
    graph, nodes = inputs.graph_and_batch(size, seed)
    allowed = _for_sample(len(nodes), fanout, graph.into(nodes).shape[1])
    found = _drawn(student, "sample_neighbours", size, fanout, allowed, seed)
    legal_sample(found, graph.edge_index, nodes, fanout)


def block_within(student: Student, size: tuple[int, int], seed: int) -> None:
    targets, edges = inputs.targets_and_edges(size, seed)
    megabytes = _for_block(len(targets), edges.shape[1]) / MB
    found = student.drive(
        _relabel, targets=tensor(targets), edge_index=tensor(edges), megabytes=megabytes
    )
    legal_block(found, targets, edges)


def blocks_within(student: Student, n: int, b: int, fanouts: list[int], seed: int) -> None:
    largest_degree, targets, allowed = 6, b, 0
    for fanout in reversed(fanouts):
        allowed += _for_sample(targets, fanout, targets * largest_degree)
        allowed += _for_block(targets, targets * fanout)
        targets = min(n, targets * (1 + fanout))
    size = (n, b, largest_degree)
    found = _drawn(student, "sample_blocks", size, fanouts, allowed, seed)
    graph, batch = inputs.graph_and_batch(size, seed)
    legal_blocks(found, graph.edge_index, batch, fanouts)


def layer_within(student: Student, size: tuple[int, int, int, int], seed: int) -> None:
    allowed = _for_layer(*size)
    compare_within(student, "sage_layer", inputs.layer_inputs, (size, allowed / MB), seed=seed)


def forward_within(student: Student, size: Any, seed: int) -> None:
    allowed = _for_network(size)
    compare_within(student, "sage_forward", inputs.forward_inputs, (size, allowed / MB), seed=seed)


def step_within(student: Student, size: Any, seed: int) -> None:
    allowed = 3 * _for_network(size)
    compare_within(student, "train_step", inputs.step_inputs, (size, allowed / MB), seed=seed)


def inference_within(
    student: Student, size: Any, seed: int, make: Make = inputs.inference_inputs
) -> None:
    n, (_, largest_degree), widths, chunk_size = size
    f, c = max(widths), chunk_size * (1 + largest_degree)
    allowed = 32 * n * f + (200 + 16 * f) * c
    compare_within(student, "infer_layerwise", make, (size, allowed / MB), seed=seed)


def _for_sample(b: int, fanout: int, degrees: int) -> int:
    return 300 * (b * fanout + degrees)


def _for_block(b: int, e: int) -> int:
    return 400 * (b + e)


def _for_layer(s: int, targets: int, f: int, f_out: int) -> int:
    return (100 + 16 * (f + f_out)) * (s + inputs.MOST_BLOCK_DEGREE * targets)


def _for_network(size: Any) -> int:
    _, rows, widths = size
    layers = zip(pairwise(rows), pairwise(widths), strict=True)
    return sum(_for_layer(*heights, *breadths) for heights, breadths in layers)


def _drawn(
    student: Student, answer: str, size: Any, fanout: int | list[int], allowed: int, seed: int
) -> object:
    return student.drive(
        _draw,
        answer=answer,
        make=inputs.row_inputs,
        size=size,
        fanout=fanout,
        megabytes=allowed / MB,
        rng=judging.generator(seed),
    )


def _draw(
    namespace: dict[str, Callable[..., Any]],
    answer: str,
    make: Make,
    size: Any,
    fanout: int | list[int],
    megabytes: float,
    rng: torch.Generator,
) -> Any:
    from gnnlab.kit.budget import budget

    graph_and_nodes = make(size, rng.device, rng.initial_seed()).values()
    with budget(megabytes):
        return namespace[answer](*graph_and_nodes, fanout, rng)


def _relabel(namespace: dict[str, Any], targets: Any, edge_index: Any, megabytes: float) -> Any:
    from gnnlab.kit.budget import budget

    with budget(megabytes):
        return namespace["make_block"](targets, edge_index)
