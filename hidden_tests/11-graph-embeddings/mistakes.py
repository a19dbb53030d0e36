import numpy as np

from gnnlab.authoring import mistake
from reference.graph_embeddings import cosine_matrix as right_cosine_matrix
from reference.graph_embeddings import distance_statistics as right_distance_statistics
from reference.graph_embeddings import embed_and_classify as right_embed_and_classify
from reference.graph_embeddings import fill_gaps as right_fill_gaps
from reference.graph_embeddings import haversine_matrix as right_haversine_matrix
from reference.graph_embeddings import meta_components as right_meta_components
from reference.graph_embeddings import nearest_neighbours as right_nearest_neighbours
from reference.graph_embeddings import year_graph as right_year_graph


def kept(T, max_missing):
    return T[np.isnan(T).sum(axis=1) <= max_missing]


@mistake("Gaps are filled with 0, which is a cold day. Join the measured days on either side.")
class GapsAreZero:
    def fill_gaps(T, max_missing):
        return np.nan_to_num(kept(T, max_missing))


@mistake("Gaps get the year's mean, whatever the season. Join the measured days on either side.")
class GapsAreTheMean:
    def fill_gaps(T, max_missing):
        T = kept(T, max_missing)
        return np.where(np.isnan(T), np.nanmean(T, axis=1, keepdims=True), T)


@mistake("A year with exactly `max_missing` gaps is dropped. Only those with more should go.")
class DropsAtTheLimit:
    def fill_gaps(T, max_missing):
        return right_fill_gaps(T, max_missing - 1)


@mistake("The gaps are still NaN. NaN equals nothing, not even NaN, so `==` never finds one.")
class ComparesWithNan:
    def fill_gaps(T, max_missing):
        days = np.arange(T.shape[1])
        return np.array([np.interp(days, days[year != np.nan], year[year != np.nan]) for year in T])


@mistake("Your lines run from one year into the next. Fill each year from its own days only.")
class AcrossYears:
    def fill_gaps(T, max_missing):
        T = kept(T, max_missing)
        return right_fill_gaps(T.reshape(1, -1), T.size).reshape(T.shape)


@mistake("These are plain dot products. Each must be divided by the lengths of both rows.")
class DotProducts:
    def cosine_matrix(X):
        return X @ X.T


@mistake("You scaled the columns to length 1. It is the rows that are compared.")
class ScalesColumns:
    def cosine_matrix(X):
        U = X / np.linalg.norm(X, axis=0)
        return U @ U.T


@mistake("A row of zeros has length 0, and dividing by that gives NaN. Such a row scores 0.")
class DividesByZeroLength:
    def cosine_matrix(X):
        U = X / np.linalg.norm(X, axis=1, keepdims=True)
        return U @ U.T


@mistake("A small constant added to the lengths swamps short rows. Treat only exact zeros apart.")
class PadsTheLength:
    def cosine_matrix(X):
        U = X / (np.linalg.norm(X, axis=1, keepdims=True) + 1e-8)
        return U @ U.T


@mistake("This is the correlation: each row's mean was removed. Take the rows as they are.")
class Correlation:
    def cosine_matrix(X):
        return right_cosine_matrix(X - X.mean(axis=1, keepdims=True))


@mistake("A row that sums to 0, such as (1, -1), is taken for a row of zeros. Test its length.")
class ZeroSumForZeroRow:
    def cosine_matrix(X):
        return right_cosine_matrix(X * (X.sum(axis=1, keepdims=True) != 0))


@mistake("Each year is joined to itself, as its own similarity is high. A has no loops.")
class YearsKeepLoops:
    def year_graph(S, X, threshold):
        A = np.pad(1.0 * np.greater(S, threshold), (0, 1), constant_values=1)
        A[-1, -1] = 0
        return A, np.vstack([X, X.mean(axis=0)])


@mistake("A similarity equal to the threshold makes an edge. It must be strictly above.")
class EdgeAtTheThreshold:
    def year_graph(S, X, threshold):
        return right_year_graph(S, X, threshold - 1e-9)


@mistake("The virtual node's edges go one way only. Fill both its row and its column.")
class VirtualOneWay:
    def year_graph(S, X, threshold):
        A, H = right_year_graph(S, X, threshold)
        A[:, -1] = 0
        return A, H


