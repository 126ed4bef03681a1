"""Neural networks and backpropagation. README.md derives every formula.

Examples are rows. These names mean the same throughout:

    X        (N, D)  the input of a layer or a network
    G                the gradient of the loss in the output, with the output's shape
    labels   (N,)    integers from 0 to C - 1
    weights          a list of pairs (W, b), one for each linear layer from the input on

Arrays hold floats, apart from labels and row numbers. Nothing may change an array that it is given, except
that training updates a layer's W and b.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Ints = NDArray[np.int64]
Weights = list[tuple[Array, Array]]


class Linear:
    """The layer X W + b, with W of shape (D, M) and b of shape (M,)."""

    def __init__(self, W: Array, b: Array) -> None:
        self.W = np.array(W, dtype=float)
        self.b = np.array(b, dtype=float)
        self.dW = np.zeros_like(self.W)
        self.db = np.zeros_like(self.b)

    def forward(self, X: Array) -> Array:
        """Returns the output, of shape (N, M), and keeps the input as self.X for the backward pass.

        >>> Linear(np.array([[1.0], [2.0]]), np.array([10.0])).forward(np.array([[3.0, 4.0]]))
        array([[21.]])
        """
        raise NotImplementedError("question dense")

    def backward(self, G: Array) -> Array:
        """Sets self.dW and self.db, replacing their old values, and returns the gradient in the input.

        G: (N, M), for the latest forward pass. Returns (N, D).

        >>> layer = Linear(np.array([[1.0], [2.0]]), np.array([10.0]))
        >>> _ = layer.forward(np.array([[3.0, 4.0]]))
        >>> layer.backward(np.array([[2.0]])), layer.dW.T, layer.db
        (array([[2., 4.]]), array([[6., 8.]]), array([2.]))
        """
        raise NotImplementedError("question dense")


class ReLU:
    """The layer max(x, 0), entry by entry."""

    def forward(self, X: Array) -> Array:
        """Returns the output, and keeps whatever the backward pass needs.

        >>> ReLU().forward(np.array([[-2.0, 3.0]]))
        array([[0., 3.]])
        """
        raise NotImplementedError("question activations")

    def backward(self, G: Array) -> Array:
        """Returns the gradient in the latest input. At an input of exactly 0, any slope in [0, 1] will do.

        >>> layer = ReLU()
        >>> _ = layer.forward(np.array([[-2.0, 3.0]]))
        >>> layer.backward(np.array([[5.0, 7.0]]))
        array([[0., 7.]])
        """
        raise NotImplementedError("question activations")


class Tanh:
    """The layer tanh(x), entry by entry."""

    def forward(self, X: Array) -> Array:
        """Returns the output, for inputs up to 1000 in size, and keeps whatever the backward pass needs.

        >>> Tanh().forward(np.array([[0.0, np.log(2), -1000.0]]))
        array([[ 0. ,  0.6, -1. ]])
        """
        raise NotImplementedError("question activations")

    def backward(self, G: Array) -> Array:
        """Returns the gradient in the latest input.

        >>> layer = Tanh()
        >>> _ = layer.forward(np.array([[0.0, np.log(2)]]))
        >>> layer.backward(np.array([[5.0, 100.0]]))
        array([[ 5., 64.]])
        """
        raise NotImplementedError("question activations")


def softmax_loss(scores: Array, labels: Ints) -> tuple[float, Array]:
    """The mean cross-entropy, in nats, of the softmax of each row; and its gradient in the scores.

    scores: (N, C). labels: (N,). Returns a number and (N, C). Both must be accurate for scores up to 1000 in
    size, even where the label's probability is too small for a float.

    >>> loss, G = softmax_loss(np.array([[0.0, np.log(3)]]), np.array([0]))
    >>> round(loss, 4), G
    (1.3863, array([[-0.75,  0.75]]))
    """
    raise NotImplementedError("question softmax")


class Network:
    """Linear layers with an activation, "relu" or "tanh", between each two. None follows the last."""

    def __init__(self, weights: Weights, activation: str = "relu") -> None:
        self.linears = [Linear(W, b) for W, b in weights]
        self.layers: list[Linear | ReLU | Tanh] = [self.linears[0]]
        for linear in self.linears[1:]:
            self.layers += [ReLU() if activation == "relu" else Tanh(), linear]

    def weights(self) -> Weights:
        """Returns a copy of each linear layer's (W, b), which later training does not change."""
        return [(np.array(layer.W), np.array(layer.b)) for layer in self.linears]

    def gradients(self) -> Weights:
        """Returns a copy of each linear layer's (dW, db)."""
        return [(np.array(layer.dW), np.array(layer.db)) for layer in self.linears]

    def forward(self, X: Array) -> Array:
        """Passes X through self.layers, and returns the scores, of shape (N, C).

        >>> absolute = Network([([[1.0, -1.0]], [0.0, 0.0]), ([[1.0], [1.0]], [0.0])])
        >>> absolute.forward(np.array([[-3.0], [2.0]])).T
        array([[3., 2.]])
        """
        raise NotImplementedError("question network")

    def backward(self, G: Array) -> Array:
        """Passes G back through self.layers, which sets every dW and db. Returns the gradient in X.

        G: (N, C), for the latest forward pass. Returns (N, D).

        >>> absolute = Network([([[1.0, -1.0]], [0.0, 0.0]), ([[1.0], [1.0]], [0.0])])
        >>> _ = absolute.forward(np.array([[-3.0], [2.0]]))
        >>> absolute.backward(np.ones((2, 1))).T
        array([[-1.,  1.]])
        """
        raise NotImplementedError("question network")


