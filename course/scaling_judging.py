"""Judging the message passing answers that are not unique: CSR forms and colourings."""

from typing import Any

import numpy as np
import torch

from course import scaling_inputs
from course.arrays import Array
from course.scaling_budgets import rungs
from course.tensor_judging import Make
from gnnlab.kit import Student, as_array, assert_close
from gnnlab.kit.failures import Failure, Kind


def assert_csr(student: Student, edge_index: torch.Tensor, n: int) -> None:
    sources, targets = edge_index.numpy()
    right = student.to_csr.expected(edge_index, n)
    found = student.to_csr(edge_index, n)
    assert isinstance(found, tuple | list) and len(found) == 3, (
        "The result should be three tensors: (indptr, indices, order)."
    )
    indptr = _integers(found[0], n + 1, "`indptr`")
    indices = _integers(found[1], len(sources), "`indices`")
    order = _integers(found[2], len(sources), "`order`")
    assert_close(indptr, right[0], "`indptr`")
    assert sorted(order) == list(range(len(order))), (
        f"`order` is {order.tolist()}. It should hold each of 0, ..., m - 1 once."
    )
    assert (np.diff(targets[order]) >= 0).all(), (
        f"In your `order` the targets are {targets[order].tolist()}. They should be ascending."
    )
    assert_close(indices, sources[order], "For your `order`, `indices`")


def assert_refined(student: Student, colours: torch.Tensor, edge_index: torch.Tensor) -> None:
    inputs = {"colours": colours, "edge_index": edge_index, "generator": _seeded(0)}
    right = first_of_colour(student.refine.expected(*inputs.values()), len(colours))
    # Through a driver, so that a mistake is recognised whatever it calls its colours.
    found = as_array(student.drive(_classes, **inputs), right.shape)
    for node, (mate, right_mate) in enumerate(zip(found, right, strict=True)):
        assert mate == right_mate, (
            f"Nodes {mate} and {node} should get different colours, but you give them the same."
            if mate < right_mate
            else f"Nodes {right_mate} and {node} should get the same colour, but yours differ."
        )


def compare_csr_in_budget(student: Student, *sizes: Any, seed: int = 0) -> None:
    budgets, like = rungs("to_csr", *sizes), torch.empty(0)
    student.compare_driven(
        _csr_within,
        make=scaling_inputs.edges,
        megabytes_by_size=dict(budgets),
        _seed=seed,
        _like=like,
    )


def compare_colours_in_budget(student: Student, *sizes: Any, seed: int = 0) -> None:
    budgets, generator = rungs("refine", *sizes), _seeded(seed)
    student.compare_driven(
        _classes_within,
        make=scaling_inputs.coloured,
        megabytes_by_size=dict(budgets),
        _seed=seed,
        _generator=generator,
    )


def first_of_colour(colours: Any, n: int) -> Array:
    """For each node, the first node that has its colour."""
    if isinstance(colours, torch.Tensor):
        colours = colours.detach().cpu().numpy()
    colours = _integers(colours, n, "The result")
    if colours.min() < 0 or colours.max() >= n:
        raise Failure(Kind.PROPERTY, "The new colours should be from 0 to n - 1.")
    _, first, classes = np.unique(colours, return_index=True, return_inverse=True)
    return np.asarray(first[classes])


def _integers(found: Any, length: int, what: str) -> Array:
    array = as_array(found, (length,), what)
    if array.dtype.kind != "i":
        raise Failure(Kind.TYPE, f"{what} has the type {array.dtype}. It should be int64.")
    return array


def _seeded(seed: int) -> torch.Generator:
    return torch.Generator().manual_seed(seed)


def _classes(namespace: dict[str, Any], colours: Any, edge_index: Any, generator: Any) -> Any:
    from course.scaling_judging import first_of_colour
    from gnnlab.kit.failures import Failure, Kind

    copies = colours.clone(), edge_index.clone()
    refined = namespace["refine"](*copies, generator)
    if not (copies[0].equal(colours) and copies[1].equal(edge_index)):
        raise Failure(Kind.CHANGED_INPUT, "`refine` changed an input. Work on a copy.")
    return first_of_colour(refined, len(colours))


def _classes_within(
    namespace: dict[str, Any], make: Make, megabytes_by_size: Any, _seed: int, _generator: Any
) -> Any:
    from course.scaling_judging import first_of_colour
    from course.tensor_judging import digest, tensor
    from gnnlab.kit.budget import budget

    results = {}
    for size, megabytes in megabytes_by_size.items():
        colours, edge_index = make(size, _generator.device, _seed).values()
        with budget(megabytes):
            refined = namespace["refine"](colours, edge_index, _generator)
        first = tensor(first_of_colour(refined, len(colours)))
        results[f"size {size}"] = {"the first node of each node's colour": digest(first)}
    return results


def _csr_within(
    namespace: dict[str, Any], make: Make, megabytes_by_size: Any, _seed: int, _like: Any
) -> Any:
    from course.tensor_judging import digest
    from gnnlab.kit.budget import budget

    results = {}
    for size, megabytes in megabytes_by_size.items():
        edge_index, n = make(size, _like.device, _seed).values()
        sources, targets = edge_index.clone()
        with budget(megabytes):
            indptr, indices, order = namespace["to_csr"](edge_index, n)
        results[f"size {size}"] = {
            "indptr": digest(indptr),
            "the targets, in your order": digest(targets[order]),
            "edges not listed once": (order.bincount(minlength=len(targets)) != 1).sum(),
            "indices that are not their edge's source": (indices != sources[order]).sum(),
        }
    return results
