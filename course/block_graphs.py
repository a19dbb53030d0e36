"""Inputs for the mini-batch checks, drawn with NumPy so that every device gets the same ones.

Each `*_inputs` function is a `Make`. It is sent as its source, so it imports what it needs.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from course.arrays import Array

MOST_BLOCK_DEGREE = 4


class Graph(NamedTuple):
    indptr: Array
    indices: Array

    @property
    def edge_index(self) -> Array:
        degrees = np.diff(self.indptr)
        return np.stack([self.indices, np.arange(len(degrees)).repeat(degrees)])

    def into(self, nodes: Array) -> Array:
        """The edges that end at `nodes`, as an `edge_index`."""
        return self.edge_index[:, np.isin(self.edge_index[1], nodes)]


def compressed(edge_index: Array, n: int) -> Graph:
    matrix = csr_array((np.ones(edge_index.shape[1]), tuple(edge_index[::-1])), shape=(n, n))
    return Graph(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64))


def scattered(rng: np.random.Generator, degrees: Array, senders: int) -> Graph:
    """Rows of these degrees. They are stretches of one repeated shuffle, so none has a repeat."""
    indptr = np.append(0, degrees.cumsum())
    return Graph(indptr, np.resize(rng.permutation(senders), indptr[-1]))


def graph_and_batch(size: tuple[int, int, int], seed: int) -> tuple[Graph, Array]:
    """`size` is (n, b, hub): degrees run from 0 to 6, but one node of the batch has `hub`."""
    n, b, hub = size
    rng = np.random.default_rng(seed)
    degrees, batch = rng.integers(7, size=n), rng.choice(n, b, replace=False)
    degrees[batch[b // 2]] = hub
    return scattered(rng, degrees, n), batch


def local_edges(rng: np.random.Generator, senders: int, targets: int) -> Array:
    """A block's edges in no order. The last target but one has none."""
    degrees = rng.integers(min(MOST_BLOCK_DEGREE, senders) + 1, size=targets)
    degrees[-2:-1] = 0
    sources = scattered(rng, degrees, senders).indices
    edges = np.stack([sources, np.arange(targets).repeat(degrees)])
    return edges[:, rng.permutation(len(sources))]


def targets_and_edges(size: tuple[int, int], seed: int) -> tuple[Array, Array]:
    """`size` is (n, b): b targets among nodes that are numbered below n."""
    n, b = size
    rng = np.random.default_rng(seed)
    names = rng.choice(n, 2 * b, replace=False)
    return names[:b], names[local_edges(rng, 2 * b, b)]


def centred(rng: np.random.Generator, *shape: int) -> Array:
    return 2 * rng.random(shape, dtype=np.float32) - 1


def network(rng: np.random.Generator, widths: tuple[int, ...]) -> list[Array]:
    return [centred(rng, 2 * f, widths[layer + 1]) for layer, f in enumerate(widths[:-1])]


def row_inputs(size: tuple[int, int, int], device: Any, seed: int) -> dict[str, Any]:
    from course.block_graphs import graph_and_batch
    from course.tensor_judging import tensor

    graph, nodes = graph_and_batch(size, seed)
    arrays = {**graph._asdict(), "nodes": nodes}
    return {name: tensor(array, device) for name, array in arrays.items()}


def layer_inputs(size: tuple[int, int, int, int], device: Any, seed: int) -> dict[str, Any]:
    """`size` is (s, num_targets, f, f_out)."""
    from course.block_graphs import centred, local_edges
    from course.tensor_judging import tensor

    s, num_targets, f, f_out = size
    rng = np.random.default_rng(seed)
    return {
        "H": tensor(centred(rng, s, f), device),
        "edge_index": tensor(local_edges(rng, s, num_targets), device),
        "num_targets": num_targets,
        "W": tensor(centred(rng, 2 * f, f_out), device),
    }


def step_inputs(size: Any, device: Any, seed: int) -> dict[str, Any]:
    """`size` is (n, rows, widths): layer l turns rows[l] by widths[l] into the next of each."""
    from itertools import pairwise

    from course.block_graphs import centred, local_edges, network
    from course.tensor_judging import tensor

    n, rows, widths = size
    rng = np.random.default_rng(seed)
    nodes = rng.choice(n, rows[0], replace=False)
    blocks = [(nodes[:s], local_edges(rng, s, targets)) for s, targets in pairwise(rows)]
    return {
        "X": tensor(centred(rng, n, widths[0]), device),
        "y": tensor(rng.integers(widths[-1], size=n), device),
        "batch": tensor(nodes[: rows[-1]], device),
        "blocks": [(tensor(listed, device), tensor(edges, device)) for listed, edges in blocks],
        "weights": [tensor(W, device) for W in network(rng, widths)],
        "lr": 0.25,
    }


def forward_inputs(size: Any, device: Any, seed: int) -> dict[str, Any]:
    """`size` is as for `step_inputs`."""
    from course.block_graphs import step_inputs

    X, _, batch, blocks, weights, _ = step_inputs(size, device, seed).values()
    return {"X": X, "blocks": blocks, "batch_size": len(batch), "weights": weights}


def inference_inputs(size: Any, device: Any, seed: int) -> dict[str, Any]:
    """`size` is (n, (least degree, largest degree), widths, chunk_size)."""
    from course.block_graphs import centred, network, scattered
    from course.tensor_judging import tensor

    n, (least, largest), widths, chunk_size = size
    rng = np.random.default_rng(seed)
    indptr, indices = scattered(rng, rng.integers(least, largest + 1, size=n), n)
    return {
        "indptr": tensor(indptr, device),
        "indices": tensor(indices, device),
        "X": tensor(centred(rng, n, widths[0]), device),
        "weights": [tensor(W, device) for W in network(rng, widths)],
        "chunk_size": chunk_size,
    }


def inference_inputs_with_leaves(size: Any, device: Any, seed: int) -> dict[str, Any]:
    """As `inference_inputs`, but the weights require gradients."""
    from course.block_graphs import inference_inputs

    given = inference_inputs(size, device, seed)
    return given | {"weights": [W.requires_grad_() for W in given["weights"]]}
