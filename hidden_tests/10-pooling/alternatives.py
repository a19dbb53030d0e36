import numpy as np
import scipy.special
import scipy.stats

from gnnlab.authoring import alternative


@alternative
class ListsNodeByNode:
    def batch_graphs(features, edge_indices):
        rows, sources, targets, batch = [], [], [], []
        for g, X in enumerate(features):
            for source, target in edge_indices[g].T.tolist():
                sources.append(source + len(rows))
                targets.append(target + len(rows))
            rows += X.tolist()
            batch += [g] * len(X)
        return [rows, [sources, targets], batch]


@alternative
class GraphByGraph:
    def readout(H, batch, num_graphs, pool):
        members = [H[batch == g].astype(np.float32) for g in range(num_graphs)]
        return [getattr(M, pool)(axis=0) if len(M) else np.zeros(H.shape[1]) for M in members]


@alternative
class MaskedArray:
    def padded_readout(H, mask, pool):
        masked = np.ma.array(H, mask=np.broadcast_to(~mask[:, :, None], H.shape))
        return getattr(masked, pool)(axis=1).filled(0)


@alternative
class RunningWidth:
    def classifier_shapes(input_dim, hidden_dims, classifier_dims, num_classes):
        width, shapes = input_dim, [[], []]
        for part, widths in enumerate([hidden_dims, [*classifier_dims, num_classes]]):
            for following in widths:
                shapes[part].append([width, following])
                width = following
        return [np.array(part) for part in shapes]


@alternative
class OneGraphAtATime:
    def classify_graphs(A_hat, X, batch, gcn_weights, head, pool):
        rows = []
        for g in np.unique(batch):
            own = batch == g
            H = X[own].astype(np.float32)
            for W in gcn_weights:
                H = (A_hat[own][:, own] @ (H @ W)).clip(0).astype(np.float32)
            h = getattr(np, pool)(H, axis=0)
            for k, (W, b) in enumerate(head):
                h = ((h.clip(0) if k else h) @ W + b).astype(np.float32)
            rows.append(h)
        return rows


@alternative
class HalfAnEdgeEach:
    def count_features(edge_index, batch):
        counts = [[0, 0.0] for _ in set(batch.tolist())]
        for g in batch:
            counts[g][0] += 1
        for target in edge_index[1]:
            counts[batch[target]][1] += 0.5
        return counts


@alternative
class LibrarySoftmaxInSinglePrecision:
    def soft_assignment(A_hat, H, W_pool):
        A_hat, H, W_pool = (M.astype(np.float32) for M in (A_hat, H, W_pool))
        return scipy.special.softmax(A_hat @ (H @ W_pool), axis=-1)


@alternative
class EdgeByEdge:
    def diffpool(A, A_hat, H, W_embed, S):
        pooled = np.zeros((S.shape[1],) * 2)
        for i, j in np.argwhere(A):
            pooled += A[i, j] * np.outer(S[i], S[j])
        return [pooled, np.einsum("ic,if->cf", S, (A_hat @ (H @ W_embed)).clip(0))]


@alternative
class SquareMultipliedOut:
    def link_loss(A, S):
        return np.sqrt((A**2).sum() - 2 * np.trace(S.T @ A @ S) + ((S.T @ S) ** 2).sum())

    def entropy_loss(S):
        return scipy.stats.entropy(S, axis=1).mean()


@alternative
class TinyConstantInTheLogarithm:
    def entropy_loss(S):
        return -(S * np.log(S + 1e-10)).sum(axis=1).mean()
