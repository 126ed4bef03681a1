"""Checks against the reference, on seeded inputs.

Draws are judged by their distribution, and whole runs by their accuracy and by the losses that they report.
"""

import numpy as np
from mlp_challenge import reading_accuracy
from mlp_forms import narrow_network, relu_scores, small_batch, valid_weights
from mlp_suspect import suspect_softmax
from mlp_tools import load_digits, split

from autograder.checkkit import (
    Failure,
    array,
    close,
    equal,
    frequencies,
    integers,
    keeps_arguments,
    number,
    parts,
    require,
)


def random_weights(rng, sizes):
    return [
        (rng.normal(0.1, 1 / np.sqrt(D), (D, M)), rng.normal(0.1, 0.4, M)) for D, M in zip(sizes, sizes[1:])
    ]


def test_dense__forward(student, rng):
    """forward matches in any shape, with one row, input or output too"""
    for N, D, M in [(5, 3, 4), (3, 3, 3), (1, 4, 2), (4, 1, 1)]:
        ((W, b),), X = random_weights(rng, [D, M]), rng.normal(1, 2, (N, D))
        close(keeps_arguments(student.Linear(W, b).forward, X), X @ W + b)


def same_backward(layer, W, rng, N):
    X, G = rng.normal(1, 2, (N, W.shape[0])), rng.normal(0.5, 1, (N, W.shape[1]))
    layer.forward(X)
    found = keeps_arguments(layer.backward, G), layer.dW, layer.db
    close(found, (G @ W.T, X.T @ G, G.sum(axis=0)), "(dX, dW, db)")


def test_dense__backward(student, rng):
    """backward matches in any shape, with one row, input or output too"""
    for N, D, M in [(3, 3, 3), (5, 3, 4), (1, 4, 2), (4, 1, 1)]:
        ((W, b),) = random_weights(rng, [D, M])
        same_backward(student.Linear(W, b), W, rng, N)


def test_dense__used_again(student, rng):
    """backward uses the latest input, replaces its gradients, and leaves W and b alone"""
    ((W, b),) = random_weights(rng, [4, 2])
    layer = student.Linear(W, b)
    layer.forward(rng.normal(size=(3, 4)))  # as on a validation set, with no backward pass
    for N in (3, 6):
        same_backward(layer, W, rng, N)
    close((layer.W, layer.b), (W, b), "(W, b) after the backward passes")


def same_activation(mine, right, rng, X):
    G = rng.normal(0, 2, X.shape)
    close(keeps_arguments(mine.forward, X), right.forward(X), "the output")
    close(keeps_arguments(mine.backward, G), right.backward(G), "the gradient")


def test_activations__relu(student, reference, rng):
    """ReLU matches on one batch after another, with large and small inputs"""
    mine, right = student.ReLU(), reference.ReLU()
    for shape, scale in [((6, 5), 2), ((6, 5), 100), ((1, 30), 1e-3)]:
        same_activation(mine, right, rng, rng.normal(0, scale, shape))
    mine.forward(np.zeros((1, 2)))
    slopes = array(mine.backward(np.ones((1, 2))), (1, 2), "the gradient at 0")
    require(slopes.min() >= 0 and slopes.max() <= 1, "The slope at 0 must lie in [0, 1].")


def test_activations__tanh(student, reference, rng):
    """Tanh matches on one batch after another, and on inputs in the hundreds"""
    mine, right = student.Tanh(), reference.Tanh()
    for X in [
        rng.normal(0.3, 1, (4, 3)),
        rng.normal(0, 2, (4, 3)),
        np.array([[900.0, -950.0, rng.normal()]]),
    ]:
        same_activation(mine, right, rng, X)


def same_loss(student, reference, scores, labels):
    expected = reference.softmax_loss(scores, labels)
    close(keeps_arguments(student.softmax_loss, scores, labels), expected, rtol=1e-5, atol=1e-6)


def test_softmax__ordinary(student, reference, rng):
    """matches when there are more rows than classes, as many, and fewer"""
    for N, C in [(9, 4), (3, 3), (2, 7)]:
        same_loss(student, reference, rng.uniform(1, 4, (N, C)), rng.integers(C, size=N))


def test_softmax__absent_classes(student, reference, rng):
    """matches for a single row, and when the last class never occurs"""
    for N, C in [(1, 5), (6, 3)]:
        same_loss(student, reference, rng.uniform(-3, 0, (N, C)), rng.integers(C - 1, size=N))


