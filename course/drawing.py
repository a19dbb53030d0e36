"""Figures for the notebooks' experiments."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch

from course.arrays import Array
from course.layout import layout

_LABELLED_NODES = 24


def panels(count: int, width: float = 3.4, height: float = 3.0) -> list[Axes]:
    """A row of axes in a new figure."""
    _, axes = plt.subplots(
        1, count, figsize=(count * width, height), layout="constrained", squeeze=False
    )
    return list(axes[0])


def draw_graph(
    ax: Axes,
    A: Array,
    values: Array | None = None,
    title: str = "",
    *,
    limits: tuple[float, float] | None = None,
    cmap: str = "coolwarm",
) -> None:
    """Draw the graph with its nodes coloured by `values`, on a scale centred on 0 by default."""
    A = np.asarray(A)
    points = layout(A)
    size = 330 if len(A) <= _LABELLED_NODES else 40
    directed = not np.allclose(A, A.T)
    for target, source in np.argwhere(A if directed else np.triu(A, 1)):
        if directed:
            arrow = FancyArrowPatch(
                points[source], points[target], arrowstyle="-|>", mutation_scale=14, color="0.55",
                shrinkA=size**0.5 / 2, shrinkB=size**0.5 / 2,
            )  # fmt: skip
            ax.add_patch(arrow)
        else:
            ax.plot(*points[[source, target]].T, color="0.65", linewidth=1.2, zorder=1)
    colours = np.zeros(len(A)) if values is None else np.asarray(values, dtype=float)
    reach = float(np.abs(colours).max()) or 1.0
    low, high = limits or (-reach, reach)
    x, y = points.T
    nodes = ax.scatter(x, y, size, colours, cmap=cmap, vmin=low, vmax=high, ec="0.25", zorder=2)
    if len(A) <= _LABELLED_NODES:
        for node, colour in enumerate(nodes.to_rgba(colours)):
            ax.text(x[node], y[node], str(node), ha="center", va="center", color=_ink(colour))
    ax.set(title=title, xlim=(-0.12, 1.12), ylim=(-0.12, 1.12), aspect="equal")
    ax.axis("off")


def draw_matrix(ax: Axes, M: Array, title: str = "") -> None:
    """Draw a matrix as colours centred on 0, with its numbers if it is small."""
    M = np.atleast_2d(np.asarray(M, dtype=float))
    reach = float(np.abs(M).max()) or 1.0
    image = ax.imshow(M, cmap="coolwarm", vmin=-reach, vmax=reach)
    ax.set(title=title, xticks=[], yticks=[])
    if max(M.shape) <= 8:
        ax.set(xticks=range(M.shape[1]), yticks=range(M.shape[0]))
        colours = image.to_rgba(M)
        for (i, j), value in np.ndenumerate(M):
            number = f"{round(float(value), 2) + 0.0:g}"
            ax.text(j, i, number, ha="center", va="center", size=8, color=_ink(colours[i, j]))


def _ink(background: Array) -> str:
    return "black" if background[:3] @ [0.3, 0.6, 0.1] > 0.5 else "white"
