"""A labelled graph and a memory gauge for the mini-batch experiments."""

import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from course.block_graphs import compressed
from course.tensor_judging import tensor
from gnnlab.kit.budget import budget

CLASSES = 8
FEATURES = 16


def communities(n: int, device: Any) -> tuple[torch.Tensor, ...]:
    """(indptr, indices, X, y): about 20 neighbours a node, over half of them of its own class.

    A node's features are noise plus a faint trace of its class.
    """
    rng = np.random.default_rng(0)
    y = np.arange(n) % CLASSES
    sources, targets = (rng.integers(top, size=20 * n) for top in (n - n % CLASSES, n))
    friendly = slice(10 * n)
    sources[friendly] += y[targets[friendly]] - y[sources[friendly]]
    X = rng.standard_normal((n, FEATURES), dtype=np.float32)
    X[np.arange(n), y] += 1
    graph = compressed(np.stack([sources, targets]), n)
    return tuple(tensor(array, device) for array in (*graph, X, y))


def with_peak(function: Callable[..., Any], *inputs: Any) -> tuple[Any, float]:
    """The function's result, and the most megabytes of new tensors that it held at once."""
    with budget(math.inf, sys.maxsize) as usage:
        result = function(*inputs)
    return result, usage.peak_megabytes