def test_softmax__large_scores(student, reference, rng):
    """stays accurate for rows far apart, and for a label whose probability underflows"""
    scores = rng.uniform(0, 2, (4, 3)) + np.array([[990], [-995], [0], [400]])
    same_loss(student, reference, scores, rng.integers(3, size=4))
    scores[0, 1] = -rng.uniform(100, 900)
    same_loss(student, reference, scores, np.array([1, 0, 2, 1]))


NETWORKS = [([3, 3, 3, 3], "tanh"), ([4, 7, 5, 2], "relu"), ([2, 3], "relu")]


def test_network__forward(student, reference, rng):
    """forward matches for one layer and for several"""
    for sizes, activation in NETWORKS:
        arguments, X = (random_weights(rng, sizes), activation), rng.normal(0.5, 2, (5, sizes[0]))
        close(student.Network(*arguments).forward(X), reference.Network(*arguments).forward(X), "the scores")


def test_network__backward(student, reference, rng):
    """backward gives every gradient, on one batch after another"""
    for sizes, activation in NETWORKS:
        arguments = random_weights(rng, sizes), activation
        mine, right = student.Network(*arguments), reference.Network(*arguments)
        for N in (3, 4):
            X, G = rng.normal(0.5, 1, (N, sizes[0])), rng.normal(size=(N, sizes[-1]))
            mine.forward(X)
            right.forward(X)
            close(mine.backward(G), right.backward(G), "the gradient in X")
        close(mine.gradients(), right.gradients(), "each layer's (dW, db)")


def test_checking__any_shape(student, reference, rng):
    """numerical_gradient matches on vectors, matrices and blocks, for small and large steps"""
    for shape, h in [((3,), 0.3), ((2, 3), 0.01), ((2, 1, 2), 0.1)]:
        x, a = rng.normal(0.5, 1, shape), rng.uniform(0.5, 1.5, shape)

        def f(point, a=a):
            total = np.sum(a * array(point, a.shape, "the argument that you gave to f"))
            return float(np.sin(2 * total) + total**2)

        expected = reference.numerical_gradient(f, x, h)
        close(keeps_arguments(student.numerical_gradient, f, x, h), expected, rtol=1e-5, atol=1e-6)


def test_checking__relative_error(student, reference, rng):
    """relative_error matches in any shape, for small entries and for zeros"""
    for shape, scale in [((5,), 3), ((3, 4), 1), ((2, 2, 2), 0.01)]:
        a, b = rng.normal(0, scale, (2, *shape))
        for pair in [(a, b), (0 * a, b), (0 * a, 0 * b)]:
            close(student.relative_error(*pair), reference.relative_error(*pair), rtol=1e-5)


def well_spread(student, rng, sizes, activation, gain):
    """Each W has 10,000 entries or more, so by Chernoff's bound a right one fails with odds under 1e-15."""
    weights = valid_weights(student.initial_weights(sizes, activation, rng), sizes)
    for k, (W, b) in enumerate(weights, 1):
        require(not b.any(), "Every b must start at zero.", got="b is not zero")
        off_centre = abs(W.mean()) > 0.1 * np.sqrt(np.mean(W**2))
        require(not off_centre, f"The W of layer {k} has a mean of {W.mean():.3g}.", got="off centre")
        ratio = W.var() * len(W) / gain
        message = f"The variance of the W of layer {k} is {ratio:.3g} times what it should be."
        require(0.85 < ratio < 1.15, message, got=np.round(np.log2(ratio + 1e-9)))
        require(np.unique(W).size > W.size / 2, "The entries of W repeat one another.", got="repeats")
    return weights


def test_initialisation__relu(student, rng):
    """gives each layer of a ReLU network the variance for its own number of inputs"""
    first, *_ = well_spread(student, rng, [30, 480, 30], "relu", 2)
    again, *_ = well_spread(student, rng, [30, 480], "relu", 2)
    require(not np.allclose(first[0], again[0]), "Different generators give the same weights.", got="fixed")


def test_initialisation__tanh(student, rng):
    """does so for a tanh network, and draws from rng"""
    seed = rng.integers(2**32)
    first, again = (
        well_spread(student, np.random.default_rng(seed), [200, 50, 200], "tanh", 1) for _ in "ab"
    )
    require(np.array_equal(first[0][0], again[0][0]), "Equal generators give different weights.", got="free")


