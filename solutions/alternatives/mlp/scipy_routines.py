"""scipy's special functions, einsum, a slope of 1/2 at the kink, and smaller batches at a lower rate."""

from copy import deepcopy
from functools import reduce

import numpy as np
from scipy.special import expit, log_softmax, softmax


class Linear:
    def __init__(self, W, b):
        self.W = np.array(W, dtype=float)
        self.b = np.array(b, dtype=float)
        self.dW = np.zeros_like(self.W)
        self.db = np.zeros_like(self.b)

    def forward(self, X):
        self.X = X
        return np.einsum("id,dm->im", X, self.W) + self.b[None]

    def backward(self, G):
        self.dW[...] = np.einsum("id,im->dm", self.X, G)
        self.db[...] = np.einsum("im->m", G)
        return np.einsum("im,dm->id", G, self.W)


class ReLU:
    def forward(self, X):
        self._slope = np.heaviside(X, 0.5)
        return (X + np.abs(X)) / 2

    def backward(self, G):
        return self._slope * G


class Tanh:
    def forward(self, X):
        self._half = expit(2 * X)
        return 2 * self._half - 1

    def backward(self, G):
        return 4 * self._half * (1 - self._half) * G


def softmax_loss(scores, labels):
    G = softmax(scores, axis=1)
    G[range(len(G)), labels] -= 1
    return -np.take_along_axis(log_softmax(scores, axis=1), labels[:, None], 1).mean(), G / len(G)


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

    def forward(self, X):
        return reduce(lambda signal, layer: layer.forward(signal), self.layers, X)

    def backward(self, G):
        return reduce(lambda signal, layer: layer.backward(signal), self.layers[::-1], G)


def numerical_gradient(f, x, h):
    def nudged(j, step):
        point = x.copy()
        point.flat[j] += step
        return f(point)

    below, above = (np.array([nudged(j, step) for j in range(x.size)]) for step in (-h, h))
    return ((above - below) / h / 2).reshape(x.shape)


def relative_error(a, b):
    gap, first, second = (np.sqrt(np.vdot(v, v)) for v in (a - b, a, b))
    return gap / max(first + second, 1e-12)


def initial_weights(sizes, activation, rng):
    gain = np.sqrt(2) if activation == "relu" else 1
    shapes = list(zip(sizes[:-1], sizes[1:]))
    return [(gain * rng.standard_normal((D, M)) / D**0.5, np.zeros(M)) for D, M in shapes[::-1]][::-1]


def minibatches(N, size, rng):
    places = rng.random(N).argsort()
    return [np.flatnonzero(places // size == k) for k in range(-(-N // size))]


class SGD:
    def __init__(self, linears, rate, momentum, decay):
        self.linears = linears
        self.rate = rate
        self.momentum = momentum
        self.decay = decay
        self.vW = [np.zeros_like(layer.W) for layer in linears]
        self.vb = [np.zeros_like(layer.b) for layer in linears]

    def step(self):
        # The velocities hold the rate too, which comes to the same while the rate is constant.
        for k, layer in enumerate(self.linears):
            self.vW[k] = self.momentum * self.vW[k] - self.rate * (layer.dW + self.decay * layer.W)
            self.vb[k] = self.momentum * self.vb[k] - self.rate * layer.db
            layer.W += self.vW[k]
            layer.b += self.vb[k]


def train_epoch(network, optimiser, X, labels, batches):
    each = []
    for rows in batches:
        loss, G = softmax_loss(network.forward(X.take(rows, axis=0)), labels.take(rows))
        network.backward(G)
        optimiser.step()
        each.extend(np.full(len(rows), loss))
    return np.mean(each)


class EarlyStopping:
    def __init__(self, patience):
        self.patience = patience
        self.best_loss = np.inf
        self.best_weights = []
        self.waited = 0
        self.history = []

    def update(self, loss, weights):
        self.history.append(loss)
        self.waited = len(self.history) - 1 - np.nanargmin(self.history)
        if self.waited == 0:
            self.best_loss, self.best_weights = loss, deepcopy(weights)
        return self.waited >= self.patience


def fit_classifier(train, validation, sizes, max_epochs, rng):
    network, stopper = Network(initial_weights(sizes, "relu", rng), "relu"), EarlyStopping(10)
    optimiser = SGD(network.linears, rate=0.05, momentum=0.9, decay=0.0)
    for _ in range(max_epochs):
        train_epoch(network, optimiser, *train, minibatches(len(train[0]), 32, rng))
        loss, _ = softmax_loss(network.forward(validation[0]), validation[1])
        if stopper.update(loss, network.weights()):
            break
    return tuple(stopper.best_weights), np.array(stopper.history)
