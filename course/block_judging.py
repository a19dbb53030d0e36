"""Judging PyTorch's samples and blocks, by the same properties and odds as NumPy's."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from course import sage_judging as sage
from course.arrays import Array
from course.block_graphs import Graph, compressed
from course.sage_judging import Sample
from course.tensor_judging import tensor
from gnnlab.kit import Student


def generator(seed: int) -> torch.Generator:
    return torch.Generator().manual_seed(seed)


def judge_sample(
    student: Student, graph: Graph, nodes: Array, fanout: int, seed: int
) -> list[Sample]:
    found = student.sample_neighbours(*map(tensor, (*graph, nodes)), fanout, generator(seed))
    return sage.legal_sample(found, graph.edge_index, nodes, fanout)


def judge_block(student: Student, targets: Array, edge_index: Array) -> None:
    sage.legal_block(student.make_block(tensor(targets), tensor(edge_index)), targets, edge_index)


def judge_blocks(
    student: Student, graph: Graph, batch: Array, fanouts: list[int], seed: int
) -> list[list[Sample]]:
    found = student.sample_blocks(*map(tensor, (*graph, batch)), fanouts, generator(seed))
    return sage.legal_blocks(found, graph.edge_index, batch, fanouts)


def crowd(size: int, degree: int) -> tuple[Graph, Array]:
    """A graph, and `size` nodes of it that each have the neighbours 0, ..., degree - 1."""
    edge_index, n, nodes = sage.crowd(size, degree)
    return compressed(edge_index, n), nodes


def judge_fairness(
    student: Student, crowds: Sequence[tuple[int, int]], fanout: int, seed: int
) -> None:
    """Each crowd, a (size, degree), is sampled fairly when they all draw in one call."""
    edges, members, n = [], [], 0
    for size, degree in crowds:
        edge_index, count, nodes = sage.crowd(size, degree)
        edges.append(edge_index + n)
        members.append(nodes + n)
        n += count
    batch = np.random.default_rng(seed).permutation(np.concatenate(members))
    drawn = judge_sample(student, compressed(np.hstack(edges), n), batch, fanout, seed)
    of_node = dict(zip(batch.tolist(), drawn, strict=True))
    for (_, degree), nodes in zip(crowds, members, strict=True):
        first = int(nodes[0]) - degree
        samples = [tuple(j - first for j in of_node[i]) for i in nodes.tolist()]
        sage.assert_fair(samples, degree, fanout)


def judge_generator(student: Student, seed: int) -> None:
    sage.assert_follows_generator(lambda one: judge_sample(student, *crowd(30, 4), 2, one), seed)


def judge_fresh_blocks(student: Student, size: int, degree: int, seed: int) -> None:
    def draw(
        edge_index: Array, n: int, batch: Array, fanouts: list[int], seed: int
    ) -> list[list[Sample]]:
        return judge_blocks(student, compressed(edge_index, n), batch, fanouts, seed)

    sage.assert_fresh_blocks(draw, size, degree, seed)


def judge_coin_tosses(student: Student, size: int, seed: int) -> None:
    """`size` nodes, too many to list, each draw one of the same two neighbours."""
    found = student.drive(_toss_coins, size=size, rng=generator(seed))
    heads, tails, drew_once = sage.as_integers(found, (3,), "The tally").tolist()
    assert min(heads, tails) >= 0 and heads + tails == drew_once == size, (
        f"Each of {size:,} nodes should draw one of its two neighbours, once."
    )
    assert sage.is_plausible(heads, size, 0.5), (
        f"The sample is biased: {heads:,} of {size:,} nodes drew the first of their two "
        f"neighbours, where about {size // 2:,} are expected. Are your random keys often equal?"
    )


def _toss_coins(namespace: dict[str, Any], size: int, rng: torch.Generator) -> list[int]:
    import torch

    from gnnlab.kit.budget import budget

    everyone = torch.arange(size + 3, device=rng.device)
    indptr, indices = 2 * (everyone - 2).clamp(min=0), everyone[:2].repeat(size)
    nodes = everyone[2:-1]
    with budget(300 * 3 * size / 1e6):
        sources, targets = namespace["sample_neighbours"](indptr, indices, nodes, 1, rng)
    drew_once = torch.bincount(targets, minlength=size + 2)[2:] == 1
    return [int(events.sum()) for events in (sources == 0, sources == 1, drew_once)]