def rows_in_order(answer, N, size):
    sizes = [min(size, N - start) for start in range(0, N, size)]
    require(isinstance(answer, list | tuple | np.ndarray), "Return a list of batches.", got="not a list")
    batches = [integers(batch, (None,), "a batch") for batch in parts(answer, *map(str, sizes))]
    equal([len(batch) for batch in batches], sizes, "the sizes of the batches")
    rows = np.concatenate(batches)
    require(np.array_equal(np.sort(rows), np.arange(N)), "Each row must come once.", got="not once each")
    return rows


def test_descent__batches(student, rng):
    """minibatches uses each row once, whatever the size, in an order that comes from rng"""
    seed = rng.integers(2**32)
    for N, size in [(41, 8), (30, 10), (25, 40), (3, 1)]:
        first, again = (
            rows_in_order(student.minibatches(N, size, np.random.default_rng(seed)), N, size) for _ in "ab"
        )
        require(np.array_equal(first, again), "Equal generators give different batches.", got="free")
    # In batches of two, row 0 is as likely to be paired with any row as with any other.
    orders = np.array([rows_in_order(answer, 6, 2) for answer in student.minibatches.repeat(250, 6, 2, rng)])
    pairs = orders.reshape(-1, 2)
    counts = np.bincount(pairs[pairs.min(axis=1) == 0].max(axis=1), minlength=6)[1:]
    try:
        frequencies(counts, np.full(5, 0.2), "the partners of row 0")
    except Failure as failure:
        require(False, failure.message, got=counts > 0)


def same_steps_taken(student, reference, rng, momentum, decay):
    weights, rate = random_weights(rng, [3, 3, 2]), rng.uniform(0.1, 0.4)
    gradients = [random_weights(rng, [3, 3, 2]) for _ in range(3)]
    ends = []
    for module in (student, reference):
        layers = [module.Linear(W, b) for W, b in weights]
        optimiser = module.SGD(layers, rate, momentum, decay)
        for step in gradients:
            for layer, (dW, db) in zip(layers, step):
                layer.dW, layer.db = dW, db
            optimiser.step()
        ends.append([(layer.W, layer.b) for layer in layers])
    close(*ends, "each layer's (W, b) after three steps")


def test_descent__momentum(student, reference, rng):
    """step matches over three steps of two layers, with momentum and no decay"""
    same_steps_taken(student, reference, rng, rng.uniform(0.5, 0.9), 0.0)


def test_descent__decay(student, reference, rng):
    """step matches with decay, both without momentum and with it"""
    for momentum in (0.0, 0.8):
        same_steps_taken(student, reference, rng, momentum, rng.uniform(0.1, 0.5))


def same_epochs(student, reference, rng, sizes, activation, epochs):
    weights = random_weights(rng, sizes)
    X, labels = rng.normal(0.3, 1, (11, sizes[0])), rng.integers(sizes[-1], size=11)
    ends = []
    for module in (student, reference):
        network = module.Network(weights, activation)
        optimiser = module.SGD(network.linears, 0.1, 0.7, 0.05)
        losses = [module.train_epoch(network, optimiser, X, labels, batches) for batches in epochs]
        ends.append((losses, network.weights()))
    close(*ends, "(the losses, the weights)", rtol=1e-5, atol=1e-6)


def test_training__two_epochs(student, reference, rng):
    """train_epoch matches over two epochs of unequal batches"""
    same_epochs(
        student, reference, rng, [3, 5, 4], "tanh", [np.split(rng.permutation(11), [4, 8]) for _ in "ab"]
    )


def test_training__some_rows(student, reference, rng):
    """train_epoch matches when the batches leave rows out, and one has a single row"""
    same_epochs(student, reference, rng, [4, 6, 3], "relu", [np.split(rng.permutation(11)[:7], [1])])


def test_training__early_stopping(student, reference, rng):
    """update counts the epochs since the lowest loss, through recoveries, ties, tiny gains and NaN"""
    for patience, losses in [
        (3, [9, 7, 8, 7.5, 6, 8, 7, 6.5]),
        (2, [4, 3, 3 - 1e-5, 5, 3 - 1e-5]),
        (1, [5, 2, np.nan]),
    ]:
        scale, ends = rng.uniform(0.5, 2), []
        weights = [random_weights(rng, [2, 2]) for _ in losses]
        for module in (student, reference):
            stopper = module.EarlyStopping(patience)
            stops = [stopper.update(scale * loss, now) for loss, now in zip(losses, weights)]
            ends.append((stops, stopper.best_loss, stopper.best_weights))
        close(*ends, "(whether to stop after each epoch, best_loss, best_weights)")


