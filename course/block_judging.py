"""Judging PyTorch's samples and blocks, by the same properties and odds as NumPy's."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from course import sage_judging as sage
from course.arrays import Array
from course.block_graphs import Graph, compressed
from course.tensor_judging import tensor
from gnnlab.kit import Student

Sample = tuple[int, ...]


def generator(seed: int) -> torch.Generator:
    return torch.Generator().manual_seed(seed)


def legal_sample(found: object, graph: Graph, nodes: Array, fanout: int) -> list[Sample]:
    """The neighbours that each of `nodes` drew."""
    edges = sage._pairs(sage._integers(found, (2, None), "The result"))
    return sage._by_target(edges, graph.into(nodes), nodes.tolist(), fanout, "The result")


def legal_block(found: object, targets: Array, edge_index: Array) -> None:
    nodes, edges = sage._block(found, targets.tolist(), "The block")
    sage._assert_nodes(nodes, {*targets.tolist(), *edge_index[0].tolist()}, "The block")
    sage._assert_same(edges, sage._pairs(edge_index), "Read back through `nodes`, the block")


def legal_blocks(
    found: object, graph: Graph, batch: Array, fanouts: list[int]
) -> list[list[Sample]]:
    """What each node of the batch drew in each block, last first."""
    assert isinstance(found, tuple | list) and len(found) == len(fanouts), (
        f"The result should be a list of length {len(fanouts)}: a block for each fan-out."
    )
    targets, samples = batch.tolist(), []
    for layer in reversed(range(len(fanouts))):
        what = f"Block {layer}"
        nodes, edges = sage._block(found[layer], targets, what)
        drawn = sage._by_target(edges, graph.into(np.array(targets)), targets, fanouts[layer], what)
        sage._assert_nodes(nodes, {*targets, *(source for source, _ in edges)}, what)
        samples.append(drawn[: len(batch)])
        targets = nodes
    return samples


def judge_sample(
    student: Student, graph: Graph, nodes: Array, fanout: int, seed: int
) -> list[Sample]:
    found = student.sample_neighbours(*map(tensor, (*graph, nodes)), fanout, generator(seed))
    return legal_sample(found, graph, nodes, fanout)


def judge_block(student: Student, targets: Array, edge_index: Array) -> None:
    legal_block(student.make_block(tensor(targets), tensor(edge_index)), targets, edge_index)


def judge_blocks(
    student: Student, graph: Graph, batch: Array, fanouts: list[int], seed: int
) -> list[list[Sample]]:
    found = student.sample_blocks(*map(tensor, (*graph, batch)), fanouts, generator(seed))
    return legal_blocks(found, graph, batch, fanouts)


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
    """Two layers are fair, are drawn apart from each other, and follow the generator."""
    graph, nodes = crowd(size, degree)
    # With every node in the batch both blocks have the same targets, so a generator that is
    # restarted repeats its sample.
    batch = np.append(nodes, np.arange(degree))
    last, first = (one[:size] for one in judge_blocks(student, graph, batch, [2, 2], seed))
    sage.assert_fair(last, degree, 2)
    sage.assert_fair(first, degree, 2)
    same = sum(one == other for one, other in zip(first, last, strict=True))
    assert sage.is_plausible(same, size, 1 / math.comb(degree, 2)), (
        f"{same} of {size} nodes have the same neighbours in both blocks, where chance gives "
        f"about {size / math.comb(degree, 2):.0f}. Each block should draw afresh."
    )
    sage.assert_follows_generator(
        lambda one: judge_blocks(student, *crowd(30, degree), [2], one), seed
    )


def judge_coin_tosses(student: Student, size: int, seed: int) -> None:
    """`size` nodes, too many to list, each draw one of the same two neighbours."""
    found = student.drive(_toss_coins, size=size, rng=generator(seed))
    heads, tails, drew_once = sage._integers(found, (3,), "The tally").tolist()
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
