"""Checks that you can work by hand. Run them with `python check.py`.

A check of weight 0 carries no points itself: it warns of a mistake that hidden checks charge for.
"""

import numpy as np
from mlp_challenge import allowed_network, draw_problem
from mlp_forms import narrow_network, relu_scores, small_batch, valid_weights

from autograder.checkkit import array, close, equal, integers, keeps_arguments, number, parts, require, weight

LOG2, LOG3 = np.log(2), np.log(3)
W, B = np.array([[1.0, 2.0], [3.0, -1.0]]), np.array([10.0, 20.0])
X = np.array([[1.0, 0.0], [2.0, 3.0]])
G = np.array([[1.0, 2.0], [-3.0, 4.0]])


def test_dense__forward(student):
    """multiplies two rows by W, and adds b to each"""
    close(keeps_arguments(student.Linear(W, B).forward, X), [[11.0, 22.0], [21.0, 21.0]])


def test_dense__backward(student):
    """gives the three gradients, and the same again after a second pass"""
    layer = student.Linear(W, B)
    for _ in range(2):
        layer.forward(X)
        found = layer.backward(G), layer.dW, layer.db
        close(found, ([[5.0, 1.0], [5.0, -13.0]], [[-5.0, 10.0], [-9.0, 12.0]], [-2.0, 6.0]), "(dX, dW, db)")


def test_activations__relu(student):
    """ReLU passes the gradient where its input was positive"""
    layer = student.ReLU()
    close(keeps_arguments(layer.forward, np.array([[2.0, -1.0], [3.0, 0.5]])), [[2.0, 0.0], [3.0, 0.5]])
    close(keeps_arguments(layer.backward, G), [[1.0, 0.0], [-3.0, 4.0]])


def test_activations__tanh(student):
    """Tanh has the slope 0.64 where its output is 0.6, and 0.36 where it is -0.8"""
    layer = student.Tanh()
    close(layer.forward(np.array([[LOG2, 0.0], [-LOG3, LOG2]])), [[0.6, 0.0], [-0.8, 0.6]])
    close(keeps_arguments(layer.backward, G), [[0.64, 2.0], [-1.08, 2.56]])


@weight(0)
def test_activations__large_inputs(student):
    """Tanh gives 1 and -1 for inputs of 1000 and -1000"""
    close(student.Tanh().forward(np.array([[1000.0, -1000.0]])), [[1.0, -1.0]])


def test_softmax__two_rows(student):
    """gives the mean loss of two rows, and its gradient"""
    # The probabilities are (1/4, 1/2, 1/4) and (3/5, 1/5, 1/5).
    scores = np.array([[0.0, LOG2, 0.0], [1 + LOG3, 1.0, 1.0]])
    expected = (LOG2 + np.log(5)) / 2, [[0.125, -0.25, 0.125], [0.3, 0.1, -0.4]]
    close(keeps_arguments(student.softmax_loss, scores, np.array([1, 2])), expected, atol=1e-6)


def test_softmax__large_scores(student):
    """charges 1000 for a label that trails by 1000, and log 2 for a tie at -1000"""
    scores = np.array([[1000.0, 0.0], [-1000.0, -1000.0]])
    expected = (1000 + LOG2) / 2, [[0.5, -0.5], [-0.25, 0.25]]
    close(student.softmax_loss(scores, np.array([1, 0])), expected, atol=1e-6)


def test_network__forward(student):
    """applies both linear layers, with ReLU between them and nothing after"""
    # The hidden layer gets (1, 2) and (11, 1), less 1.5, and keeps (0, 0.5) and (9.5, 0).
    network = student.Network([(W, np.full(2, -1.5)), (-W, np.zeros(2))])
    close(network.forward(X), [[-1.5, 0.5], [-9.5, -19.0]])


def test_network__backward(student):
    """passes the gradient back through all three layers"""
    # The gradient is (-5, -1) and (-5, 13) after the last layer, and (0, -1) and (-5, 0) after ReLU.
    network = student.Network([(W, np.full(2, -1.5)), (-W, np.zeros(2))])
    network.forward(X)
    close(network.backward(G), [[-2.0, 1.0], [-5.0, -15.0]], "the gradient in X")
    close(network.gradients()[0], ([[-10.0, -1.0], [-15.0, 0.0]], [-5.0, -1.0]), "the first layer's (dW, db)")


