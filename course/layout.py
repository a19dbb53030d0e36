"""Where to put a graph's nodes."""

import functools

import numpy as np

from course.arrays import Array

_STEPS, _STARTS, _SMALL = 80, 12, 16


def layout(A: Array) -> Array:
    """Points in the unit square, shape (n, 2), whose distances follow the graph's."""
    return _layout(len(A), ((A != 0) | (A.T != 0)).tobytes()).copy()


@functools.lru_cache(maxsize=64)
def _layout(n: int, joined: bytes) -> Array:
    hops = np.where(np.frombuffer(joined, bool).reshape(n, n), 1.0, np.inf)
    np.fill_diagonal(hops, 0)
    for via in range(n):
        hops = np.minimum(hops, hops[:, [via]] + hops[[via], :])
    hops[np.isinf(hops)] = max(1.5, 0.8 * hops[np.isfinite(hops)].max() + 0.7)

    # Stress majorisation from several starts, as one alone may fold the graph onto itself.
    starts = _STARTS if n <= _SMALL else 1
    centred = (np.eye(n) - 1 / n) @ (-(hops**2) / 2) @ (np.eye(n) - 1 / n)
    values, vectors = np.linalg.eigh(centred)
    points = np.random.default_rng(0).normal(size=(starts, n, 2))
    points[0] *= 0.1
    points[0, :, : min(n, 2)] += (vectors * np.sqrt(values.clip(0)))[:, ::-1][:, :2]
    pull = 1 / (hops + np.eye(n)) ** 2
    for _ in range(_STEPS):
        apart = points[:, :, None] - points[:, None]
        length = np.linalg.norm(apart, axis=3).clip(1e-9)
        wanted = points[:, None] + apart * (hops / length)[..., None]
        points = (pull[..., None] * wanted).sum(axis=2) / pull.sum(axis=1)[:, None]
    stress = (pull * (length - hops) ** 2).sum(axis=(1, 2))
    best = points[np.argmin(stress.round(3))]

    best -= best.mean(axis=0)
    best = best @ np.linalg.eigh(best.T @ best)[1][:, ::-1]  # the long way across
    best *= np.where(best[0] > 0, [-1, 1], [1, -1])  # node 0 at the top left
    best -= (best.max(axis=0) + best.min(axis=0)) / 2
    scaled: Array = 0.5 + best / max(2 * np.abs(best).max(), 1e-9)
    return scaled