@mistake("The virtual node's features are all 0. Here they are the mean of the years.")
class VirtualIsBlank:
    def year_graph(S, X, threshold):
        return right_year_graph(S, X, threshold)[0], np.vstack([X, np.zeros(X.shape[1])])


@mistake("With an integer `X`, the virtual node's mean is cut to whole numbers. Make H float.")
class VirtualIsTruncated:
    def year_graph(S, X, threshold):
        A, H = right_year_graph(S, X, threshold)
        return A, H.astype(X.dtype)


@mistake("You return the class scores. The pre-final vector is what goes into the head.")
class ScoresForEmbedding:
    def embed_and_classify(A, H, layers, head):
        z, label = right_embed_and_classify(A, H, layers, head)
        return z @ head, label


@mistake("Your label is the largest coordinate of z, which is no class. Apply the head first.")
class ArgmaxOfEmbedding:
    def embed_and_classify(A, H, layers, head):
        z, _ = right_embed_and_classify(A, H, layers, head)
        return z, int(z.argmax())


@mistake("ReLU follows your last layer too, so z is never negative. That layer has none.")
class LastLayerRectified:
    def embed_and_classify(A, H, layers, head):
        A_hat = propagation(A)
        for W, b in layers:
            H = np.maximum(A_hat @ H @ W + b, 0)
        return H.mean(axis=0), int((H.mean(axis=0) @ head).argmax())


@mistake("z is n times too large: you sum over the nodes. The readout here is their mean.")
class SumReadout:
    def embed_and_classify(A, H, layers, head):
        z, label = right_embed_and_classify(A, H, layers, head)
        return z * len(A), label


@mistake("The bias is propagated along with the features. Add it after multiplying by A_hat.")
class BiasPropagated:
    def embed_and_classify(A, H, layers, head):
        for W, b in layers:
            last = propagation(A) @ (H @ W + b)
            H = np.maximum(last, 0)
        return last.mean(axis=0), int((last.mean(axis=0) @ head).argmax())


def propagation(A):
    scale = (A.sum(axis=1) + 1) ** -0.5
    return np.outer(scale, scale) * (A + np.eye(len(A)))


@mistake("An item is listed as its own neighbour. Leave it out before you rank the others.")
class OwnNeighbour:
    def nearest_neighbours(S, k):
        return np.argsort(-S, axis=1, kind="stable")[:, :k]


@mistake("You skip the first place, but a twin or a zero vector need not rank itself first.")
class SkipsFirstPlace:
    def nearest_neighbours(S, k):
        return np.argsort(-S, axis=1, kind="stable")[:, 1 : k + 1]


@mistake("These are the least similar items. Sorting puts small values first.")
class LeastSimilar:
    def nearest_neighbours(S, k):
        return right_nearest_neighbours(-S, k)


@mistake("You give an item the similarity 0 with itself, which still beats negative ones.")
class DiagonalZeroed:
    def nearest_neighbours(S, k):
        return np.argsort(-S * (1 - np.eye(len(S))), axis=1, kind="stable")[:, :k]


@mistake("The neighbours are right, but in reverse. The most similar comes first.")
class NeighboursReversed:
    def nearest_neighbours(S, k):
        return right_nearest_neighbours(S, k)[:, ::-1]


@mistake("All lone items share one label, as when only edges are visited. Each is a component.")
class LoneItemsLost:
    def meta_components(S, threshold):
        joined = (without_diagonal(S) > threshold).any(axis=1)
        return np.where(joined, right_meta_components(S, threshold), -1)


def without_diagonal(S):
    return np.where(np.eye(len(S)), -np.inf, S)


@mistake("You group direct neighbours only. A component also holds their neighbours, and so on.")
class DirectNeighboursOnly:
    def meta_components(S, threshold):
        labels = np.full(len(S), -1)
        for i in range(len(S)):
            if labels[i] < 0:
                labels[(S[i] > threshold) & (labels < 0)] = labels[i] = i
        return labels


@mistake("Items whose similarity equals the threshold are joined. It must be strictly above.")
class JoinsAtTheThreshold:
    def meta_components(S, threshold):
        return right_meta_components(S, threshold - 1e-9)


