"""A base class for the activations, biases as a row of W, helper methods, and a falling rate."""

import numpy as np


class Linear:
    def __init__(self, W, b):
        self.W = np.array(W, dtype=float)
        self.b = np.array(b, dtype=float)
        self.dW = np.zeros_like(self.W)
        self.db = np.zeros_like(self.b)

    def forward(self, X):
        self.X = X
        return self._padded() @ np.vstack([self.W, self.b])

    def _padded(self):
        return np.column_stack([self.X, np.ones(len(self.X))])

    def backward(self, G):
        both = self._padded().T @ G
        self.dW, self.db = both[:-1], both[-1]
        return (self.W @ G.T).T


class Activation:
    def forward(self, X):
        Y, self.slopes = self.value_and_slope(X)
        return Y

    def backward(self, G):
        return G * self.slopes


class ReLU(Activation):
    def value_and_slope(self, X):
        return X.clip(min=0), X >= 0


class Tanh(Activation):
    def value_and_slope(self, X):
        return np.tanh(X), np.cosh(X.clip(-300, 300)) ** -2.0


def softmax_loss(scores, labels):
    truth = labels[:, None] == np.arange(scores.shape[1])
    normaliser = np.logaddexp.reduce(scores, axis=1)
    return np.mean(normaliser - scores[truth]), (np.exp(scores.T - normaliser).T - truth) / len(truth)


class Network:
    def __init__(self, weights, activation="relu"):
        self.linears = [Linear(W, b) for W, b in weights]
        self.layers = [self.linears[0]]
        for linear in self.linears[1:]:
            self.layers += [ReLU() if activation == "relu" else Tanh(), linear]

    def weights(self):
        return [(np.array(layer.W), np.array(layer.b)) for layer in self.linears]

    def gradients(self):
        return [(np.array(layer.dW), np.array(layer.db)) for layer in self.linears]

    def forward(self, X, start=0):
        if start == len(self.layers):
            return X
        return self.forward(self.layers[start].forward(X), start + 1)

    def backward(self, G):
        waiting = list(self.layers)
        while waiting:
            G = waiting.pop().backward(G)
        return G


def numerical_gradient(f, x, h):
    slopes = np.empty_like(x)
    for index, _ in np.ndenumerate(x):
        nudge = np.zeros_like(x)
        nudge[index] = h
        slopes[index] = 0.5 * (f(x + nudge) - f(x - nudge)) / h
    return slopes


def relative_error(a, b):
    if np.array_equal(a, b):
        return 0
    return np.sum((a - b) ** 2) ** 0.5 / (np.sum(a**2) ** 0.5 + np.sum(b**2) ** 0.5)


def initial_weights(sizes, activation, rng):
    if len(sizes) == 1:
        return []
    D, M = sizes[:2]
    W = rng.normal(0, ((1 + (activation == "relu")) / D) ** 0.5, D * M).reshape(D, M)
    return [(W, np.zeros(M)), *initial_weights(sizes[1:], activation, rng)]


def minibatches(N, size, rng):
    order = rng.choice(N, N, replace=False)
    return tuple(order[start:][:size] for start in range(0, N, size))


class SGD:
    def __init__(self, linears, rate, momentum, decay):
        self.linears = linears
        self.rate = rate
        self.momentum = momentum
        self.decay = decay
        self.vW = [np.zeros_like(layer.W) for layer in linears]
        self.vb = [np.zeros_like(layer.b) for layer in linears]

    def _move(self, velocities, name, decay):
        for k, layer in enumerate(self.linears):
            value = getattr(layer, name)
            velocities[k] = getattr(layer, "d" + name) + decay * value + self.momentum * velocities[k]
            setattr(layer, name, value - self.rate * velocities[k])

    def step(self):
        self._move(self.vb, "b", 0)
        self._move(self.vW, "W", self.decay)
        return self


def train_epoch(network, optimiser, X, labels, batches):
    mean = seen = 0
    for rows in batches:
        loss, G = softmax_loss(network.forward(X[rows]), labels[rows])
        network.backward(G)
        optimiser.step()
        seen += len(rows)
        mean += (loss - mean) * len(rows) / seen
    return mean


class EarlyStopping:
    def __init__(self, patience):
        self.patience = patience
        self.best_loss = np.inf
        self.best_weights = []
        self.waited = 0

    def update(self, loss, weights):
        if np.isnan(loss) or loss >= self.best_loss:
            self.waited += 1
            return self.waited >= self.patience
        self.best_loss, self.best_weights, self.waited = loss, list(weights), 0
        return False


def fit_classifier(train, validation, sizes, max_epochs, rng):
    network = Network(initial_weights(sizes, "relu", rng))
    optimiser = SGD(network.linears, 0.15, 0.9, 1e-3)
    snapshots, losses = [], []
    for epoch in range(max_epochs):
        train_epoch(network, optimiser, *train, minibatches(len(train[0]), 50, rng))
        optimiser.rate *= 0.95
        snapshots.append(network.weights())
        losses.append(softmax_loss(network.forward(validation[0]), validation[1])[0])
        if epoch - np.argmin(losses) == 10:
            break
    return snapshots[np.argmin(losses)], losses