def test_checking__a_cubic(student):
    """differences a^3 + a b with a step of 1/2, which overshoots the first slope by 1/4"""
    found = keeps_arguments(
        student.numerical_gradient, lambda x: x[0] ** 3 + x[0] * x[1], np.array([2.0, 3.0]), 0.5
    )
    close(found, [15.25, 2.0])
    # The same, with a and b as the one row of a matrix.
    row = np.array([[2.0, 3.0]])
    close(student.numerical_gradient(lambda x: x[0, 0] ** 3 + x[0, 0] * x[0, 1], row, 0.5), [[15.25, 2.0]])


def test_checking__relative_error(student):
    """divides a distance of 7 by lengths of 3 and 6, and gives 0 for two zeros"""
    a, b = np.array([[1.0, 2.0], [2.0, 0.0]]), np.array([[-2.0, 4.0], [-4.0, 0.0]])
    close(student.relative_error(a, b), 7 / 9)
    close(student.relative_error(np.zeros(2), np.zeros(2)), 0.0)


def test_initialisation__spreads(student, rng):
    """gives a W with 50 rows a variance near 2/50 for ReLU and 1/50 for tanh, and zeros for b"""
    ratios = []
    for activation, gain in [("relu", 2), ("tanh", 1)]:
        ((W, b),) = valid_weights(student.initial_weights([50, 400], activation, rng), [50, 400])
        require(not b.any(), "Every b must start at zero.", got="b is not zero")
        require(abs(W.mean()) < 0.02, f"The entries of W have a mean of {W.mean():.3g}.", got="off centre")
        ratios.append(W.var() * 50 / gain)
    require(
        min(ratios) > 0.85 and max(ratios) < 1.15,
        f"The variance of W is {ratios[0]:.3g} times the right one for ReLU, and {ratios[1]:.3g} for tanh.",
        got=np.round(np.log2(np.add(ratios, 1e-9))),
    )


def test_descent__batches(student, rng):
    """shuffles 50 rows into batches of 20, 20 and 10"""
    batches = parts(student.minibatches(50, 20, rng), "the first batch", "the second", "the third")
    batches = [integers(batch, (None,), "a batch") for batch in batches]
    equal([len(batch) for batch in batches], [20, 20, 10], "the sizes of the batches")
    rows = np.concatenate(batches)
    require(np.array_equal(np.sort(rows), np.arange(50)), "Each row must come once.", got="not once each")
    require(
        np.ptp(batches[0]) > 19,
        "A batch holds a run of neighbouring rows.",
        got=bool(np.all(np.diff(rows) > 0)),
    )


def test_descent__two_steps(student):
    """takes two steps with a rate of 1/2, a momentum of 1/4 and a decay of 1/2"""
    # The velocities are 2 + 4 = 6 and then 1.5 + 2 + 2.5 = 6 for W, and 2 and then 2.5 for b.
    layer = student.Linear(np.array([[8.0]]), np.array([8.0]))
    optimiser = student.SGD([layer], 0.5, 0.25, 0.5)
    path = []
    for _ in range(2):
        layer.dW, layer.db = np.array([[2.0]]), np.array([2.0])
        optimiser.step()
        path.append([number(layer.W, "W"), number(layer.b, "b")])
    close(path, [[5.0, 7.0], [2.0, 5.75]], "(W, b) after each step")


@weight(0)
def test_descent__uses_the_generator(student):
    """shuffles alike with equal generators"""
    answers = [student.minibatches(20, 20, np.random.default_rng(1)) for _ in range(2)]
    first, second = (integers(answer, (1, 20), "the batches") for answer in answers)
    require(np.array_equal(first, second), "Equal generators should give equal batches.", got="different")


