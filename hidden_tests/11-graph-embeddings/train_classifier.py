"""Trains the notebook's classifier. It stays out of the kit, as it holds other tasks' answers.

To rewrite course/climate_weights.py, run this in the course's folder:

    PYTHONPATH=. python hidden_tests/11-graph-embeddings/train_classifier.py
"""

from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax

from course import climate
from reference.gcn import gcn_propagation_matrix
from reference.graph_embeddings import cosine_matrix, fill_gaps, year_graph

SHARED_DAYS = 5  # days in a row that share a first-layer weight, which keeps the table short
HEADER = '''"""A GCN's weights, trained on simulated weather. Written by train_classifier.py."""

# W and b of each of three layers, then the head. `climate.trained_classifier` reads them.
'''


def city_graph(T):
    """The (A, H) that the notebook builds from one city's daily series."""
    X = fill_gaps(T, 60)
    return year_graph(cosine_matrix(X - X.mean(axis=1, keepdims=True)), (X - 15) / 10, 0.75)


def train(graphs, labels, width=12, decay=0.003, seed=0):
    """[W1, b1, W2, b2, W3, b3, head] that minimise the cross-entropy plus weight decay."""
    A_hat = sparse.block_diag([gcn_propagation_matrix(A) for A, _ in graphs], format="csr")
    pool = sparse.block_diag([np.full((1, len(A)), 1 / len(A)) for A, _ in graphs], format="csr")
    X = np.vstack([H.reshape(len(H), -1, SHARED_DAYS).mean(axis=2) for _, H in graphs])
    Y = np.eye(2)[labels]
    shapes = [(X.shape[1], width), (width,), *[(width, width), (width,)] * 2, (width, 2)]
    ends = np.cumsum([0, *map(np.prod, shapes)])

    def unpack(flat):
        spans = zip(pairwise(ends), shapes, strict=True)
        return [flat[start:end].reshape(shape) for (start, end), shape in spans]

    def loss_and_gradient(flat):
        *layers, head = unpack(flat)
        inputs, H = [], X
        for depth in range(3):
            inputs.append(np.maximum(H, 0) if depth else H)
            H = A_hat @ (inputs[-1] @ layers[2 * depth]) + layers[2 * depth + 1]
        Z = pool @ H
        log_p = log_softmax(Z @ head, axis=1)
        error = (np.exp(log_p) - Y) / len(Y)
        gradients, back = [Z.T @ error], pool.T @ (error @ head.T)
        for depth in (2, 1, 0):
            spread = A_hat.T @ back
            gradients[:0] = [inputs[depth].T @ spread, back.sum(axis=0)]
            back = (spread @ layers[2 * depth].T) * (inputs[depth] > 0)
        loss = -(Y * log_p).sum() / len(Y) + decay * flat @ flat / 2
        return loss, np.concatenate([part.ravel() for part in gradients]) + decay * flat

    start = np.random.default_rng(seed).normal(0, 0.2, ends[-1])
    options = {"maxiter": 60}
    return unpack(
        minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options).x
    )


def main():
    cities = climate.load_cities()
    graphs = [city_graph(T) for T in climate.simulate_days(cities.normals)[cities.train]]
    tables = [
        "\n".join(" ".join(f"{value:.3f}" for value in row) for row in np.atleast_2d(part))
        for part in train(graphs, cities.labels[cities.train])
    ]
    text = "\n\n".join(tables)
    Path(climate.climate_weights.__file__).write_text(f'{HEADER}TABLES = """\\\n{text}\n"""\n')


if __name__ == "__main__":
    main()
