import numpy as np
from scipy import sparse

from gnnlab.authoring import alternative


@alternative
class HandArithmetic:
    h_hand = np.array([1 + 1 * 2, 3 + 2 * 1, 2 + 1 * 1 + 3 * 3, 5 + 1 * 3.0])


@alternative
class NodeByNode:
    def simple_message_passing(H, A):
        rows = []
        for i in range(len(A)):
            inbox = [A[i, j] * H[j] for j in range(len(A)) if A[i, j]]
            rows.append(H[i] + sum(inbox))
        return rows


@alternative
class SparseSinglePrecision:
    def simple_message_passing(H, A):
        with_self = sparse.csr_array(A + np.eye(len(A)), dtype=np.float32)
        return with_self @ H.astype(np.float32)


@alternative
class ListsBySourceDescending:
    def to_edge_index(A):
        nodes = range(len(A) - 1, -1, -1)
        edges = [(j, i) for j in nodes for i in nodes if A[i, j] > 0]
        return [[j for j, _ in edges], [i for _, i in edges]], [A[i, j] for j, i in edges]


@alternative
class FromCoordinates:
    def to_edge_index(A):
        entries = sparse.coo_array(A.T.astype(np.float32))
        return [np.vstack([entries.row, entries.col]), entries.data]


@alternative
class InboxByInbox:
    def scatter_sum(messages, edge_index, n):
        return np.array([messages[edge_index[1] == i].sum(axis=0) for i in range(n)])

    def scatter_mean(messages, edge_index, n):
        means, seen = np.zeros((n, messages.shape[1])), [0] * n
        for target, arrived in zip(edge_index[1], messages, strict=True):
            seen[target] += 1
            means[target] += (arrived - means[target]) / seen[target]
        return means


@alternative
class ByDeliveryMatrix:
    def scatter_sum(messages, edge_index, n):
        return (np.arange(n)[:, None] == edge_index[1]) @ messages

    def scatter_mean(messages, edge_index, n):
        delivery = np.arange(n)[:, None] == edge_index[1]
        return delivery @ messages / (delivery.sum(axis=1, keepdims=True) + 1e-9)


@alternative
class SortedSegments:
    def scatter_max(messages, edge_index, n):
        order = np.argsort(edge_index[1])
        nodes, starts = np.unique(edge_index[1][order], return_index=True)
        largest = np.zeros((n, messages.shape[1]), dtype=messages.dtype)
        largest[nodes] = np.maximum.reduceat(messages[order], starts)
        return largest


@alternative
class PlainPythonMax:
    def scatter_max(messages, edge_index, n):
        return [
            [max(column[edge_index[1] == i], default=0) for column in messages.T] for i in range(n)
        ]


@alternative
class EdgeByEdge:
    def mpnn_step(H, edge_index, E, message, aggregate, update):
        messages = [message(H[i], H[j], E[k]) for k, (j, i) in enumerate(edge_index.T)]
        M = aggregate(np.array(messages), edge_index, len(H))
        return [update(own, heard) for own, heard in zip(H, M, strict=True)]


@alternative
class SortedWithKeywords:
    def mpnn_step(H, edge_index, E, message, aggregate, update):
        order = np.argsort(edge_index[1])
        edges = edge_index[:, order]
        H_source, H_target = H[edges]
        messages = message(H_source=H_source, H_target=H_target, E=E[order])
        return update(M=aggregate(messages=messages, edge_index=edges, n=len(H)), H=H)


@alternative
class ByPermutationMatrix:
    def permute_graph(H, A, perm):
        P = np.eye(len(perm))[perm]
        return [P @ H, P @ A @ P.T]

    def permute_edge_index(edge_index, perm):
        return [[list(perm).index(old) for old in ends] for ends in edge_index]


@alternative
class UndoesTheRenumbering:
    def equivariance_gap(layer, H, A, P):
        perm = P.argmax(axis=1)
        restored = layer(H=H[perm], A=A[perm][:, perm])[np.argsort(perm)]
        return np.linalg.norm((layer(H, A) - restored).ravel().astype(np.float32), np.inf)
