"""Real cities with SIMULATED daily weather, and a classifier trained on it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from course import city_normals, climate_weights
from course.arrays import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DAYS = 365


@dataclass(frozen=True)
class Cities:
    names: list[str]
    lat: Array
    lon: Array
    normals: Array  # (cities, 12), the real monthly means in degrees Celsius
    labels: Array  # 1 for the half of the cities that is further from the equator
    train: Array  # True for the two cities in three that the classifier was trained on


def load_cities() -> Cities:
    """Real places and normals; see `course.city_normals` for the credit and licence."""
    rows = [line.split(",") for line in city_normals.TABLE.splitlines()]
    numbers = np.array([row[1:] for row in rows], dtype=float)
    lat, lon = numbers[:, 0], numbers[:, 1]
    labels = (np.abs(lat) > np.median(np.abs(lat))).astype(int)
    train = np.arange(len(rows)) % 3 > 0
    return Cities([row[0] for row in rows], lat, lon, numbers[:, 2:], labels, train)


def simulate_days(normals: Array, years: int = 10, seed: int = 0) -> Array:
    """Invented daily temperatures around the normals, shape (cities, years, 365), with NaN gaps.

    A smooth curve through the months gets noise that lasts a few days, and is stronger where the
    seasons are. Cities are independent, and there is no trend.
    """
    rng = np.random.default_rng(seed)
    shape = (len(normals), years, DAYS)
    curves = np.fft.irfft(np.fft.rfft(normals) * [1, 1, 1, 1, 1, 1, 0.5], DAYS) * DAYS / 12
    seasons = np.roll(curves, 15, axis=1)  # a month's mean belongs to its middle
    noise = rng.normal(size=shape)
    for day in range(1, DAYS):
        noise[..., day] = 0.8 * noise[..., day - 1] + 0.6 * noise[..., day]
    strength = 1 + 0.1 * np.ptp(normals, axis=1)
    T: Array = seasons[:, None] + strength[:, None, None] * noise
    T[rng.random(shape) < 0.01] = np.nan
    for city, year in np.argwhere(rng.random(shape[:2]) < 0.2):
        start = rng.integers(DAYS)
        T[city, year, start : start + rng.integers(10, 120)] = np.nan
    return T


def trained_classifier() -> tuple[list[tuple[Array, Array]], Array]:
    """The (layers, head) of a three-layer GCN. Its inputs are (degrees Celsius - 15) / 10."""
    W1, b1, W2, b2, W3, b3, head = (
        np.loadtxt(block.splitlines()) for block in climate_weights.TABLES.split("\n\n")
    )
    days = DAYS // len(W1)  # these days in a row share a weight
    return [(np.repeat(W1, days, axis=0) / days, b1), (W2, b2), (W3, b3)], head


def draw_map(ax: "Axes", cities: Cities, groups: Array, title: str = "") -> None:
    """Cities by place. The largest groups get a colour each, and a city on its own a cross."""
    groups = np.asarray(groups)
    names, sizes = np.unique(groups, return_counts=True)
    for rank, index in enumerate(np.argsort(-sizes, kind="stable")):
        here = groups == names[index]
        colour, marker = (f"C{rank % 10}", "o") if sizes[index] > 1 else ("black", "x")
        ax.scatter(cities.lon[here], cities.lat[here], 18, colour, marker=marker)
    border = float(np.median(np.abs(cities.lat)))
    ax.hlines([-border, border], -180, 180, colors="0.6", linestyles="dashed", linewidth=1)
    ax.set(title=title, xlabel="longitude", ylabel="latitude", xlim=(-180, 180), ylim=(-60, 75))