def numerical_gradient(f: Callable[[Array], float], x: Array, h: float) -> Array:
    """The gradient of f at x, by central differences with the step h.

    x has any shape, and f takes an array of that shape. Returns that shape, and leaves x as it was.

    >>> numerical_gradient(lambda x: np.sum(x**3), np.array([1.0, 2.0]), 0.5).round(4)
    array([ 3.25, 12.25])
    """
    raise NotImplementedError("question checking")


def relative_error(a: Array, b: Array) -> float:
    """|a - b| / (|a| + |b|), where |.| is the root of the sum of squares of all entries; 0 if both are zero.

    a and b have the same shape, which may be any.

    >>> round(relative_error(np.array([3.0, 4.0]), np.array([3.0, 0.0])), 4)
    0.5
    """
    raise NotImplementedError("question checking")


def initial_weights(sizes: list[int], activation: str, rng: np.random.Generator) -> Weights:
    """Random weights for a network whose widths, from the input to the scores, are `sizes`.

    Each b is zero. The entries of a W with D rows are independent, from rng, with mean 0 and a variance of
    2 / D for "relu" and 1 / D for "tanh". They may be normal or uniform.

    >>> [(W.shape, b) for W, b in initial_weights([4, 3, 2], "relu", np.random.default_rng(0))]
    [((4, 3), array([0., 0., 0.])), ((3, 2), array([0., 0.]))]
    """
    raise NotImplementedError("question initialisation")


def minibatches(N: int, size: int, rng: np.random.Generator) -> list[Ints]:
    """The row numbers 0 to N - 1, shuffled by rng and cut into a list of batches.

    N, size >= 1. Every batch has `size` rows, except that the last has fewer if `size` does not divide N.

    >>> [len(batch) for batch in minibatches(7, 3, np.random.default_rng(0))]
    [3, 3, 1]
    """
    raise NotImplementedError("question descent")


class SGD:
    """Gradient descent with momentum and weight decay, for a list of linear layers."""

    def __init__(self, linears: list[Linear], rate: float, momentum: float, decay: float) -> None:
        self.linears = linears
        self.rate = rate
        self.momentum = momentum
        self.decay = decay
        self.vW = [np.zeros_like(layer.W) for layer in linears]  # a velocity for each W
        self.vb = [np.zeros_like(layer.b) for layer in linears]  # and for each b

    def step(self) -> None:
        """Updates the velocities from each layer's dW and db, and then its W and b. Only W decays.

        >>> layer = Linear([[1.0]], [1.0])
        >>> layer.dW, layer.db = np.array([[2.0]]), np.array([2.0])
        >>> SGD([layer], rate=0.25, momentum=0.9, decay=1.0).step()
        >>> layer.W, layer.b
        (array([[0.25]]), array([0.5]))
        """
        raise NotImplementedError("question descent")


