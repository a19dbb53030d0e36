import numpy as np
import scipy.special

from gnnlab.authoring import alternative
from reference.attention import global_attention, segment_softmax


@alternative
class TargetByTarget:
    def segment_softmax(scores, edge_index, n):
        alpha = np.zeros(len(scores), dtype=np.float32)
        for target in set(edge_index[1]):
            arriving = edge_index[1] == target
            alpha[arriving] = scipy.special.softmax(scores[arriving].astype(np.float32))
        return alpha


@alternative
class Concatenated:
    def gat_scores(H, edge_index, W, a_target, a_source):
        a = np.concatenate([a_target, a_source])
        raw = [a @ np.concatenate([H[i] @ W, H[j] @ W]) for j, i in edge_index.T]
        return [max(u, u / 5) for u in raw]


def masked_softmax(scores, edge_index):
    allowed = np.eye(scores.shape[-1], dtype=bool)
    allowed[edge_index[1], edge_index[0]] = True
    return scipy.special.softmax(np.where(allowed, scores, -1e9), axis=-1)


@alternative
class DenseHeads:
    def gat_layer(H, edge_index, W, a_target, a_source, concat):
        Z = (H @ W).astype(np.float32)
        u = Z @ a_target[..., None] + (Z @ a_source[..., None]).transpose(0, 2, 1)
        heads = masked_softmax(np.maximum(u, 0.2 * u), edge_index) @ Z
        return heads.transpose(1, 0, 2).reshape(len(H), -1) if concat else heads.mean(axis=0)


def all_v2_scores(H, W_target, W_source, a):
    u = (H @ W_target)[:, None] + (H @ W_source)[None]
    return (0.6 * u + 0.4 * abs(u)) @ a


@alternative
class DenseV2:
    def gatv2_scores(H, edge_index, W_target, W_source, a):
        return all_v2_scores(H, W_target, W_source, a)[edge_index[1], edge_index[0]]

    def gatv2_layer(H, edge_index, W_target, W_source, a):
        return masked_softmax(all_v2_scores(H, W_target, W_source, a), edge_index) @ H @ W_source


@alternative
class RowsAsDigits:
    def dynamic_witness(H):
        places = [19**k for k in range(H.shape[1])]
        return [[[p, -p] for p in places], [[-p, p] for p in places], [-5, -5]]


@alternative
class LeadOfExactlyOne:
    def dynamic_witness(H):
        W = np.kron(np.eye(H.shape[1]), [1, -1]).astype(np.float32) / 3
        return -W, W, np.full(W.shape[1], -3.75, dtype=np.float32)


@alternative
class GraphByGraph:
    def global_attention(H, batch, W_Q, W_K, W_V, bias):
        Q, K, V = ((H @ W).astype(np.float32) for W in (W_Q, W_K, W_V))
        mixed = np.zeros_like(V)
        for graph in set(batch):
            own = np.flatnonzero(batch == graph)
            scores = Q[own] @ K[own].T / Q.shape[1] ** 0.5 + np.float32(bias[np.ix_(own, own)])
            mixed[own] = scipy.special.softmax(scores, axis=1) @ V[own]
        return mixed


@alternative
class AsEdges:
    def global_attention(H, batch, W_Q, W_K, W_V, bias):
        i, j = np.nonzero(np.equal.outer(batch, batch))
        scores = ((H @ W_Q)[i] * (H @ W_K)[j]).sum(axis=1) * W_K.shape[1] ** -0.5 + bias[i, j]
        alpha = np.zeros(bias.shape)
        alpha[i, j] = segment_softmax(scores, np.stack([j, i]), len(H))
        return alpha @ H @ W_V


def row_by_row(H):
    centred = [row - row.mean() for row in H.astype(np.float32)]
    return np.array([row * (row @ row / len(row) + 1e-5) ** -0.5 for row in centred])


@alternative
class SinglePrecisionGps:
    def layer_norm(H):
        return row_by_row(H)

    def gps_layer(H, A, batch, W_local, W_Q, W_K, W_V, W_1, W_2):
        branches = (A @ (H @ W_local)).clip(0), global_attention(H, batch, W_Q, W_K, W_V, 0 * A)
        S = sum(row_by_row(H + branch) for branch in branches)
        return row_by_row(S + (S @ W_1).clip(0) @ W_2)


@alternative
class SearchFromEachNode:
    def distance_bias(A, b, b_unreachable):
        rows = []
        for start in range(len(A)):
            distance, queue = {start: 0}, [start]
            for node in queue:
                for other in np.flatnonzero(A[node]):
                    if other not in distance:
                        distance[other] = distance[node] + 1
                        queue.append(other)
            found = {node: b[min(steps, len(b) - 1)] for node, steps in distance.items()}
            rows.append([found.get(node, b_unreachable) for node in range(len(A))])
        return rows


@alternative
class ListsAndBooleans:
    comparison = {
        "Graphormer": ["Global", "Dynamic", False, True],
        "GPS": ["Global", "Dynamic", True, False],
        "GATv2": ["Local", "Dynamic", False, False],
        "GAT": ["Local", "Static", False, False],
        "GIN": ["Local", None, True, False],
        "GraphSAGE": ["Local", None, False, False],
        "GCN": ["Local", "None ", "Yes", "No"],
    }
