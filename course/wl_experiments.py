"""A census of small graphs, and a picture of a colouring."""

import itertools
from typing import TYPE_CHECKING

import numpy as np

from course.arrays import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def all_graphs(n: int) -> list[Array]:
    """Every graph on n nodes, no two of them isomorphic. For n from 2 to 6."""
    rows, columns = np.triu_indices(n, 1)
    bits = 1 << np.arange(len(rows))  # a graph's number has a bit for each pair of nodes
    orders = np.array(list(itertools.permutations(range(n))))
    seen = np.zeros(2 ** len(rows), dtype=bool)
    found = []
    for number in range(len(seen)):
        if not seen[number]:
            A = np.zeros((n, n), dtype=int)
            A[rows, columns] = A[columns, rows] = (number & bits) > 0
            seen[A[orders[:, rows], orders[:, columns]] @ bits] = True
            found.append(A.astype(float))
    return found


def draw_colourings(
    axes: list["Axes"], graphs: list[Array], colourings: list[Array], titles: list[str]
) -> None:
    """Draw each graph in its colours. Equal labels look alike in every panel, for ten labels."""
    from course.drawing import draw_graph

    labels = list(dict.fromkeys(label for colours in colourings for label in colours))
    for ax, A, colours, title in zip(axes, graphs, colourings, titles, strict=True):
        shades = np.array([labels.index(label) % 10 for label in colours])
        draw_graph(ax, A, shades, title, limits=(-0.5, 9.5), cmap="tab10")