@mistake("You join the items below the threshold, as for distances. High similarity joins.")
class JoinsTheDissimilar:
    def meta_components(S, threshold):
        return right_meta_components(-S, -threshold)


def haversine_term(phi, lam):
    across = np.outer(np.cos(phi), np.cos(phi)) * np.sin((lam[:, None] - lam) / 2) ** 2
    return np.sin((phi[:, None] - phi) / 2) ** 2 + across


@mistake("The angles are still in degrees. NumPy's sine and cosine take radians.")
class DegreesForRadians:
    def haversine_matrix(lat, lon):
        return 2 * 6371 * np.arcsin(np.sqrt(haversine_term(lat, lon).clip(0, 1)))


@mistake("Latitude and longitude are swapped. The two cosines are those of the latitudes.")
class CoordinatesSwapped:
    def haversine_matrix(lat, lon):
        return right_haversine_matrix(lon, lat)


@mistake("Every distance is half the size. The arcsine gives half of the angle.")
class HalfTheAngle:
    def haversine_matrix(lat, lon):
        return right_haversine_matrix(lat, lon) / 2


@mistake("For opposite places, rounding pushes `a` past 1 and gives NaN. Keep it within [0, 1].")
class NotClipped:
    def haversine_matrix(lat, lon):
        a = haversine_term(np.radians(lat), np.radians(lon))
        return 2 * 6371 * np.arctan2(np.sqrt(a), np.sqrt(1 - a))


def summary(km, ddof=0):
    spread = {"std": km.std(ddof=ddof), "min": km.min(), "max": km.max()}
    return {"pairs": len(km), "mean": km.mean(), "median": np.median(km), **spread}


def in_band(S, low, high):
    return np.greater(S, low) & np.less_equal(S, high)


@mistake("Each pair is counted twice, as (i, j) and as (j, i). Use one triangle of the matrix.")
class PairsTwice:
    def distance_statistics(S, km, low, high):
        return summary(km[in_band(S, low, high) & ~np.eye(len(S), dtype=bool)])


@mistake("Each place is paired with itself, at 0 km. Leave the diagonal out.")
class PairedWithItself:
    def distance_statistics(S, km, low, high):
        return summary(km[np.triu(in_band(S, low, high))])


@mistake("Your standard deviation divides by one less than the number of pairs.")
class SampleDeviation:
    def distance_statistics(S, km, low, high):
        return summary(km[np.triu(in_band(S, low, high), 1)], ddof=1)


@mistake("Pairs that are 0 km apart are lost. Choose pairs by their indices, not their distance.")
class ZeroDistancesLost:
    def distance_statistics(S, km, low, high):
        return summary(km[in_band(S, low, high) & (np.triu(km) > 0)])


@mistake("Pairs whose similarity equals `low` are counted. The band excludes that end.")
class LowEndIncluded:
    def distance_statistics(S, km, low, high):
        return right_distance_statistics(S, km, low - 1e-9, high)


def best_of(x, y, thresholds, classes=(0, 1)):
    rules = [(t, above) for t in thresholds for above in classes]
    return max(rules, key=lambda rule: ((x > rule[0]) == (y == rule[1])).sum())


@mistake("You always predict 1 above the threshold. The best rule may predict 0 there.")
class OneDirectionOnly:
    def fit_threshold(x, y):
        return best_of(x, y, np.unique(x), classes=[1])


@mistake("Your threshold is the mean of x, whatever the labels. Try every place for it.")
class SplitsAtTheMean:
    def fit_threshold(x, y):
        return best_of(x, y, [x.mean()])


@mistake("You only try thresholds between two values. Putting every item on one side may be best.")
class NeverConstant:
    def fit_threshold(x, y):
        values = np.unique(x)
        return best_of(x, y, (values[1:] + values[:-1]) / 2)


@mistake("You score a rule as if x = t were above the threshold. Only x > t is.")
class ScoresAtOrAbove:
    def fit_threshold(x, y):
        rules = [(t, above) for t in np.unique(x) for above in (0, 1)]
        return max(rules, key=lambda rule: ((x >= rule[0]) == (y == rule[1])).sum())


@mistake("Evenly spaced thresholds can miss a narrow gap. Try the values of x themselves.")
class GridOfThresholds:
    def fit_threshold(x, y):
        return best_of(x, y, np.linspace(x.min(), x.max(), 100))
