"""The arguments of the message passing tasks, by name, at any size.

Each function is sent to the answers as its source, so it has its own imports. Features that are
added up are positive, since a sum that cancels depends on the order of its terms.
"""

from typing import Any

import numpy as np

Inputs = dict[str, Any]


def messages(size: Any, device: Any, seed: int) -> Inputs:
    """a message on each edge, for sizes (nodes, edges, features, edges into the hub)"""
    from course.scaling_graphs import untidy_edges
    from course.tensor_judging import tensor

    (n, m, d, hub), rng = size, np.random.default_rng(seed)
    return {
        "messages": tensor(rng.uniform(1, 5, (m, d)), device),
        "edge_index": tensor(untidy_edges(rng, n, m, hub), device),
        "n": n,
    }


def edges(size: Any, device: Any, seed: int) -> Inputs:
    """an edge list without loops, for sizes (nodes, edges)"""
    from course.scaling_graphs import random_edges
    from course.tensor_judging import tensor

    (n, m), rng = size, np.random.default_rng(seed)
    return {"edge_index": tensor(random_edges(rng, n, m), device), "n": n}


def weighted_edges(size: Any, device: Any, seed: int) -> Inputs:
    """a weighted edge list without loops, for sizes (nodes, edges)"""
    from course.scaling_graphs import random_edges
    from course.tensor_judging import tensor

    (n, m), rng = size, np.random.default_rng(seed)
    return {
        "edge_index": tensor(random_edges(rng, n, m), device),
        "weights": tensor(rng.uniform(0.1, 3, m), device),
        "n": n,
    }


def rows(size: Any, device: Any, seed: int) -> Inputs:
    """a graph in CSR form, for sizes (nodes, edges, features)"""
    from course.scaling_graphs import compressed, untidy_edges
    from course.tensor_judging import tensor

    (n, m, d), rng = size, np.random.default_rng(seed)
    indptr, indices = compressed(untidy_edges(rng, n, m), n)
    return {
        "indptr": tensor(indptr, device),
        "indices": tensor(indices, device),
        "x": tensor(rng.random((n, d), np.float32), device),
    }


def weighted_rows(size: Any, device: Any, seed: int) -> Inputs:
    """a weighted graph in CSR form, for sizes (nodes, edges, features)"""
    from course.scaling_inputs import rows
    from course.tensor_judging import tensor

    indptr, indices, x = rows(size, device, seed).values()
    weights = tensor(np.random.default_rng(seed + 1).uniform(0.1, 3, len(indices)), device)
    return {"indptr": indptr, "indices": indices, "weights": weights, "x": x}


def both_ends(size: Any, device: Any, seed: int) -> Inputs:
    """features of both ends, for sizes (nodes, edges, features, megabytes)"""
    from course.scaling_graphs import untidy_edges
    from course.tensor_judging import tensor

    (n, m, d, megabytes), rng = size, np.random.default_rng(seed)
    return {
        "S": tensor(rng.uniform(-1, 2, (n, d)), device),
        "T": tensor(rng.uniform(-1, 1, (n, d)), device),
        "a": tensor(rng.uniform(-0.5, 1, d), device),
        "edge_index": tensor(untidy_edges(rng, n, m), device),
        "megabytes": megabytes,
    }


def coloured(size: Any, device: Any, seed: int) -> Inputs:
    """a coloured graph, for sizes (nodes, edges, colours, edges into the hub)"""
    from course.scaling_graphs import untidy_edges
    from course.tensor_judging import tensor

    (n, m, colours, hub), rng = size, np.random.default_rng(seed)
    palette = rng.choice(n, colours, replace=False)
    return {
        "colours": tensor(rng.choice(palette, n), device),
        "edge_index": tensor(untidy_edges(rng, n, m, hub), device),
    }


def walks(size: Any, device: Any, seed: int) -> Inputs:
    """an undirected graph, for sizes (nodes, edges, starting nodes, steps)"""
    from course.scaling_graphs import both_ways, compressed, random_edges
    from course.tensor_judging import tensor

    (n, m, b, steps), rng = size, np.random.default_rng(seed)
    indptr, indices = compressed(both_ways(random_edges(rng, n, m // 2)), n)
    return {
        "indptr": tensor(indptr, device),
        "indices": tensor(indices, device),
        "nodes": tensor(rng.choice(n, b, replace=False), device),
        "steps": steps,
    }
