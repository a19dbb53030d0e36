"""Graphs, a figure and a score for the sampling experiments. Edges are listed both ways."""

from typing import TYPE_CHECKING

import numpy as np
from scipy.spatial import KDTree

from course.arrays import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def towns(rng: np.random.Generator, n: int, reach: float) -> tuple[Array, Array]:
    """(places, edge_index): random points in the unit square, joined when closer than `reach`."""
    places = rng.random((n, 2))
    roads = np.array(sorted(KDTree(places).query_pairs(reach))).T
    return places, np.hstack([roads, roads[::-1]])


def strangers(rng: np.random.Generator, n: int, degree: int) -> Array:
    """Edges between random pairs of nodes, about `degree` a node: a graph with no pattern."""
    low, high = np.sort(rng.integers(n, size=(2, n * degree // 2)), axis=0)
    pairs = np.stack(np.divmod(np.unique((low * n + high)[low < high]), n))
    return np.hstack([pairs, pairs[::-1]])


def draw_map(
    ax: "Axes", places: Array, edges: Array, colour: str = "0.85", width: float = 0.6
) -> None:
    """Draw the edges as lines between their ends' places."""
    from matplotlib.collections import LineCollection

    lines = list(places[np.asarray(edges, dtype=int).T])
    ax.add_collection(LineCollection(lines, colors=colour, linewidths=width, zorder=1))
    ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), aspect="equal")
    ax.axis("off")


def auc(positive: Array, negative: Array) -> float:
    """The chance that a positive outscores a negative, with ties counted as half."""
    return float((np.sign(np.subtract.outer(positive, negative)).mean() + 1) / 2)
