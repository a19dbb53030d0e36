"""The whole embedding pipeline on real daily maxima of 75 Australian stations, gaps included.

The data is NOAA's GHCN-Daily, through the R package cubble. Run with -s to see the figures.
"""

import os
import runpy
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics.pairwise import cosine_similarity, haversine_distances

from reference import graph_embeddings as right

TRAINER = Path(__file__).parents[2] / "hidden_tests/11-graph-embeddings/train_classifier.py"
pytestmark = pytest.mark.skipif("GNNLAB_DATA" not in os.environ, reason="GNNLAB_DATA is not set")


@pytest.fixture(scope="module")
def stations():
    with np.load(Path(os.environ["GNNLAB_DATA"], "climate/aus_10yr.npz")) as data:
        return data["tmax"].astype(float), data["lat"], data["lon"]


@pytest.fixture(scope="module")
def folds(stations):
    """The labels, and for each of three folds: who is held out, the vectors, the predictions."""
    daily, lat, _ = stations
    trainer = runpy.run_path(str(TRAINER))
    graphs = [trainer["city_graph"](T) for T in daily]
    y = (np.abs(lat) > np.median(np.abs(lat))).astype(int)
    results = []
    for fold in range(3):
        held_out = np.arange(len(y)) % 3 == fold
        known = [graphs[i] for i in np.flatnonzero(~held_out)]
        W1, b1, W2, b2, W3, b3, head = trainer["train"](known, y[~held_out])
        days = trainer["SHARED_DAYS"]
        layers = [(np.repeat(W1, days, axis=0) / days, b1), (W2, b2), (W3, b3)]
        Z, labels = zip(*(right.embed_and_classify(*g, layers, head) for g in graphs), strict=True)
        results.append((held_out, np.array(Z), np.array(labels)))
    return y, results


def test_real_gaps_are_filled_and_measurements_kept(stations):
    daily = stations[0]
    assert np.isnan(daily).all(axis=2).any()
    X = np.vstack([right.fill_gaps(T, 60) for T in daily])
    usable = daily[np.isnan(daily).sum(axis=2) <= 60]
    print(f"\n{np.isnan(daily).mean():.1%} missing; {len(X)} of {daily[..., 0].size} years kept")
    assert np.isfinite(X).all() and np.isnan(usable).any()
    assert_array_equal(X[np.isfinite(usable)], usable[np.isfinite(usable)])


def test_cosines_depend_on_where_zero_is(stations):
    years = [right.fill_gaps(T, 60) for T in stations[0]]
    kelvin, celsius, centred = (
        np.concatenate([right.cosine_matrix(scale(X))[np.triu_indices(len(X), 1)] for X in years])
        for scale in (lambda X: X + 273.15, lambda X: X, lambda X: X - X.mean(axis=1)[:, None])
    )
    print("\nmedian cosines in K, C, centred:", np.median([kelvin, celsius, centred], axis=1))
    assert kelvin.min() > 0.999 and np.median(celsius) > 0.96 and np.median(centred) < 0.8


def test_the_classifier_and_the_baseline_both_read_latitude(stations, folds):
    y, results = folds
    means = np.nanmean(stations[0], axis=(1, 2))
    gcn = baseline = 0
    for held_out, _, predicted in results:
        t, above = right.fit_threshold(means[~held_out], y[~held_out])
        gcn += (predicted == y)[held_out].sum()
        baseline += (np.where(means > t, above, 1 - above) == y)[held_out].sum()
    print(f"\nheld out, of {len(y)}: GCN {gcn}, one threshold {baseline}")
    assert min(gcn, baseline) > 0.75 * len(y)


def test_the_meta_graph_agrees_with_the_oracles_and_with_geography(stations, folds):
    _, lat, lon = stations
    Z = folds[1][0][1]
    S, km = right.cosine_matrix(Z), right.haversine_matrix(lat, lon)
    assert_allclose(S, cosine_similarity(Z), atol=1e-12)
    assert_allclose(km, 6371 * haversine_distances(np.radians(np.c_[lat, lon])), atol=1e-6)
    for threshold in (0.9, 0.99, 0.9999):
        labels = right.meta_components(S, threshold)
        graph = nx.from_numpy_array(np.greater(S, threshold))
        found = {frozenset(np.flatnonzero(labels == label).tolist()) for label in labels}
        assert found == set(map(frozenset, nx.connected_components(graph)))
    nearest = np.median(np.take_along_axis(km, right.nearest_neighbours(S, 5), axis=1))
    similar, every = (right.distance_statistics(S, km, low, np.inf) for low in (0.9, -np.inf))
    print(f"\nmedian km: top five {nearest:.0f}, above 0.9 {similar['median']:.0f}", every)
    assert every["pairs"] == 75 * 74 // 2
    assert max(nearest, similar["median"]) < every["median"]
