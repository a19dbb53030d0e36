"""The embedding reference, against known distances, scikit-learn, networkx, SciPy and PyG."""

from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import interp1d
from sklearn.metrics import roc_curve
from sklearn.metrics.pairwise import cosine_similarity, haversine_distances
from sklearn.neighbors import NearestNeighbors

from course import city_normals, climate, graphs
from reference import graph_embeddings as right


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


def test_gaps_are_filled_as_scipy_fills_them(rng):
    T = rng.normal(size=(4, 30))
    for year, count in zip(T, [9, 30, 10, 0], strict=True):
        year[rng.permutation(30)[:count]] = np.nan
    for filled, year in zip(right.fill_gaps(T, 9), T[[0, 3]], strict=True):
        days = np.flatnonzero(np.isfinite(year))
        line = interp1d(days, year[days], bounds_error=False, fill_value=tuple(year[days[[0, -1]]]))
        assert_allclose(filled, line(np.arange(30)))


def test_cosines_are_scikit_learns_with_a_row_of_zeros(rng):
    X = rng.normal(size=(7, 4))
    X[2] = 0
    assert_allclose(right.cosine_matrix(X), cosine_similarity(X), atol=1e-14)


def test_neighbours_are_scikit_learns(rng):
    X = rng.normal(size=(15, 4))
    _, expected = NearestNeighbors(n_neighbors=5, metric="cosine").fit(X).kneighbors()
    assert_array_equal(right.nearest_neighbours(cosine_similarity(X), 5), expected)


@pytest.mark.parametrize("threshold", [0.5, 0.9, 0.97, 1.1])
def test_components_are_networkxs_lone_items_included(rng, threshold):
    S = cosine_similarity(rng.normal(size=(40, 3)))
    labels = right.meta_components(S, threshold)
    graph = nx.from_numpy_array(np.greater(S, threshold))
    found = {frozenset(np.flatnonzero(labels == label).tolist()) for label in labels}
    assert found == set(map(frozenset, nx.connected_components(graph)))


def test_distances_are_scikit_learns(rng):
    lat, lon = rng.uniform(-90, 90, 20), rng.uniform(-180, 180, 20)
    expected = 6371 * haversine_distances(np.radians(np.c_[lat, lon]))
    assert_allclose(right.haversine_matrix(lat, lon), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("one", "other", "km"),
    [
        pytest.param((31.7784, 35.2066), (31.7764, 35.2269), 1.932, id="Jerusalem-Al Quds"),
        pytest.param((-0.2150, -78.5001), (0.5650, 101.4250), 19975.287, id="Quito-Pekanbaru"),
        pytest.param((34.5167, 69.1833), (34.4415, 70.4361), 115.137, id="Kabul-Jalalabad"),
        pytest.param((-32.8833, -68.8166), (32.5700, 110.7800), 19963.729, id="Mendoza-Shiyan"),
        pytest.param((8, 0), (-8, 180), 6371 * np.pi, id="antipodes"),
    ],
)
def test_known_distances(one, other, km):
    assert right.haversine_matrix(*np.transpose([one, other]))[0, 1] == pytest.approx(km, abs=5e-4)


def test_statistics_of_a_band_worked_by_hand():
    S = np.array([[1, 0.75, 0.25], [0.75, 1, -0.5], [0.25, -0.5, 1]])
    km = np.array([[0, 100, 700], [100, 0, 900], [700, 900, 0]])
    expected = {"pairs": 2, "mean": 400, "median": 400, "std": 300, "min": 100, "max": 700}
    assert right.distance_statistics(S, km, -0.5, 0.75) == expected


def test_the_threshold_is_the_best_point_of_the_roc_curve(rng):
    x, y = rng.integers(12, size=50).astype(float), rng.integers(2, size=50)
    false, true, _ = roc_curve(y, x, drop_intermediate=False)
    correct = true * y.sum() + (1 - false) * (1 - y).sum()
    t, above = right.fit_threshold(x, y)
    found = (np.where(x > t, above, 1 - above) == y).sum()
    assert found == pytest.approx(max(correct.max(), 50 - correct.min()))


def test_the_embedding_is_pygs(rng):
    geometric = pytest.importorskip("torch_geometric.nn")
    torch = pytest.importorskip("torch")
    A, H = graphs.random_graph(rng, 9, lone_nodes=1), rng.normal(size=(9, 5))
    layers = [(rng.normal(size=size), rng.normal(size=size[1])) for size in pairwise([5, 7, 4, 6])]
    head, x = rng.normal(size=(6, 3)), torch.tensor(H)
    for depth, (W, b) in enumerate(layers):
        conv = geometric.GCNConv(*W.shape).double()
        conv.lin.weight.data, conv.bias.data = torch.tensor(W.T), torch.tensor(b)
        x = conv(x.relu() if depth else x, torch.tensor(np.argwhere(A).T))
    expected = geometric.global_mean_pool(x, None)[0].detach().numpy()
    z, label = right.embed_and_classify(A, H, layers, head)
    assert_allclose(z, expected, atol=1e-10)
    assert label == (expected @ head).argmax()


def test_in_kelvin_the_classifier_sees_only_the_average_year():
    X = right.fill_gaps(climate.simulate_days(climate.load_cities().normals[:1])[0], 60)
    A, H = right.year_graph(right.cosine_matrix(X + 273.15), X, 0.9)
    assert_array_equal(A, graphs.clique(len(X) + 1))
    model = climate.trained_classifier()
    alone, _ = right.embed_and_classify(graphs.isolated(), X.mean(axis=0)[None], *model)
    assert_allclose(right.embed_and_classify(A, H, *model)[0], alone, atol=1e-10)


def test_the_simulation_follows_the_credited_normals():
    assert city_normals.CREDIT in city_normals.__doc__
    normals = climate.load_cities().normals
    days = np.nanmean(climate.simulate_days(normals), axis=1)
    months = np.split(days, np.linspace(0, 365, 13)[1:-1].round().astype(int), axis=1)
    errors = np.transpose([month.mean(axis=1) for month in months]) - normals
    assert errors.std() < 0.6 and abs(errors.mean()) < 0.05


def test_the_notebooks_figures_hold():
    cities = climate.load_cities()
    daily, model = climate.simulate_days(cities.normals), climate.trained_classifier()
    predicted = []
    for T in daily:
        X = right.fill_gaps(T, 60)
        graph = right.year_graph(np.corrcoef(X), (X - 15) / 10, 0.75)
        predicted.append(right.embed_and_classify(*graph, *model)[1])
    means, y, train = np.nanmean(daily, axis=(1, 2)), cities.labels, cities.train
    t, above = right.fit_threshold(means[train], y[train])
    assert (len(y), (~train).sum()) == (132, 44)
    assert (y == predicted)[~train].sum() == 39
    assert (y == np.where(means > t, above, 1 - above))[~train].sum() == 36