def test_training__two_batches(student):
    """steps on a batch of two rows and then on a batch of one"""
    # The inputs are 0, so only b learns. The first step makes it (log 3, -log 3) / 2, which predicts 3/4.
    network = student.Network([(np.zeros((1, 2)), np.zeros(2))])
    optimiser = student.SGD(network.linears, LOG3, 0.0, 0.0)
    batches = [np.array([2, 1]), np.array([0])]
    loss = student.train_epoch(network, optimiser, np.zeros((3, 1)), np.array([1, 0, 0]), batches)
    close((loss, network.weights()[0][1]), (4 * LOG2 / 3, [-LOG3 / 4, LOG3 / 4]), "(the loss, b)", atol=1e-6)


def test_training__patience(student):
    """stops after the second epoch in a row with no new lowest loss, and keeps the best weights"""
    stopper, stops = student.EarlyStopping(2), []
    for epoch, loss in enumerate([5.0, 6.0, 3.0, 4.0, 3.0]):
        stop = stopper.update(loss, [(np.full((1, 1), float(epoch)), np.zeros(1))])
        stops.append(number(stop, "the answer of update"))
    ((kept, _),) = valid_weights(stopper.best_weights, [1, 1])
    close((stops, kept.item()), ([0, 0, 0, 0, 1], 2), "(whether to stop after each epoch, the epoch kept)")


@weight(0)
def test_training__some_rows(student):
    """averages over the one row that the batches use, of three"""
    network = student.Network([(np.zeros((1, 2)), np.zeros(2))])
    optimiser = student.SGD(network.linears, 1.0, 0.0, 0.0)
    close(
        student.train_epoch(network, optimiser, np.zeros((3, 1)), np.array([1, 0, 0]), [np.array([2])]), LOG2
    )


def test_digits__exclusive_or(student, rng):
    """learns exclusive or, which no linear model can"""
    data = np.array([[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]]), np.array([0, 1, 1, 0])
    weights, losses = parts(student.fit_classifier(data, data, [2, 32, 2], 100, rng), "weights", "losses")
    array(losses, (None,), "the losses")
    found = relu_scores(valid_weights(weights, [2, 32, 2]), data[0]).argmax(axis=1)
    require(
        np.array_equal(found, data[1]), f"The labels are 0, 1, 1, 0, and you predict {found}.", got="wrong"
    )


@weight(0)
def test_digits__stops_at_the_best(student, rng):
    """stops ten epochs after the lowest validation loss, and returns that epoch's weights"""
    # The validation labels are the opposite of the training ones, so learning raises their loss.
    inputs = np.array([[-1.0], [1.0]])
    answer = student.fit_classifier(
        (inputs, np.array([0, 1])), (inputs, np.array([1, 0])), [1, 8, 2], 40, rng
    )
    weights, losses = parts(answer, "weights", "losses")
    losses, scores = (
        array(losses, (None,), "the losses"),
        relu_scores(valid_weights(weights, [1, 8, 2]), inputs),
    )
    require(len(losses) > 0, "You report no losses.", got="none")
    own = np.logaddexp(0, (scores[:, 0] - scores[:, 1]) * [1, -1]).mean()
    require(
        np.isclose(own, losses.min(), rtol=1e-4),
        f"Your weights have a validation loss of {own:.6g}, and the lowest you report is {losses.min():.6g}.",
        got="the last weights" if np.isclose(own, losses[-1], rtol=1e-4) else "other losses",
    )
    waited = len(losses) - 1 - losses.argmin()
    require(waited == 10, f"You stop {waited} epochs after the lowest loss.", got=int(np.sign(waited - 10)))


def test_parity__form(student):
    """returns two layers, with at most n hidden units"""
    narrow_network(student.parity_network(3), 3)


def test_silent__form(student):
    """returns at most 4 by 4 scores, none larger than 1000 in size"""
    small_batch(student.silent_failure())


def test_stability__form(student):
    """returns a number"""
    number(student.largest_step(np.array([1.0, 4.0]), 0.5, 0.1))


def test_challenge__form(student, rng):
    """returns a network from 64 inputs to 6 scores, with at most 30,000 numbers"""
    allowed_network(student.best_network(*draw_problem(rng)[0], rng))
