"""The `mlp` reference on the digits, with a hidden layer and without one."""

import numpy as np

from assignments.mlp.mlp_tools import load_digits, split
from solutions import mlp

SPLITS = 10


def rows() -> list[tuple[str, str, str]]:
    """Returns the test accuracy of both models on the same splits, and how often the network wins."""
    accuracies = []
    for rng in np.random.default_rng(0).spawn(SPLITS):
        train, validation, (X, labels) = split(load_digits(), [1100, 200, 497], rng)
        fits = [
            mlp.fit_classifier(train, validation, sizes, 100, rng)[0] for sizes in ([64, 10], [64, 128, 10])
        ]
        accuracies.append([np.mean(mlp.Network(fit).forward(X).argmax(axis=1) == labels) for fit in fits])
    linear, network = np.transpose(accuracies)
    measure = f"test accuracy, mean of {SPLITS} splits into 1,100, 200 and 497"
    return [
        ("Digits", f"{measure}: softmax regression", f"{linear.mean():.3f}"),
        ("Digits", f"{measure}: 128 hidden units", f"{network.mean():.3f}"),
        (
            "Digits",
            "splits on which the network is the more accurate",
            f"{np.sum(network > linear)} of {SPLITS}",
        ),
    ]
