"""The graph that a check failed on, as SVG, with the wrong nodes or entries marked."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from course.arrays import Array
from course.layout import layout

_MOST_NODES = 16
_WIDTH, _MARGIN, _RADIUS = 190, 22, 11
_WRONG = "#e0533d"
# Inputs are recognised by the names that the course's signatures give them.
_MATRICES = ("A", "A_hat", "L", "B")
_FEATURES = ("H", "X", "x")  # a row for each node


def picture(inputs: Mapping[str, Any], wrong: Array | None) -> str:
    member = 0
    if wrong is not None and wrong.ndim == 3:
        member = int(np.argwhere(wrong)[0, 0])
        wrong = wrong[member]
    if "perm" in inputs:
        wrong = None  # the result numbers the nodes differently
    A = _graph_in(inputs, member)
    if A is None or not 0 < len(A) <= _MOST_NODES:
        return ""
    n = len(A)
    pairs: Array = np.zeros((n, n), bool)
    nodes: Array = np.zeros(n, bool)
    if wrong is not None and wrong.ndim and len(wrong) == n:
        if any(name in inputs for name in [*_FEATURES, "messages"]):
            nodes = np.asarray(wrong.reshape(n, -1).any(axis=1))
        elif wrong.shape == (n, n):
            pairs, nodes = wrong & ~np.eye(n, dtype=bool), np.diag(wrong)
    # A derived matrix's entries are not the graph's weights.
    return _svg(A, nodes, pairs, weights="A" in inputs)


def _graph_in(inputs: Mapping[str, Any], member: int) -> Array | None:
    for name in _MATRICES:
        matrix: Any = inputs.get(name)
        matrix = matrix.toarray() if hasattr(matrix, "toarray") else matrix
        if isinstance(matrix, np.ndarray) and matrix.ndim == 3 and member < len(matrix):
            matrix = matrix[member]
        if isinstance(matrix, np.ndarray) and matrix.ndim == 2 and len(matrix) == matrix.shape[1]:
            return matrix * ~np.eye(len(matrix), dtype=bool)
    edges = inputs.get("edge_index", np.transpose(inputs.get("edges", 0)))
    if not isinstance(edges, np.ndarray) or edges.ndim != 2 or len(edges) != 2:
        return None
    counts = [len(inputs[name]) for name in _FEATURES if name in inputs]
    n = inputs.get("n") or max([*counts, int(edges.max(initial=0)) + 1])
    if n > _MOST_NODES:
        return None
    drawn = np.zeros((n, n))
    for source, target in edges.T:
        drawn[target, source] = source != target
    return np.maximum(drawn, drawn.T) if "edges" in inputs else drawn


def _svg(A: Array, nodes: Array, pairs: Array, weights: bool) -> str:
    points = layout(A) * (_WIDTH - 2 * _MARGIN)
    points += _MARGIN - points.min(axis=0)
    width, height = points.max(axis=0) + _MARGIN
    directed = not np.allclose(A, A.T)
    weighted = weights and not np.isin(A, (0, 1)).all()
    pairs = pairs | pairs.T
    parts = []
    for i, j in np.argwhere((A != 0) | pairs):
        if i < j or (directed and A[i, j]):
            label = f"{A[i, j]:.3g}" if weighted and A[i, j] else ""
            arrow = directed and bool(A[i, j])
            parts.append(_edge(points[j], points[i], label, bool(A[i, j]), pairs[i, j], arrow))
    for node, (x, y) in enumerate(points):
        style = f'stroke="{_WRONG}" stroke-width="3.5"' if nodes[node] else 'stroke="currentColor"'
        parts.append(f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{_RADIUS}" fill="#8883" {style}/>')
        parts.append(_text(x, y, str(node), 12))
    marked = "Thick marks show the wrong entries." if nodes.any() or pairs.any() else ""
    return (
        f'<div><svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="The input graph" '
        f'width="{width:.0f}" height="{height:.0f}">{"".join(parts)}</svg>'
        f'<div style="opacity:.75;font-size:12px">{marked}</div></div>'
    )


def _edge(start: Array, end: Array, label: str, exists: bool, wrong: bool, arrow: bool) -> str:
    along = (end - start) / max(float(np.linalg.norm(end - start)), 1e-9)
    across = np.array([-along[1], along[0]])
    start, end = start + _RADIUS * along, end - _RADIUS * along
    colour = _WRONG if wrong else "currentColor"
    dashes = "" if exists else ' stroke-dasharray="4 4"'
    line = (
        f'<path d="M{_at(start)}L{_at(end)}" stroke="{colour}" '
        f'stroke-width="{3.5 if wrong else 1.2}"{dashes}/>'
    )
    if arrow:
        left, right = (end - 10 * along + side * 4.5 * across for side in (1, -1))
        line += f'<path d="M{_at(end)}L{_at(left)}L{_at(right)}Z" fill="{colour}"/>'
    x, y = (start + end) / 2 + 12 * across
    return line + (_text(x, y, label, 10) if label else "")


def _text(x: float, y: float, text: str, size: int) -> str:
    return (
        f'<text x="{x:.0f}" y="{y + size / 3:.0f}" font-size="{size}" text-anchor="middle" '
        f'fill="currentColor">{text}</text>'
    )


def _at(point: Array) -> str:
    return f"{point[0]:.0f} {point[1]:.0f}"
