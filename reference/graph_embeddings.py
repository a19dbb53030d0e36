"""Whole graphs as vectors: from daily series to embeddings, their neighbours and a baseline."""

import numpy as np

from course.arrays import Array


def fill_gaps(T: Array, max_missing: int) -> Array:
    """Drop the years that miss too many days, and fill the gaps in the others.

    A gap is filled from its own year only, by the straight line between the nearest measured
    day on either side. A gap at the start or end of a year repeats the nearest measured value.

    Args:
        T: floats, shape (years, days). NaN marks a missing day, and 0 is a measurement.
        max_missing: from 0 to days - 1. A year with more NaN than this is dropped. At least
            one year is kept.

    Returns:
        X, shape (kept years, days), without NaN. The years keep their order.
    """
    days = np.arange(T.shape[1])
    filled = []
    for year in T:
        missing = np.isnan(year)
        if missing.sum() <= max_missing:
            filled.append(np.interp(days, days[~missing], year[~missing]))
    return np.array(filled)


def cosine_matrix(X: Array) -> Array:
    """The cosine of every pair of rows: S[i, j] = X[i] . X[j] / (|X[i]| |X[j]|).

    |x| is the Euclidean length. Take the rows as they are, without centring them. A row of
    zeros scores 0 with every row, itself included.

    Args:
        X: shape (n, f), integers or floats, without NaN. A row may be as short as 1e-12.

    Returns:
        S, shape (n, n).
    """
    lengths = np.linalg.norm(X, axis=1, keepdims=True)
    directions = X / np.where(lengths > 0, lengths, 1)
    S: Array = directions @ directions.T
    return S


def year_graph(S: Array, X: Array, threshold: float) -> tuple[Array, Array]:
    """One city's graph: a node for each of its n years, and a virtual node, numbered n.

    Two different years are joined when their similarity is strictly above the threshold. The
    virtual node is joined to every year, and its features are the mean of the rows of X.

    Args:
        S: shape (n, n) with n >= 1, symmetric: the similarities of the years, ready to use.
        X: shape (n, f), integers or floats, the features of the years.
        threshold: any number from -1 to 1.

    Returns:
        The pair (A, H). A has shape (n + 1, n + 1): undirected, without loops, 1 for an edge
        and 0 for none. H has shape (n + 1, f): the rows of X, then the virtual node's.
    """
    n = len(S)
    A = np.ones((n + 1, n + 1))
    A[:n, :n] = np.greater(S, threshold)
    np.fill_diagonal(A, 0)
    return A, np.vstack([X, X.mean(axis=0)])


def embed_and_classify(
    A: Array, H: Array, layers: list[tuple[Array, Array]], head: Array
) -> tuple[Array, int]:
    """A GCN graph classifier's pre-final vector for one graph, and the class that it predicts.

    A_hat = D~^(-1/2) (A + I) D~^(-1/2), where D~ is diagonal and holds the row sums of A + I.
    Each layer replaces H by A_hat H W + b. ReLU follows every layer except the last. The
    pre-final vector z is the mean of the last H over all nodes. The class scores are z @ head.

    Args:
        A: shape (n, n), entries 0 or 1. Undirected and without loops; it may have isolated nodes.
        H: shape (n, f), one row for each node.
        layers: one or more pairs (W, b), in order, of shapes (f_in, f_out) and (f_out,).
        head: shape (d, classes), where d is the last layer's f_out.

    Returns:
        The pair (z, label): z of shape (d,), and the index of the highest score. Scores never tie.
    """
    with_loops = A + np.eye(len(A))
    degrees = with_loops.sum(axis=1)
    A_hat = with_loops / np.sqrt(np.outer(degrees, degrees))
    for depth, (W, b) in enumerate(layers, start=1):
        H = A_hat @ H @ W + b
        if depth < len(layers):
            H = np.maximum(H, 0)
    z = H.mean(axis=0)
    return z, int(np.argmax(z @ head))


