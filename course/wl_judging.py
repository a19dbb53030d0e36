"""Judging the answers about colour refinement that are not unique: colourings, twins and codes."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from course.arrays import Array
from course.shrinking import is_connected
from gnnlab.kit import Student, as_array

_MOST_TWIN_NODES = 12
_LARGEST_CODE = 10**15


def slow_to_settle() -> Array:
    """Twelve nodes whose classes still split in round 9. A path of n nodes needs under n / 2."""
    A = np.eye(12, k=1)
    A[7, 8] = 0
    A[[0, 0, 1, 2, 3, 4, 4, 7, 8], [5, 7, 8, 8, 9, 6, 10, 11, 11]] = 1
    return A + A.T


def assert_same_classes(student: Student, name: str, *args: Array) -> None:
    """The function `name` groups the nodes as the reference does, whatever it calls the groups."""
    answer = getattr(student, name)
    right = answer.expected(*args)
    found = _labels(answer(*args), len(right), "The result")
    _assert_same_partition(found, right.tolist(), [f"node {i}" for i in range(len(right))])


def assert_joint_classes(student: Student, A: Array, B: Array) -> None:
    right = np.concatenate(student.joint_colours.expected(A, B)).tolist()
    pair = student.joint_colours(A, B)
    if isinstance(pair, np.ndarray) and pair.ndim == 2:
        pair = list(pair)
    assert isinstance(pair, tuple | list) and len(pair) == 2, (
        "The result should be a pair, (colours_A, colours_B)."
    )
    found = _labels(pair[0], len(A), "`colours_A`") + _labels(pair[1], len(B), "`colours_B`")
    names = [f"node {i} of {name}" for name, G in [("A", A), ("B", B)] for i in range(len(G))]
    _assert_same_partition(found, right, names)


def _labels(found: Any, n: int, what: str) -> list[Any]:
    """Labels as they are: a hash may be text, or an integer too long for an array to hold."""
    listed = found.tolist() if isinstance(found, np.ndarray) else found
    one_each = isinstance(listed, tuple | list) and len(listed) == n
    if one_each and all(isinstance(label, int | str) for label in listed):
        return list(listed)
    return list(as_array(found, (n,), what).tolist())


def _assert_same_partition(found: list[Any], right: list[int], names: list[str]) -> None:
    for i, name in enumerate(names):
        mate = right.index(right[i])
        assert found[i] == found[mate], (
            f"You give {names[mate]} and {name} the colours {found[mate]} and {found[i]}. "
            "They should have the same colour."
        )
        mate = found.index(found[i])
        assert right[i] == right[mate], (
            f"You give both {names[mate]} and {name} the colour {found[i]}. "
            "They should have different colours."
        )


def read_twins(student: Student) -> tuple[Array, Array]:
    """`twin_A` and `twin_B`, once they have all that is asked of them apart from the tie."""
    found = student.twin_A.read(), student.twin_B.read()
    A, B = _twin(found[0], "`twin_A`"), _twin(found[1], "`twin_B`")
    assert sorted(A.sum(axis=1)) == sorted(B.sum(axis=1)), (
        "The two graphs have different degrees, so the first round tells them apart."
    )
    renumbering = isomorphism(A, B)
    assert renumbering is None, (
        f"This is one graph twice: nodes 0, 1, ... of `twin_A` are nodes {renumbering} of `twin_B`."
    )
    return A, B


def _twin(found: object, name: str) -> Array:
    A = as_array(found, (None, None), name)
    assert A.shape[0] == A.shape[1], f"{name} should be an adjacency matrix, which is square."
    assert 1 <= len(A) <= _MOST_TWIN_NODES, f"{name} should have 1 to {_MOST_TWIN_NODES} nodes."
    assert np.isin(A, (0, 1)).all(), f"{name} should hold only zeros and ones."
    assert (A == A.T).all(), f"{name} should be symmetric: set each edge in both directions."
    assert not A.diagonal().any(), f"{name} should have no loops."
    assert is_connected(A), f"{name} should be connected."
    A = A.astype(int)
    assert np.ptp(A.sum(axis=1)), f"{name} is regular. Its degrees should not all be equal."
    return A


def isomorphism(A: Array, B: Array) -> list[int] | None:
    """Where in B each node of A is, if they are one graph. A search, so for small graphs only."""
    a, b = A.tolist(), B.tolist()

    def views(rows: list[list[int]], placed: Sequence[int]) -> list[tuple[int, ...]]:
        """Each node's degree, and which of the placed nodes it is joined to."""
        return [(sum(row), *(row[node] for node in placed)) for row in rows]

    def extend(images: list[int]) -> list[int] | None:
        from_a, from_b = views(a, range(len(images))), views(b, images)
        if sorted(from_a) != sorted(from_b):
            return None
        if len(images) == len(a):
            return images
        for node, view in enumerate(from_b):
            fits = node not in images and view == from_a[len(images)]
            if fits and (whole := extend([*images, node])):
                return whole
        return None

    return extend([]) if len(a) == len(b) else None


def assert_sums_differ(student: Student, num_colours: int, max_size: int) -> None:
    """Try every multiset, smallest first, in exact arithmetic."""
    found = as_array(student.colour_codes(num_colours, max_size), (num_colours,)).tolist()
    assert all(code == int(code) and abs(code) <= _LARGEST_CODE for code in found), (
        "The codes should be whole numbers, none above 10**15 in absolute value."
    )
    codes = [int(code) for code in found]
    seen: dict[int, tuple[int, ...]] = {}
    for size in range(max_size + 1):
        for members in itertools.combinations_with_replacement(range(num_colours), size):
            total = sum(codes[colour] for colour in members)
            assert total not in seen, (
                f"With the codes {codes}, the multisets of colours {list(seen[total])} and "
                f"{list(members)} both add up to {total}."
            )
            seen[total] = members
