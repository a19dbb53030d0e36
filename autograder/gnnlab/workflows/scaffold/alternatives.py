import numpy as np

from gnnlab.authoring import alternative


@alternative
class AsProjection:
    def centre(X):
        return (np.eye(len(X)) - 1 / len(X)) @ X
