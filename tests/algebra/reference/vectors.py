import numpy as np


def length(x):
    """The Euclidean length of x."""
    return np.sqrt(x @ x)


def unit(x):
    """x scaled to length 1. Call `length`."""
    return x / length(x)
