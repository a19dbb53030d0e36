"""The solutions. A function's signature and docstring become its stub."""

import numpy as np


def centre(X: np.ndarray) -> np.ndarray:
    """Subtract from each column of X its mean.

    Args:
        X: shape (n, f), integers or floats. Leave it unchanged.

    Returns:
        Shape (n, f).
    """
    return X - X.mean(axis=0)