def disguised_digits(rng, classes, sizes):
    """The pixels are shuffled and the digits are put into classes at random, so no weights can be stored."""
    X, digits = load_digits()
    return split((X[:, rng.permutation(64)], rng.permutation(10)[digits] % classes), sizes, rng)


def fitted(student, reference, train, validation, sizes, max_epochs, rng):
    """The weights of a run whose losses obey the rules of early stopping."""
    answer = student.fit_classifier(train, validation, sizes, max_epochs, rng)
    weights, losses = parts(answer, "weights", "losses")
    weights, losses = valid_weights(weights, sizes), array(losses, (None,), "the losses")
    require(1 <= len(losses) <= max_epochs, f"You report {len(losses)} losses.", got="too many or none")
    own = reference.softmax_loss(relu_scores(weights, validation[0]), validation[1])[0]
    require(
        np.isclose(own, losses.min(), rtol=1e-4),
        f"Your weights have a validation loss of {own:.6g}, and the lowest you report is {losses.min():.6g}.",
        got="the last weights" if np.isclose(own, losses[-1], rtol=1e-4) else "other losses",
    )
    waits = [epoch - losses[: epoch + 1].argmin() for epoch in range(len(losses))]
    require(max(waits[:-1], default=0) < 10, "You go on after 10 epochs with no new lowest loss.", got="late")
    require(len(losses) == max_epochs or waits[-1] == 10, "You stop before patience runs out.", got="early")
    return weights


def classifies(student, reference, rng, data, classes, mark):
    """The marks are over seven standard deviations below what the handout's settings reach."""
    train, validation, (X, labels) = data
    weights = fitted(student, reference, train, validation, [64, 32, classes], 15, rng)
    accuracy = np.mean(relu_scores(weights, X).argmax(axis=1) == labels)
    require(accuracy >= mark, f"Your accuracy is {accuracy:.3f}, and must reach {mark}.", got="inaccurate")


def test_digits__ten_classes(student, reference, rng):
    """reads unseen digits, and stops early when the validation loss rises"""
    classifies(student, reference, rng, disguised_digits(rng, 10, [700, 150, 900]), 10, 0.9)
    # These labels are noise, so the validation loss soon stops falling.
    train, validation = ((rng.normal(size=(30, 5)), rng.integers(3, size=30)) for _ in "ab")
    fitted(student, reference, train, validation, [5, 12, 8, 3], 40, rng)


def test_digits__beyond_linear(student, reference, rng):
    """learns a property of the digits that no linear model can"""
    # Half of the images are in negative, which reverses all that they do to a linear model's scores.
    data = disguised_digits(rng, 2, [900, 150, 700])
    mixed = [(X * rng.choice([-1, 1], (len(X), 1)), labels) for X, labels in data]
    classifies(student, reference, rng, mixed, 2, 0.75)


def test_parity__every_input(student):
    """gives the parity of every row of 0s and 1s, for each n from 2 to 10"""
    for n in range(2, 11):
        bits = np.arange(2**n)[:, None] >> np.arange(n) & 1
        outputs = relu_scores(narrow_network(student.parity_network(n), n), bits)[:, 0]
        wrong = np.flatnonzero(~(np.abs(outputs - bits.sum(axis=1) % 2) <= 1e-6))
        if wrong.size:
            row = bits[wrong[0]]
            require(False, f"On {row.tolist()} the output is {outputs[wrong[0]]:.6g}.", got=row.sum())


def test_silent__finite_and_wrong(student):
    """the suspect's probabilities are finite, and one is wrong by 0.1 or more"""
    scores = small_batch(student.silent_failure())
    claimed = suspect_softmax(scores)
    require(np.isfinite(claimed).all(), "The suspect returns NaN, which anyone would notice.", got="NaN")
    error = np.abs(claimed - np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))).max()
    require(error >= 0.1, f"The suspect's largest error is {error:.3g}.", got="right enough")


def test_stability__any_quadratic(student, reference, rng):
    """predicts the largest stable rate, with and without momentum and decay"""
    for momentum, decay in [(rng.uniform(0.3, 0.7), rng.uniform(1, 3)), (0.0, 0.0), (0.9, 0.5)]:
        arguments = rng.permutation([0.5, 2.0, 7.0]) * rng.uniform(0.5, 2), momentum, decay
        found = number(student.largest_step(*arguments), "the rate")
        close(found, reference.largest_step(*arguments), rtol=1.01e-3)


def test_challenge__new_alphabet(student, rng):
    """reads new pictures of an alphabet that has just been invented"""
    return reading_accuracy(student.best_network, rng)
