"""Where to put a graph's nodes."""

import numpy as np

from course.arrays import Array

_STEPS = 60


def layout(A: Array) -> Array:
    """Points in the unit square, shape (n, 2), whose distances follow the graph's."""
    n = len(A)
    hops = np.where((A != 0) | (A.T != 0), 1.0, np.inf)
    np.fill_diagonal(hops, 0)
    for via in range(n):
        hops = np.minimum(hops, hops[:, [via]] + hops[[via], :])
    hops[np.isinf(hops)] = max(1.5, 0.8 * hops[np.isfinite(hops)].max() + 0.7)

    # Stress majorisation, started from classical scaling plus a nudge that parts twin nodes.
    centred = (np.eye(n) - 1 / n) @ (-(hops**2) / 2) @ (np.eye(n) - 1 / n)
    values, vectors = np.linalg.eigh(centred)
    angles = 2 * np.pi * np.arange(n) / n
    points = 0.2 * np.column_stack([-np.cos(angles), np.sin(angles)])
    points[:, : min(n, 2)] += (vectors * np.sqrt(values.clip(0)))[:, ::-1][:, :2]
    pull = 1 / (hops + np.eye(n)) ** 2
    for _ in range(_STEPS):
        apart = points[:, None] - points[None]
        length = np.linalg.norm(apart, axis=2).clip(1e-9)
        wanted = points[None] + apart * (hops / length)[:, :, None]
        points = (pull[:, :, None] * wanted).sum(axis=1) / pull.sum(axis=1)[:, None]
    points -= (points.max(axis=0) + points.min(axis=0)) / 2
    scaled: Array = 0.5 + points / max(2 * np.abs(points).max(), 1e-9)
    return scaled
