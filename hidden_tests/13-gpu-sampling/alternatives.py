import torch

from gnnlab.authoring import alternative
from reference.gpu_sampling import (
    edges_into,
    make_block,
    sage_forward,
    sage_layer,
    sample_neighbours,
)
from reference.gpu_sampling import edges_into as right_rows
from reference.gpu_sampling import make_block as right_block
from reference.gpu_sampling import sage_layer as right_layer


@alternative
class OwnersBySearch:
    def edges_into(indptr, indices, nodes):
        ends = (indptr[nodes + 1] - indptr[nodes]).cumsum(0)
        places = torch.arange(ends[-1].item(), device=nodes.device)
        owners = torch.bucketize(places, ends, right=True)
        return [indices[indptr[nodes[owners] + 1] - (ends[owners] - places)], owners.int()]


@alternative
class KeysInDoublePrecision:
    def sample_neighbours(indptr, indices, nodes, fanout, rng):
        sources, owners = edges_into(indptr, indices, nodes)
        noise = torch.empty_like(owners, dtype=torch.float64).uniform_(generator=rng)
        order = (owners + noise / 2).argsort(descending=True)
        sources, owners = sources[order], owners[order]
        _, row, counts = owners.unique_consecutive(return_inverse=True, return_counts=True)
        left = counts.cumsum(0)[row] - torch.arange(len(row), device=row.device)
        return torch.stack([sources, nodes[owners]])[:, left <= fanout]


@alternative
class FloydsAlgorithm:
    def sample_neighbours(indptr, indices, nodes, fanout, rng):
        starts = indptr[nodes]
        degrees = indptr[nodes + 1] - starts
        picks = nodes.new_full((len(nodes), fanout), -1)
        for step in range(fanout):
            last = degrees - fanout + step
            drawn = torch.randint(2**62, nodes.shape, generator=rng, device=rng.device)
            drawn = drawn % (last + 1).clamp(min=1)
            taken = (picks == drawn[:, None]).any(dim=1)
            picks[:, step] = torch.where(taken | (last < 0), last, drawn)
        steps, rows = (picks.T >= 0).nonzero(as_tuple=True)
        return torch.stack([indices[starts[rows] + picks[rows, steps]], nodes[rows]])


@alternative
class ByFirstAppearance:
    def make_block(targets, edge_index):
        listed = torch.cat([targets, edge_index.flatten()])
        distinct, which = torch.unique(listed, return_inverse=True)
        places = torch.arange(len(listed), device=listed.device)
        first = torch.full_like(distinct, len(listed)).scatter_reduce(0, which, places, "amin")
        order = first.argsort()
        local = order.argsort()[which[len(targets) :]].view(edge_index.shape)
        return distinct[order], local.flip(1)


@alternative
class Recursive:
    def sample_blocks(indptr, indices, batch, fanouts, rng):
        def blocks_for(targets, depth):
            if not depth:
                return ()
            edges = sample_neighbours(indptr, indices, targets.flip(0), fanouts[depth - 1], rng)
            block = make_block(targets, edges)
            return (*blocks_for(block[0], depth - 1), list(block))

        return blocks_for(batch, len(fanouts))


@alternative
class ScatterMeanAfterProjecting:
    def sage_layer(H, edge_index, num_targets, W):
        own, heard = W.chunk(2)
        messages = (H @ heard).index_select(0, edge_index[0])
        rows = edge_index[1][:, None].expand_as(messages)
        means = H.new_zeros(num_targets, W.shape[1])
        means = means.scatter_reduce(0, rows, messages, "mean", include_self=False)
        return H[:num_targets] @ own + means


@alternative
class SparseProduct:
    def sage_layer(H, edge_index, num_targets, W):
        _, row, counts = edge_index[1].unique(return_inverse=True, return_counts=True)
        A = torch.sparse_coo_tensor(edge_index.flip(0), 1 / counts[row], (num_targets, len(H)))
        return torch.hstack([H[:num_targets], torch.sparse.mm(A, H)]) @ W


@alternative
class EveryRowThenASlice:
    def sage_forward(X, blocks, batch_size, weights):
        H = torch.nn.functional.embedding(blocks[0][0], X)
        for layer, (nodes, edges) in enumerate(blocks):
            H = H[: len(nodes)].clamp(min=0) if layer else H
            H = sage_layer(H, edges, len(nodes), weights[layer])
        return H[:batch_size]


@alternative
class ParametersAndBackward:
    def train_step(X, y, batch, blocks, weights, lr):
        parameters = [torch.nn.Parameter(W.detach().clone()) for W in weights]
        logits = sage_forward(X, blocks, len(batch), parameters)
        loss = (logits.logsumexp(dim=1) - logits.gather(1, y[batch, None])[:, 0]).mean()
        loss.backward()
        with torch.no_grad():
            for W in parameters:
                W -= lr * W.grad
        return loss.item(), parameters


@alternative
class LossGradientByHand:
    def train_step(X, y, batch, blocks, weights, lr):
        logits = sage_forward(X, blocks, len(batch), [W.requires_grad_() for W in weights])
        chances = logits.detach().softmax(dim=1)
        wanted = y[batch, None] == torch.arange(logits.shape[1], device=y.device)
        logits.backward((chances - wanted.float()) / len(batch))
        return -chances[wanted].log().mean(), [(W - lr * W.grad).detach() for W in weights]


@alternative
class BagsOfNeighbours:
    @torch.inference_mode()
    def infer_layerwise(indptr, indices, X, weights, chunk_size):
        for layer, W in enumerate(weights):
            H = X.relu() if layer else X
            means = torch.nn.functional.embedding_bag(
                indices, H, indptr, mode="mean", include_last_offset=True
            )
            X = torch.addmm(H @ W[: H.shape[1]], means, W[H.shape[1] :])
        return X


@alternative
class EachChunkAsABlock:
    @torch.no_grad()
    def infer_layerwise(indptr, indices, X, weights, chunk_size):
        H = X
        for layer, W in enumerate(weights):
            H, parts = H.relu() if layer else H, []
            for nodes in torch.arange(len(X), device=X.device).split(chunk_size):
                sources, owners = right_rows(indptr, indices, nodes)
                listed, local = right_block(nodes, torch.stack([sources, nodes[owners]]))
                parts.append(right_layer(H[listed], local, len(nodes), W))
            H = torch.cat(parts)
        return H
