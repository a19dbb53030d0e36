import math
import statistics
from itertools import combinations

import numpy as np
from scipy import sparse

from gnnlab.authoring import alternative


@alternative
class DayByDay:
    def fill_gaps(T, max_missing):
        def value(year, known, day):
            before = max((d for d in known if d <= day), default=known[0])
            after = min((d for d in known if d >= day), default=known[-1])
            share = (day - before) / (after - before) if after != before else 0
            return (1 - share) * year[before] + share * year[after]

        rows = []
        for year in T.tolist():
            known = [day for day, t in enumerate(year) if not math.isnan(t)]
            if len(year) - len(known) <= max_missing:
                rows.append([value(year, known, day) for day in range(len(year))])
        return rows


@alternative
class FromTheGramMatrix:
    def cosine_matrix(X):
        gram = X.astype(np.float32) @ X.astype(np.float32).T
        lengths = np.sqrt(np.diag(gram))
        return np.nan_to_num(gram / lengths[:, None] / lengths)


@alternative
class SparseYearGraph:
    def year_graph(S, X, threshold):
        n = len(S)
        A = sparse.lil_array((n + 1, n + 1), dtype=bool)
        for i, j in combinations(range(n + 1), 2):
            if j == n or S[i, j] > threshold:
                A[i, j] = A[j, i] = True
        return [A.tocsr(), [*X.tolist(), (X.sum(axis=0) / n).tolist()]]


@alternative
class NodeByNode:
    def embed_and_classify(A, H, layers, head):
        around = [[i, *np.flatnonzero(row)] for i, row in enumerate(A)]
        for W, b in layers:
            sent = (H @ W).astype(np.float32)
            last = [
                b + sum(sent[j] / math.sqrt(len(near) * len(around[j])) for j in near)
                for near in around
            ]
            H = np.clip(last, 0, None)
        z = sum(last) / len(A)
        return z.tolist(), (head.T @ z).argmax()


@alternative
class TiesToTheLast:
    def nearest_neighbours(S, k):
        ranked = [sorted(range(len(S)), key=row.__getitem__)[::-1] for row in S]
        return [[j for j in row if j != i][:k] for i, row in enumerate(ranked)]


@alternative
class MergedPairByPair:
    def meta_components(S, threshold):
        labels = [-7 * i for i in range(len(S))]
        for i, j in combinations(range(len(S)), 2):
            if S[i, j] > threshold:
                labels = [labels[j] if label == labels[i] else label for label in labels]
        return labels


@alternative
class ByReachability:
    def meta_components(S, threshold):
        step = np.greater(S, threshold) | np.eye(len(S), dtype=bool)
        return np.linalg.matrix_power(step, len(S)).argmax(axis=1).astype(float)


@alternative
class AngleBetweenUnitVectors:
    def haversine_matrix(lat, lon):
        phi, lam = np.deg2rad(lat), np.deg2rad(lon)
        U = np.c_[np.cos(phi) * np.cos(lam), np.cos(phi) * np.sin(lam), np.sin(phi)]
        return 6371 * np.arccos((U @ U.T).clip(-1, 1))


@alternative
class HaversineInSinglePrecision:
    def haversine_matrix(lat, lon):
        phi, lam = np.radians(np.array([lat, lon], dtype=np.float32))[:, :, None]
        a = np.sin((phi - phi.T) / 2) ** 2
        a += np.cos(phi) * np.cos(phi.T) * np.sin((lam - lam.T) / 2) ** 2
        return 12742 * np.arctan2(np.sqrt(a), np.sqrt(np.maximum(1 - a, 0)))


@alternative
class StandardLibrary:
    def distance_statistics(S, km, low, high):
        pairs = combinations(range(len(S)), 2)
        found = sorted(float(km[pair]) for pair in pairs if low < S[pair] <= high)
        return {
            "min": found[0],
            "max": found[-1],
            "std": statistics.pstdev(found),
            "mean": statistics.fmean(found),
            "median": statistics.median(found),
            "pairs": float(len(found)),
        }


@alternative
class OneSweepOverMidpoints:
    def fit_threshold(x, y):
        values, place = np.unique(x, return_inverse=True)
        cuts = np.r_[-np.inf, (values[1:] + values[:-1]) / 2, np.inf]
        correct = y.sum() + np.r_[0, np.bincount(place, 1 - 2 * y).cumsum()]
        best = np.abs(correct - len(y) / 2).argmax()
        return [cuts[best], correct[best] > len(y) / 2]
