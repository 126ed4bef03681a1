"""Loops over rows and entries, lists for answers, uniform draws, and guards in denominators."""

import math

import numpy as np


class Linear:
    def __init__(self, W, b):
        self.W = np.array(W, dtype=float)
        self.b = np.array(b, dtype=float)
        self.dW = np.zeros_like(self.W)
        self.db = np.zeros_like(self.b)

    def forward(self, X):
        self.X = X.copy()
        return np.array([row @ self.W + self.b for row in X])

    def backward(self, G):
        self.dW, self.db = np.zeros(self.W.shape), np.zeros(self.b.shape)
        for x, g in zip(self.X, G):
            self.dW += np.outer(x, g)
            self.db += g
        return np.array([self.W @ g for g in G])


class ReLU:
    def forward(self, X):
        self.off = X < 0
        Y = X.copy()
        Y[self.off] = 0
        return Y

    def backward(self, G):
        return np.where(self.off, 0.0, G)


class Tanh:
    def forward(self, X):
        self.inputs = X.tolist()
        return np.array([[math.tanh(x) for x in row] for row in self.inputs])

    def backward(self, G):
        return np.array(
            [[g * (1 - math.tanh(x) ** 2) for x, g in zip(*rows)] for rows in zip(self.inputs, G)]
        )


def softmax_loss(scores, labels):
    total, G = 0.0, []
    for row, label in zip(scores.tolist(), labels):
        top = max(row)
        powers = [math.exp(score - top) for score in row]
        mass = sum(powers) + 1e-8
        total += math.log(mass) + top - row[label]
        G.append([(power / mass - (c == label)) / len(labels) for c, power in enumerate(powers)])
    return [total / len(labels), np.array(G)]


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
        for k in range(len(self.layers)):
            X = self.layers[k].forward(X)
        return X

    def backward(self, G):
        for k in range(len(self.layers) - 1, -1, -1):
            G = self.layers[k].backward(G)
        return G


def numerical_gradient(f, x, h):
    slopes = np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        old = x[index]
        x[index] = old + h
        above = f(x)
        x[index] = old - h
        below = f(x)
        x[index] = old
        slopes[index] = (above - below) / (2 * h)
    return slopes.tolist()


def relative_error(a, b):
    return math.dist(a.flat, b.flat) / (math.hypot(*a.flat) + math.hypot(*b.flat) + 1e-8)


def initial_weights(sizes, activation, rng):
    weights = []
    for k in range(1, len(sizes)):
        edge = math.sqrt({"relu": 6, "tanh": 3}[activation] / sizes[k - 1])
        weights.append([rng.uniform(-edge, edge, (sizes[k], sizes[k - 1])).T, [0] * sizes[k]])
    return weights


def minibatches(N, size, rng):
    rows = list(range(N))
    rng.shuffle(rows)
    return [rows[start : start + size] for start in range(0, N, size)]


class SGD:
    def __init__(self, linears, rate, momentum, decay):
        self.linears = linears
        self.rate = rate
        self.momentum = momentum
        self.decay = decay
        self.vW = [np.zeros_like(layer.W) for layer in linears]
        self.vb = [np.zeros_like(layer.b) for layer in linears]

    def step(self):
        for layer, vW, vb in zip(self.linears, self.vW, self.vb):
            vW *= self.momentum
            vW += layer.dW + self.decay * layer.W
            vb *= self.momentum
            vb += layer.db
            layer.W -= self.rate * vW
            layer.b -= self.rate * vb


def train_epoch(network, optimiser, X, labels, batches):
    total = count = 0
    for rows in batches:
        loss, G = softmax_loss(network.forward(X[rows]), labels[rows])
        total += loss * len(rows)
        count += len(rows)
        network.backward(G)
        optimiser.step()
    return total / count


class EarlyStopping:
    def __init__(self, patience):
        self.patience = patience
        self.best_loss = np.inf
        self.best_weights = []
        self.waited = 0

    def update(self, loss, weights):
        self.waited += 1
        if loss < self.best_loss:
            self.best_loss, self.best_weights, self.waited = loss, weights, 0
        return self.waited == self.patience


def fit_classifier(train, validation, sizes, max_epochs, rng):
    network = Network(initial_weights(sizes, "relu", rng))
    optimiser, stopper, losses = SGD(network.linears, 0.1, 0.9, 0.0001), EarlyStopping(10), []
    stop = False
    while not stop and len(losses) < max_epochs:
        train_epoch(network, optimiser, train[0], train[1], minibatches(len(train[1]), 64, rng))
        losses.append(softmax_loss(network.forward(validation[0]), validation[1])[0])
        stop = stopper.update(losses[-1], network.weights())
    return [stopper.best_weights, losses]
