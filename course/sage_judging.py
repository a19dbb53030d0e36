"""Judging samples by their properties and frequencies, never by the reference's own draws."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from course.arrays import Array
from gnnlab.kit import Student, as_array

Pair = tuple[int, int]
Sample = tuple[int, ...]
# From (edge_index, n, batch, fanouts, seed) to what `legal_blocks` returns.
DrawBlocks = Callable[[Array, int, Array, list[int], int], list[list[Sample]]]

# By Chernoff's bound a fair count is refused with a probability below 2 exp(-30), or 2e-13.
# A submission has fewer than 500 counts judged.
_SURPRISE = 30


def is_plausible(count: int, trials: int, chance: float) -> bool:
    """Whether an event of this chance could happen `count` times in independent trials."""
    sides = [(count, trials * chance), (trials - count, trials * (1 - chance))]
    return sum(seen * math.log(seen / due) for seen, due in sides if seen) < _SURPRISE


def _assert_even(seen: list[Any], options: list[Any], trials: int, what: str) -> None:
    """All options are equally likely to turn up in a trial, and none can do so twice in one."""
    counts, due = Counter(seen), len(seen) / len(options)
    for option in sorted(options, key=lambda option: -abs(counts[option] - due)):
        assert is_plausible(counts[option], trials, due / trials), (
            f"The sample is biased: {what} {option} came up in {counts[option]} of {trials} "
            f"draws, where about {due:.0f} are expected."
        )


def as_integers(found: object, shape: tuple[int | None, ...], what: str) -> Array:
    array = as_array(found, shape, what)
    assert array.dtype.kind in "iu" or not array.size, (
        f"{what} has the type {array.dtype}. Only integers can index an array."
    )
    return array.astype(int)


def _two(found: object, what: str, names: str) -> tuple[Any, Any]:
    assert isinstance(found, tuple | list) and len(found) == 2, f"{what} should be a pair, {names}."
    return found[0], found[1]


def _pairs(edges: Array) -> list[Pair]:
    return list(zip(*edges.tolist(), strict=True))


def _unordered(edges: Array) -> list[Pair]:
    return _pairs(np.sort(edges, axis=0))


def _assert_same(found: Iterable[Pair], wanted: Iterable[Pair], what: str) -> None:
    listed, due = Counter(found), Counter(wanted)
    missing, surplus = due - listed, listed - due
    assert not missing, "{} lacks the edge {} -> {}.".format(what, *min(missing))
    assert not surplus, "{} has one edge {} -> {} too many.".format(what, *min(surplus))


def assert_follows_generator(draw: Callable[[int], object], seed: int) -> None:
    """`draw(seed)` must have so many outcomes that two seeds never agree by chance."""
    first = draw(seed)
    assert first == draw(seed), (
        "Two generators in the same state gave different samples. Draw from `rng` only, not "
        "from `np.random` or `random`."
    )
    assert first != draw(seed + 1), (
        "Two different generators gave the same sample. Draw at random, from the `rng` given."
    )


def judge_csr(student: Student, edge_index: Array, n: int) -> None:
    student.to_csr.compare(edge_index, n)
    indptr, indices = _two(student.to_csr(edge_index, n), "The result", "(indptr, indices)")
    as_integers(indptr, (None,), "`indptr`")
    as_integers(indices, (None,), "`indices`")


def crowd(size: int, degree: int) -> tuple[Array, int, Array]:
    """(edge_index, n, nodes): `size` nodes, each with the neighbours 0, ..., degree - 1.

    One call on them is `size` draws from one law. The neighbours' own degrees all differ.
    """
    nodes = np.arange(degree, degree + size)
    inward = np.stack([np.tile(np.arange(degree), size), nodes.repeat(degree)])
    row, column = np.tril_indices(degree)
    return np.hstack([inward, [nodes[column], row]]), degree + size, nodes


def _by_target(
    edges: list[Pair], edge_index: Array, nodes: list[int], fanout: int, what: str
) -> list[Sample]:
    """The neighbours that each node drew, once the edges are known to be a legal sample."""
    inward = edge_index[:, np.isin(edge_index[1], nodes)]
    graph, degrees = set(_pairs(inward)), Counter(inward[1].tolist())
    drawn: dict[int, set[int]] = {node: set() for node in nodes}
    for source, target in edges:
        assert target in drawn and (source, target) in graph, (
            f"{what} has {source} -> {target}, which is not an edge into one of the nodes that "
            "it should draw for."
        )
        assert source not in drawn[target], f"{what} has the edge {source} -> {target} twice."
        drawn[target].add(source)
    for node, sources in drawn.items():
        assert len(sources) == min(degrees[node], fanout), (
            f"{what} gives node {node} a sample of size {len(sources)}. Its degree is "
            f"{degrees[node]} and the fan-out is {fanout}."
        )
    return [tuple(sorted(sources)) for sources in drawn.values()]


def legal_sample(found: object, edge_index: Array, nodes: Array, fanout: int) -> list[Sample]:
    """The neighbours that each of `nodes` drew."""
    edges = _pairs(as_integers(found, (2, None), "The result"))
    return _by_target(edges, edge_index, nodes.tolist(), fanout, "The result")


def judge_sample(
    student: Student, edge_index: Array, n: int, nodes: Array, fanout: int, seed: int
) -> list[Sample]:
    """The neighbours that `sample_neighbours` draws for each node."""
    csr = student.to_csr.expected(edge_index, n)
    found = student.sample_neighbours(*csr, nodes, fanout, np.random.default_rng(seed))
    return legal_sample(found, edge_index, nodes, fanout)


def assert_fair(samples: list[Sample], degree: int, fanout: int) -> None:
    """A crowd's samples favour no neighbour and, where there are few sets of them, no set."""
    singles = [neighbour for sample in samples for neighbour in sample]
    shared = f"for the nodes whose neighbours are 0 to {degree - 1},"
    _assert_even(singles, list(range(degree)), len(samples), f"{shared} the neighbour")
    if math.comb(degree, fanout) <= 25:
        sets = list(combinations(range(degree), fanout))
        _assert_even(samples, sets, len(samples), f"{shared} the set")