def train_epoch(network: Network, optimiser: SGD, X: Array, labels: Ints, batches: list[Ints]) -> float:
    """Takes one step on each batch of row numbers, in the order given. The optimiser has network.linears.

    Returns the mean loss over the rows used, each row's as it was just before its own step, without decay.

    >>> network = Network([([[0.0, 0.0]], [0.0, 0.0])])
    >>> optimiser = SGD(network.linears, rate=1.0, momentum=0.0, decay=0.0)
    >>> round(train_epoch(network, optimiser, np.array([[2.0]]), np.array([1]), [np.array([0])]), 4)
    0.6931
    >>> network.weights()[0][0].round(4)
    array([[-1.,  1.]])
    """
    raise NotImplementedError("question training")


class EarlyStopping:
    """Remembers the weights with the lowest validation loss, and says when to give up on a lower one."""

    def __init__(self, patience: int) -> None:
        self.patience = patience
        self.best_loss = np.inf
        self.best_weights: Weights = []
        self.waited = 0  # epochs since the best one

    def update(self, loss: float, weights: Weights) -> bool:
        """Notes one epoch. Returns True if it makes `patience` epochs in a row with no new lowest loss.

        A loss that equals the lowest is not a new lowest, and nor is NaN. patience >= 1. The weights come
        from Network.weights(), so they need no further copy.

        >>> stopper = EarlyStopping(patience=2)
        >>> [stopper.update(loss, []) for loss in [5.0, 6.0, 4.0, 4.0, 4.5]], stopper.best_loss
        ([False, False, False, False, True], 4.0)
        """
        raise NotImplementedError("question training")


def fit_classifier(
    train: tuple[Array, Ints],
    validation: tuple[Array, Ints],
    sizes: list[int],
    max_epochs: int,
    rng: np.random.Generator,
) -> tuple[Weights, list[float]]:
    """Trains a ReLU network of the given widths by the handout's recipe, for at most max_epochs >= 1.

    train, validation: (X, labels). Returns the weights of the epoch with the lowest validation loss, and the
    validation loss after each epoch that was run.

    >>> data = np.array([[-1.0], [1.0]]), np.array([0, 1])
    >>> weights, losses = fit_classifier(data, data, [1, 8, 2], 30, np.random.default_rng(0))
    >>> Network(weights).forward(data[0]).argmax(axis=1), len(losses)
    (array([0, 1]), 30)
    """
    raise NotImplementedError("question digits")


def parity_network(n: int) -> Weights:
    """Reasoning: a ReLU network, set by hand, that says whether an odd number of its n inputs are 1.

    2 <= n <= 10. The widths are [n, H, 1], with H <= n. On every row of 0s and 1s, the output must be within
    1e-6 of 1 if the row has an odd number of 1s, and of 0 if not.

    >>> (W1, b1), (W2, b2) = parity_network(3)
    >>> len(W1), np.shape(b2)
    (3, (1,))
    """
    raise NotImplementedError("question parity")


def silent_failure() -> Array:
    """Reasoning: scores on which `mlp_suspect.suspect_softmax` is wrong, with no NaN to give it away.

    Returns (N, C), with N and C at most 4 and entries at most 1000 in size. Every probability that the
    suspect returns must be finite, and at least one must be wrong by 0.1 or more.

    >>> np.ndim(silent_failure())
    2
    """
    raise NotImplementedError("question silent")


def largest_step(curvatures: Array, momentum: float, decay: float) -> float:
    """Reasoning: the rate below which SGD converges on a quadratic, and above which it diverges.

    The loss is the sum of curvatures[j] * w[j]^2 / 2 over the entries of one W, none of which starts at 0.
    curvatures: (D,), positive. 0 <= momentum < 1 and decay >= 0. Be right to one part in 1000.

    >>> round(largest_step(np.array([4.0]), 0.0, 0.0), 2)
    0.5
    """
    raise NotImplementedError("question stability")


def best_network(X: Array, labels: Ints, rng: np.random.Generator) -> Weights:
    """The challenge: a ReLU network that reads a newly invented alphabet, from a few labelled pictures.

    X: (120, 64) and labels: (120,), drawn by `mlp_challenge.draw_problem`. Returns the weights of a network
    from 64 inputs to 6 scores, with at most 30,000 numbers in all.

    >>> rng = np.random.default_rng(0)
    >>> weights = best_network(rng.normal(size=(120, 64)), np.arange(120) % 6, rng)
    >>> len(weights[0][0]), len(weights[-1][1])
    (64, 6)
    """
    raise NotImplementedError("question challenge")
