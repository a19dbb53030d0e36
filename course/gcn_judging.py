"""Judging the GCN answers that are not unique: a message with its update, and random weights."""

from typing import Any

import numpy as np

from course.arrays import Array
from gnnlab.kit import Student, as_array, assert_close

# A right draw fails each statistical test with a probability of about exp(-28), or 1e-12.
_SURPRISE = 28


def node_by_node(answers: dict[str, Any], A: Array, H: Array, W: Array, b: Array) -> list[Any]:
    """A driver: each node's result from `gcn_message` and `gcn_update`. A must have an edge."""
    d = A.sum(axis=1).astype(float)
    inboxes: list[list[Any]] = [[] for _ in A]
    for i, j in np.argwhere(A):
        sent = answers["gcn_message"](
            H[i].copy(), H[j].copy(), np.float64(A[i, j]), d[i], d[j], W.copy()
        )
        if sent is None:
            raise TypeError("`gcn_message` returned None. Is a `return` missing?")
        inboxes[i].append(np.array(sent, dtype=float))
    nothing = np.zeros_like(max(inboxes, key=len)[0])
    rows = [
        answers["gcn_update"](H[i].copy(), sum(inbox, nothing.copy()), d[i], W.copy(), b.copy())
        for i, inbox in enumerate(inboxes)
    ]
    if any(row is None for row in rows):
        raise TypeError("`gcn_update` returned None. Is a `return` missing?")
    return rows


def assert_is_gcn_layer(student: Student, A: Array, H: Array, W: Array, b: Array) -> None:
    """The student's message and update, however they share the work, make up the GCN layer."""
    layer = student.gcn_layer.expected(student.gcn_propagation_matrix.expected(A), H, W, b)
    rows = student.drive(node_by_node, A=A, H=H, W=W, b=b)
    assert_close(rows, layer, "The layer made of your two functions")


def drawn_matrices(student: Student, *args: Any) -> dict[str, Array]:
    """The matrices of `init_weights(*args)` by name, once their shapes are the reference's."""
    return _by_name(student.init_weights(*args), *student.init_weights.expected(*args))


def _by_name(found: object, weights: list[Array], head: Array | None) -> dict[str, Array]:
    assert isinstance(found, tuple | list) and len(found) == 2, (
        "The result should be a pair, (weights, head)."
    )
    listed = list(found[0]) if isinstance(found[0], np.ndarray) and found[0].ndim == 3 else found[0]
    assert isinstance(listed, tuple | list) and len(listed) == len(weights), (
        f"`weights` should be a list of length {len(weights)}: a matrix for each of `hidden_dims`."
    )
    parts = {f"`weights[{k}]`": pair for k, pair in enumerate(zip(listed, weights, strict=True))}
    if head is None:
        assert found[1] is None, "`head` should be None when `num_classes` is None."
    else:
        assert found[1] is not None, "`head` should be a matrix when `num_classes` is given."
        parts["`head`"] = found[1], head
    matrices = {
        name: as_array(W, right.shape, name).astype(float) for name, (W, right) in parts.items()
    }
    for name, W in matrices.items():
        assert W.size == 1 or np.ptp(W) > 0, f"Every entry of {name} is the same."
    return matrices


def assert_uniform(matrices: dict[str, Array]) -> None:
    """Each matrix, of many hundreds of entries, is a fresh draw from Glorot's distribution."""
    for name, W in matrices.items():
        limit = (6 / sum(W.shape)) ** 0.5
        ranks = (np.sort(W, axis=None) / limit + 1) / 2
        gaps = np.array([ranks[0], 1 - ranks[-1]])
        assert gaps.min() > -1e-4 and gaps.max() < _SURPRISE / W.size, (
            f"{name}, of shape {W.shape}, runs from {W.min():.4f} to {W.max():.4f}. "
            f"It should fill the range from {-limit:.4f} to {limit:.4f}."
        )
        # The Dvoretzky-Kiefer-Wolfowitz bound on how far a sample strays from its distribution.
        strays = np.abs(ranks - np.linspace(0, 1, W.size)).max()
        assert strays < (_SURPRISE / 2 / W.size) ** 0.5, (
            f"The entries of {name} are not spread evenly over their range."
        )
    entries = np.concatenate([W.ravel() for W in matrices.values()])
    assert len(np.unique(entries)) > 0.9 * len(entries), (
        "Many entries are repeated. Each entry of each matrix should be a draw of its own."
    )


def assert_follows_generator(student: Student, seed: int, *sizes: Any) -> None:
    """The weights depend on the generator that is passed, and on nothing else."""
    expected = student.init_weights.expected(*sizes, np.random.default_rng(0))
    first, again, other = (
        _by_name(student.init_weights(*sizes, np.random.default_rng(one)), *expected)
        for one in (seed, seed, seed + 1)
    )
    for name, W in first.items():
        assert np.array_equal(W, again[name]), (
            f"Two generators in the same state gave different values of {name}. Draw from `rng` "
            "only, not from `np.random`."
        )
        assert not np.array_equal(W, other[name]), (
            f"Two different generators gave the same {name}. Draw from the `rng` you are given."
        )