def _subgraph(found: object, what: str) -> tuple[list[int], list[Pair]]:
    """A pair (nodes, local_edges) as its nodes, and its edges under their original numbers."""
    listed, edges = _two(found, what, "(nodes, local_edges)")
    nodes = as_integers(listed, (None,), f"{what}: `nodes`")
    local = as_integers(edges, (2, None), f"{what}: `local_edges`")
    repeated = [node for node, times in Counter(nodes.tolist()).items() if times > 1]
    assert not repeated, f"{what} lists node {repeated[0]} more than once."
    outside = local[(local < 0) | (local >= len(nodes))]
    assert not outside.size, (
        f"{what} has {outside[0]} in `local_edges`, which is not a position among its "
        f"{len(nodes)} nodes."
    )
    return nodes.tolist(), _pairs(nodes[local])


def _assert_nodes(nodes: list[int], wanted: set[int], what: str) -> None:
    missing, surplus = wanted - set(nodes), set(nodes) - wanted
    assert not missing, f"{what} lacks node {min(missing)}."
    assert not surplus, f"{what} has node {min(surplus)}, which does not belong in it."


def _block(found: object, targets: list[int], what: str) -> tuple[list[int], list[Pair]]:
    nodes, edges = _subgraph(found, what)
    assert nodes[: len(targets)] == targets, (
        f"{what} should start its `nodes` with its targets, in order: {np.array(targets[:12])}"
        f"{' and so on' if len(targets) > 12 else ''}."
    )
    return nodes, edges


def legal_block(found: object, targets: Array, edge_index: Array) -> None:
    nodes, edges = _block(found, targets.tolist(), "The block")
    _assert_nodes(nodes, {*targets.tolist(), *edge_index[0].tolist()}, "The block")
    _assert_same(edges, _pairs(edge_index), "Read back through `nodes`, the block")


def judge_block(student: Student, targets: Array, edge_index: Array) -> None:
    legal_block(student.make_block(targets, edge_index), targets, edge_index)


def legal_blocks(
    blocks: object, edge_index: Array, batch: Array, fanouts: list[int]
) -> list[list[Sample]]:
    """What each node of the batch drew in each block, last first."""
    assert isinstance(blocks, tuple | list) and len(blocks) == len(fanouts), (
        f"The result should be a list of length {len(fanouts)}: a block for each fan-out."
    )
    targets, samples = batch.tolist(), []
    for layer in range(len(fanouts) - 1, -1, -1):
        what = f"Block {layer}"
        nodes, edges = _block(blocks[layer], targets, what)
        samples.append(_by_target(edges, edge_index, targets, fanouts[layer], what)[: len(batch)])
        _assert_nodes(nodes, {*targets, *(source for source, _ in edges)}, what)
        targets = nodes
    return samples


def judge_blocks(
    student: Student, edge_index: Array, n: int, batch: Array, fanouts: list[int], seed: int
) -> list[list[Sample]]:
    csr = student.to_csr.expected(edge_index, n)
    blocks = student.sample_blocks(*csr, batch, fanouts, np.random.default_rng(seed))
    return legal_blocks(blocks, edge_index, batch, fanouts)


