"""The `mlp` reference, against scikit-learn, scipy and the handout's claims."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier

from assignments.mlp import mlp_tools as tools
from solutions import mlp


@pytest.fixture(params=["relu", "tanh"])
def problem(request):
    """(weights, activation, X, labels), with biases that are not zero."""
    rng = np.random.default_rng(len(request.param) + ord(request.param[0]))
    weights = [
        (W, rng.normal(size=b.shape)) for W, b in mlp.initial_weights([4, 6, 5, 3], request.param, rng)
    ]
    return weights, request.param, rng.normal(1, 1, (12, 4)), np.arange(12) % 3


def test_the_loss_is_scikit_learns(problem):
    _, _, scores, labels = problem
    expected = log_loss(labels, softmax(scores, axis=1), labels=range(4))
    assert mlp.softmax_loss(scores, labels)[0] == pytest.approx(expected)


def test_training_follows_scikit_learn_step_by_step(problem):
    """scikit-learn divides its penalty by the size of the batch, so its alpha is 4 times our decay."""
    weights, activation, X, labels = problem
    theirs = MLPClassifier(
        (6, 5),
        activation=activation,
        solver="sgd",
        alpha=4 * 0.05,
        batch_size=4,
        learning_rate_init=0.1,
        momentum=0.8,
        nesterovs_momentum=False,
        shuffle=False,
    ).partial_fit(X, labels, classes=range(3))
    theirs.coefs_ = [W.copy() for W, _ in weights]
    theirs.intercepts_ = [b.copy() for _, b in weights]
    del theirs._optimizer  # so that its velocities start again at 0
    network = mlp.Network(weights, activation)
    optimiser = mlp.SGD(network.linears, rate=0.1, momentum=0.8, decay=0.05)
    for _ in range(5):
        np.testing.assert_allclose(softmax(network.forward(X), axis=1), theirs.predict_proba(X), atol=1e-10)
        theirs.partial_fit(X, labels)
        mlp.train_epoch(network, optimiser, X, labels, np.split(np.arange(12), 3))
    for (W, b), their_W, their_b in zip(network.weights(), theirs.coefs_, theirs.intercepts_):
        np.testing.assert_allclose(W, their_W, atol=1e-10)
        np.testing.assert_allclose(b, their_b, atol=1e-10)


def test_the_gradient_in_the_input_matches_scipys_differences_and_our_own(problem):
    weights, activation, X, labels = problem
    network = mlp.Network(weights, activation)
    exact = network.backward(mlp.softmax_loss(network.forward(X), labels)[1])

    def loss(inputs):
        return mlp.softmax_loss(network.forward(inputs.reshape(X.shape)), labels)[0]

    np.testing.assert_allclose(exact.ravel(), approx_fprime(X.ravel(), loss), atol=1e-6)
    assert mlp.relative_error(exact, mlp.numerical_gradient(loss, X, 1e-5)) < 1e-7


def test_the_start_keeps_the_mean_square_through_relu_layers():
    rng = np.random.default_rng(0)
    X = np.maximum(rng.normal(size=(50, 600)), 0)
    scores = mlp.Network(mlp.initial_weights([600, 400, 700, 500], "relu", rng)).forward(X)
    assert np.mean(scores**2) == pytest.approx(2 * np.mean(X**2), rel=0.3)


@pytest.mark.parametrize(("momentum", "decay"), [(0.0, 0.0), (0.5, 2.0), (0.9, 0.1)])
def test_the_largest_step_is_where_the_optimiser_starts_to_diverge(momentum, decay):
    curvatures = np.array([0.5, 6.0, 2.0])

    def final_size(rate):
        layer = mlp.Linear(np.ones((1, 3)), np.zeros(3))
        optimiser = mlp.SGD([layer], rate, momentum, decay)
        for _ in range(500):
            layer.dW = curvatures * layer.W
            optimiser.step()
        return np.abs(layer.W).max()

    limit = mlp.largest_step(curvatures, momentum, decay)
    assert final_size(0.99 * limit) < 0.01
    assert final_size(1.01 * limit) > 100


@pytest.mark.exhaustive
def test_the_network_beats_scikit_learns_linear_model_on_the_digits():
    gains = []
    for rng in np.random.default_rng(1).spawn(8):
        train, validation, (X, labels) = tools.split(tools.load_digits(), [1100, 200, 497], rng)
        weights, _ = mlp.fit_classifier(train, validation, [64, 128, 10], 100, rng)
        linear = max(LogisticRegression(C=C, max_iter=500).fit(*train).score(X, labels) for C in (1, 10, 100))
        gains.append(np.mean(mlp.Network(weights).forward(X).argmax(axis=1) == labels) - linear)
    assert np.mean(gains) > 0.003
