"""Given code, with a fault: the subject of the question `silent`. Do not use it in your own answers."""

import numpy as np
from numpy.typing import NDArray


def suspect_softmax(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """Claims to return the softmax of each row, safely however large the scores are."""
    powers = np.exp(scores - np.max(scores))
    return powers / np.sum(powers, axis=1)[:, None]