def assert_fresh_blocks(draw: DrawBlocks, size: int, degree: int, seed: int) -> None:
    """Two layers are fair, are drawn apart from each other, and follow the generator."""
    edge_index, n, nodes = crowd(size, degree)
    # With every node in the batch both blocks have the same targets, so a generator that is
    # restarted repeats its sample, in whatever order the sampler visits them.
    batch = np.append(nodes, np.arange(degree))
    last, first = (one[:size] for one in draw(edge_index, n, batch, [2, 2], seed))
    assert_fair(last, degree, 2)
    assert_fair(first, degree, 2)
    same = sum(one == other for one, other in zip(first, last, strict=True))
    assert is_plausible(same, size, 1 / math.comb(degree, 2)), (
        f"{same} of {size} nodes have the same neighbours in both blocks, where chance gives "
        f"about {size / math.comb(degree, 2):.0f}. Each block should draw afresh."
    )
    assert_follows_generator(lambda s: draw(*crowd(30, degree), [2], s), seed)


def judge_fresh_blocks(student: Student, size: int, degree: int, seed: int) -> None:
    assert_fresh_blocks(partial(judge_blocks, student), size, degree, seed)


def judge_cluster(student: Student, edge_index: Array, parts: Array, chosen: Array) -> None:
    nodes, edges = _subgraph(student.cluster_batch(edge_index, parts, chosen), "The batch")
    due_nodes, due_edges = _subgraph(student.cluster_batch.expected(edge_index, parts, chosen), "")
    _assert_nodes(nodes, set(due_nodes), "The batch")
    _assert_same(edges, due_edges, "Read back through `nodes`, the batch")


def judge_split(student: Student, edge_index: Array, count: int, seed: int) -> list[Pair]:
    """The edges that `split_edges` holds out, sorted."""
    found = student.split_edges(edge_index, count, np.random.default_rng(seed))
    first, second = _two(found, "The result", "(kept, held_out)")
    kept = _pairs(as_integers(first, (2, None), "`kept`"))
    held = _unordered(as_integers(second, (2, count), "`held_out`"))
    graph = _pairs(edge_index)
    for (u, v), times in Counter(held).items():
        assert (u, v) in graph, f"`held_out` has {u} - {v}, which is not an edge."
        assert times == 1, f"`held_out` has the edge {u} - {v} more than once."
    hidden = {*held, *((v, u) for u, v in held)}
    for u, v in kept:
        assert (u, v) not in hidden, f"A leak: {u} -> {v} is in `kept`, but that edge is held out."
    _assert_same(kept, set(graph) - hidden, "`kept`")
    return sorted(held)


def many_splits(
    answers: dict[str, Any], edge_index: Array, count: int, times: int, seed: int
) -> list[Any]:
    """A driver: the held-out edges of many splits, all drawn from one generator."""
    rng = np.random.default_rng(seed)
    splits = [answers["split_edges"](edge_index.copy(), count, rng) for _ in range(times)]
    return [np.asarray(held_out).tolist() for _, held_out in splits]


def judge_fair_split(student: Student, edge_index: Array, count: int, seed: int) -> None:
    times = 400
    judge_split(student, edge_index, count, seed)
    found = student.drive(many_splits, edge_index=edge_index, count=count, times=times, seed=seed)
    held = np.sort(as_integers(found, (times, 2, count), "The list of every `held_out`"), axis=1)
    seen = [tuple(sorted(_pairs(edges))) for edges in held]
    options = list(combinations(sorted(set(_unordered(edge_index))), count))
    assert set(seen) <= set(options), f"`held_out` is not always {count} different edges."
    _assert_even(seen, options, times, "the held-out set")


def judge_negatives(
    student: Student, edge_index: Array, n: int, count: int, seed: int
) -> list[Pair]:
    """The pairs that `sample_negatives` draws, sorted."""
    found = student.sample_negatives(edge_index, n, count, np.random.default_rng(seed))
    pairs, graph = _unordered(as_integers(found, (2, count), "The result")), set(_pairs(edge_index))
    for u, v in dict.fromkeys(pairs):
        assert u >= 0 and v < n, f"The pair ({u}, {v}) is not among the nodes 0 to {n - 1}."
        assert u != v, f"The pair ({u}, {v}) joins a node to itself."
        assert (u, v) not in graph, f"The pair ({u}, {v}) is an edge of the graph."
    return sorted(pairs)


def judge_fair_negatives(
    student: Student, edge_index: Array, n: int, count: int, seed: int
) -> None:
    options = sorted(set(combinations(range(n), 2)) - set(_pairs(edge_index)))
    _assert_even(judge_negatives(student, edge_index, n, count, seed), options, count, "the pair")
