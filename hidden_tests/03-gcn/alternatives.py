import functools
import math

import numpy as np
import scipy.linalg
from scipy import sparse

from gnnlab.authoring import alternative


@alternative
class EntryByEntry:
    def gcn_propagation_matrix(A):
        d = [sum(row) + 1 for row in A.tolist()]
        nodes = range(len(d))
        return [[(A[i, j] + (i == j)) / math.sqrt(d[i] * d[j]) for j in nodes] for i in nodes]


@alternative
class SparseSinglePrecision:
    def gcn_propagation_matrix(A):
        looped = sparse.csr_array(A + np.eye(len(A)), dtype=np.float32)
        S = sparse.diags_array(looped.sum(axis=0) ** -0.5)
        return S @ looped @ S


def by_matrix_root(A):
    looped = A + np.eye(len(A))
    S = np.linalg.inv(scipy.linalg.sqrtm(np.diag(looped.sum(axis=1))))
    return S @ looped @ S


@alternative
class TopEigenvector:
    def propagation_limit(A, H):
        values, vectors = np.linalg.eigh(by_matrix_root(A))
        top = vectors[:, np.isclose(values, 1)]
        return top @ top.T @ H


@alternative
class RepeatedSquaring:
    def propagation_limit(A, H):
        return np.linalg.matrix_power(by_matrix_root(A), 2**24) @ H


@alternative
class LayerNodeByNode:
    def gcn_layer(A_hat, H, W, b):
        transformed = H.astype(np.float32) @ W.astype(np.float32)
        rows = [b + sum(a * h for a, h in zip(row, transformed, strict=True)) for row in A_hat]
        return [row * (row > 0) for row in rows]


@alternative
class WeightsInTheUpdate:
    def gcn_message(h_i, h_j, a_ij, d_i, d_j, W):
        return a_ij * h_j / math.sqrt(d_j + 1)

    def gcn_update(h_i, m_i, d_i, W, b):
        m_i += h_i / math.sqrt(d_i + 1)
        return (W.T @ m_i / math.sqrt(d_i + 1) + b).clip(0)


@alternative
class LoopSharedAmongMessages:
    def gcn_message(h_i, h_j, a_ij, d_i, d_j, W):
        own_share = h_i / (d_i * (d_i + 1))
        return list(a_ij * (h_j / ((d_i + 1) * (d_j + 1)) ** 0.5 + own_share) @ W)

    def gcn_update(h_i, m_i, d_i, W, b):
        return [max(z, 0) for z in (m_i if d_i else h_i @ W) + b]


@alternative
class LogSumExp:
    def softmax(Z):
        return np.exp(Z - np.logaddexp.reduce(Z.astype(float), axis=1)[:, None])

    def two_layer_gcn(A_hat, X, W0, W1):
        hidden = np.einsum("ij,jf,fh->ih", A_hat, X, W0).clip(min=0)
        powers = np.exp(np.einsum("ij,jh,hc->ic", A_hat, hidden, W1))
        return powers / powers.sum(axis=1)[:, None]


@alternative
class PairwiseDifferences:
    def softmax(Z):
        Z = Z.astype(np.float32)
        return 1 / np.exp(Z[:, None, :] - Z[:, :, None]).sum(axis=2)


@alternative
class GraphByGraph:
    def batched_propagation(A, add_self_loops):
        matrices = []
        for graph in A:
            M = graph + add_self_loops * np.identity(len(graph))
            S = np.linalg.pinv(np.diag(np.sqrt(M.sum(axis=1))))
            matrices.append(S @ M @ S)
        return matrices


@alternative
class CleansUpAfterwards:
    def batched_propagation(A, add_self_loops):
        M = A.astype(np.float32)
        np.einsum("gii->gi", M)[:] = add_self_loops
        d = M.sum(axis=2)
        return np.nan_to_num(M / np.sqrt(np.einsum("gi,gj->gij", d, d)), posinf=0)


@alternative
class BackwardsInSinglePrecision:
    def init_weights(input_dim, hidden_dims, num_classes, rng):
        widths = [input_dim, *hidden_dims] + ([num_classes] if num_classes else [])
        matrices = []
        for k in range(len(widths) - 1, 0, -1):
            unit = 1 - 2 * rng.random((widths[k], widths[k - 1]), dtype=np.float32).T
            matrices.insert(0, unit * math.sqrt(6 / (widths[k] + widths[k - 1])))
        return [tuple(matrices[: len(hidden_dims)]), matrices[-1] if num_classes else None]


@alternative
class SpawnedGenerators:
    def init_weights(input_dim, hidden_dims, num_classes, rng):
        def draw(shape):
            [child] = rng.spawn(1)
            sizes = child.random(shape) * math.sqrt(6 / sum(shape))
            return sizes * child.choice([-1, 1], shape)

        weights = [
            draw(shape) for shape in zip([input_dim, *hidden_dims], hidden_dims, strict=False)
        ]
        return weights, num_classes and draw((hidden_dims[-1], num_classes))


@alternative
class StackGraphByGraph:
    def gcn_stack(A_hat, X, weights, head, activation, dropout, masks):
        def layer(g, H, k):
            H = activation(A_hat[g].dot(H.dot(weights[k])))
            return np.where(masks[k][g], H / (1 - dropout), 0) if masks else H

        layers = range(len(weights))
        out = [functools.reduce(functools.partial(layer, g), layers, x) for g, x in enumerate(X)]
        return out if head is None else [H.dot(head) for H in out]
