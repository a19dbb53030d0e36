"""Finding the smallest graph on which a property fails, while the student waits."""

import contextlib
from collections.abc import Callable, Iterator

import numpy as np

from course.arrays import Array
from gnnlab.kit import Stopped


@contextlib.contextmanager
def shrinking(
    A: Array, holds: Callable[[Array], None], allowed: Callable[[Array], bool] = lambda A: True
) -> Iterator[None]:
    """If the block fails on A, report the least part of A on which `holds` fails instead.

    `allowed` says whether a smaller graph is still one that the task promises.
    """
    try:
        yield
    except Stopped:
        raise
    except AssertionError:
        least: Array | None = A
        while least is not None:
            A = least
            least = next((B for B in _simplifications(A) if allowed(B) and _fails(holds, B)), None)
        holds(A)  # again, so that this call is the one shown
        raise


def is_connected(A: Array) -> bool:
    reached = np.arange(len(A)) == 0
    for _ in A:
        reached |= ((A != 0) | (A.T != 0))[reached].any(axis=0)
    return bool(reached.all())


def _fails(holds: Callable[[Array], None], A: Array) -> bool:
    try:
        holds(A)
    except Stopped:
        raise
    except AssertionError:
        return True
    return False


def _simplifications(A: Array) -> Iterator[Array]:
    """Without a node, without an edge, without weights. An undirected graph stays so."""
    for node in reversed(range(len(A) if len(A) > 1 else 0)):
        yield np.delete(np.delete(A, node, axis=0), node, axis=1)
    undirected = (A == A.T).all()
    for i, j in np.argwhere(np.triu(A) if undirected else A):
        B = A.copy()
        B[i, j] = 0
        B[j, i] *= not undirected
        yield B
    if not np.isin(A, (0, 1)).all():
        yield (A != 0).astype(A.dtype)
