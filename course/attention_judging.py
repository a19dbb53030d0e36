"""Judging the attention answers that are not unique: a witness, and a table of words."""

from collections.abc import Callable
from typing import Any

import numpy as np

from course.arrays import Array
from gnnlab.kit import as_array

_MOST_COLUMNS = 200
_ROUNDING = 1e-3


def assert_ranks_itself_first(found: object, H: Array, score: Callable[..., Any]) -> None:
    """Under the weights `found`, `score` puts each node's loop 1 above its other edges."""
    assert isinstance(found, tuple | list) and len(found) == 3, (
        "The result should be three arrays: (W_target, W_source, a)."
    )
    n, d = H.shape
    W_target = as_array(found[0], (d, None), "`W_target`").astype(float)
    c = W_target.shape[1]
    assert 1 <= c <= _MOST_COLUMNS, f"`W_target` should have from 1 to {_MOST_COLUMNS} columns."
    W_source = as_array(found[1], (d, c), "`W_source`").astype(float)
    a = as_array(found[2], (c,), "`a`").astype(float)
    every_pair = np.indices((n, n)).reshape(2, -1)[::-1].copy()
    with np.errstate(all="ignore"):
        listed = as_array(score(H, every_pair, W_target, W_source, a), (n * n,), "The scores")
        scores = listed.astype(float).reshape(n, n)
        lead = np.diag(scores)[:, None] - scores
    np.fill_diagonal(lead, np.inf)
    i, j = np.unravel_index(lead.argmin(), lead.shape)
    assert lead[i, j] >= 1 - _ROUNDING, (
        f"With H = {H.tolist()}, node {i} scores its loop {scores[i, i]:.4g} and the edge from "
        f"node {j} {scores[i, j]:.4g}. The loop should lead by at least 1."
    )


def fault_in_comparison(answers: dict[str, Any]) -> str:
    """A driver: what is wrong with the table's form. No entry leaves, so the kit records none."""
    names = ["GCN", "GraphSAGE", "GIN", "GAT", "GATv2", "GPS", "Graphormer"]
    columns = {
        "reach": ["local", "global"],
        "attention": ["none", "static", "dynamic"],
        "star": ["yes", "no"],
        "rings": ["yes", "no"],
    }
    table = answers["comparison"]
    if not isinstance(table, dict) or set(table) != set(names):
        return f"`comparison` should be a dict with the keys {names}."
    for name, row in table.items():
        if not isinstance(row, tuple | list) or len(row) != len(columns):
            return f"The row of {name} should be a tuple of four words: {', '.join(columns)}."
        for entry, (column, words) in zip(row, columns.items(), strict=True):
            word = str(entry).strip().lower()
            if {"true": "yes", "false": "no"}.get(word, word) not in words:
                return f"In the row of {name}, the entry for {column} should be one of {words}."
    return ""