def nearest_neighbours(S: Array, k: int) -> Array:
    """For each item, the k other items that are most similar to it, the most similar first.

    An item is never its own neighbour. Break ties in any way.

    Args:
        S: floats from -1 to 1, shape (n, n), symmetric. S[i, i] need not be the only largest
            entry of row i, nor the largest at all: think of twins, and of a vector of zeros.
        k: from 1 to n - 1.

    Returns:
        Indices, shape (n, k). Row i lists the neighbours of item i.
    """
    others = np.where(np.eye(len(S), dtype=bool), -np.inf, S)
    return np.argsort(-others, axis=1, kind="stable")[:, :k]


def meta_components(S: Array, threshold: float) -> Array:
    """The connected components of the graph that joins i and j when S[i, j] > threshold.

    Every item is a node, so an item that is joined to no other is a component of its own.

    Args:
        S: shape (n, n), symmetric. Its diagonal may hold anything from -1 to 1.
        threshold: any number from -1 to 1.

    Returns:
        Whole numbers, shape (n,), equal for two items exactly when they are in the same
        component. Which number a component gets is up to you.
    """
    labels = np.full(len(S), -1)
    for start in range(len(S)):
        if labels[start] >= 0:
            continue
        labels[start] = start
        waiting = [start]
        while waiting:
            reached = np.flatnonzero((S[waiting.pop()] > threshold) & (labels < 0))
            labels[reached] = start
            waiting.extend(reached.tolist())
    return labels


def haversine_matrix(lat: Array, lon: Array) -> Array:
    """The great-circle distance between every two places, on a sphere of radius R = 6371 km.

    With the angles in radians, the distance is 2 R arcsin(sqrt(a)), where
    a = sin((lat_i - lat_j) / 2)**2 + cos(lat_i) cos(lat_j) sin((lon_i - lon_j) / 2)**2.
    Places may coincide, or lie exactly opposite each other; the result is never NaN.

    Args:
        lat: shape (n,), integers or floats, in degrees from -90 to 90.
        lon: shape (n,), integers or floats, in degrees from -180 to 180.

    Returns:
        Distances in km, shape (n, n).
    """
    phi, lam = np.radians(lat), np.radians(lon)
    north_south = np.sin(np.subtract.outer(phi, phi) / 2) ** 2
    east_west = np.sin(np.subtract.outer(lam, lam) / 2) ** 2
    a = north_south + np.outer(np.cos(phi), np.cos(phi)) * east_west
    km: Array = 2 * 6371 * np.arcsin(np.sqrt(np.clip(a, 0, 1)))  # rounding can push a past 1
    return km


def distance_statistics(S: Array, km: Array, low: float, high: float) -> dict[str, float]:
    """How far apart the pairs of places are whose similarity satisfies low < S[i, j] <= high.

    A pair is two different places, and counts once. At least one pair is in the band.

    Args:
        S: shape (n, n), symmetric, the similarities.
        km: shape (n, n), symmetric, the distances. Two different places may be 0 km apart.
        low, high: the ends of the band. They may be infinite.

    Returns:
        A dict with exactly the keys "pairs" (how many there are), "mean", "median", "std", "min"
        and "max". For "std", divide by the number of pairs, as `np.std` does.
    """
    pairs = np.triu_indices(len(S), k=1)
    distances = km[pairs][(S[pairs] > low) & (S[pairs] <= high)]
    return {
        "pairs": len(distances),
        "mean": float(distances.mean()),
        "median": float(np.median(distances)),
        "std": float(distances.std()),
        "min": float(distances.min()),
        "max": float(distances.max()),
    }


def fit_threshold(x: Array, y: Array) -> tuple[float, int]:
    """The one-threshold rule that gets the most labels right.

    The rule (t, above) predicts the class `above` where x > t, and 1 - above where x <= t.
    It may put every item on one side. Any rule that gets the most labels right is accepted.

    Args:
        x: floats, shape (n,) with n >= 1, in no order. Values may repeat, with either label.
        y: integers, shape (n,), each 0 or 1.

    Returns:
        The pair (t, above): a number, and 0 or 1.
    """

    def correct(rule: tuple[float, int]) -> int:
        t, above = rule
        return int((np.where(x > t, above, 1 - above) == y).sum())

    # Predictions change only where t passes a value of x. The largest gives the constant rules.
    return max(((float(t), above) for t in np.unique(x) for above in (0, 1)), key=correct)
