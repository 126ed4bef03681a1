"""Known mistakes in `mlp`, each with its hint; answers that learn nothing; and other right short answers."""

import numpy as np

from autograder.course import alternative, fake, harmless, mistake
from solutions.mlp import (
    SGD,
    EarlyStopping,
    Linear,
    Network,
    fit_classifier,
    initial_weights,
    largest_step,
    minibatches,
    numerical_gradient,
    parity_network,
    softmax_loss,
    train_epoch,
)

ELSEWHERE = np.random.default_rng(0)


@mistake("Linear.forward", "Your output leaves out the bias. Add b to every row.")
def no_bias(self, X):
    return Linear.forward(self, X) - self.b


@mistake("Linear.forward", "You multiply by the transpose of W. Here W has a row for each input.")
def weights_transposed(self, X):
    self.X = X
    return X @ self.W.T + self.b


@mistake(
    "Linear.backward", "Your dW and db are divided by N. The loss has done that already: sum over the rows."
)
def gradients_averaged(self, G):
    back = Linear.backward(self, G)
    self.dW, self.db = self.dW / len(G), self.db / len(G)
    return back


@mistake("Linear.backward", "Your db is a mean over the rows. Every row uses b, so their gradients add up.")
def bias_gradient_averaged(self, G):
    back = Linear.backward(self, G)
    self.db = G.mean(axis=0)
    return back


@mistake("Linear.backward", "Your db sums each row of G. It needs one sum for each output, over the rows.")
def bias_gradient_wrong_axis(self, G):
    back = Linear.backward(self, G)
    self.db = G.sum(axis=1)
    return back


@mistake("Linear.backward", "Your dW is transposed. It must have the shape of W, with a row for each input.")
def weight_gradient_transposed(self, G):
    back = Linear.backward(self, G)
    self.dW = self.dW.T
    return back


@mistake("Linear.backward", "You pass G back through W as it stands. Going backwards needs its transpose.")
def back_without_transpose(self, G):
    Linear.backward(self, G)
    return G @ self.W


@mistake("Linear.backward", "Your gradients pile up from one pass to the next. Replace dW and db each time.")
def gradients_accumulate(self, G):
    dW, db = self.dW, self.db
    back = Linear.backward(self, G)
    self.dW, self.db = self.dW + dW, self.db + db
    return back


@mistake("ReLU.backward", "You zero the negative entries of G. It is the input's sign that decides.")
def relu_of_the_gradient(self, G):
    return np.maximum(G, 0)


@mistake("ReLU.backward", "You multiply G by ReLU's output. Multiply it by the slope, which is 0 or 1.")
def relu_output_for_slope(self, G):
    return G * np.maximum(self.X, 0)


@mistake("ReLU.backward", "You return the slope alone. The chain rule multiplies it by G.")
def relu_slope_alone(self, G):
    return 1.0 * (self.X > 0)


@mistake("ReLU.backward", "Your gradient passes everywhere. An output is never negative: test for above 0.")
def relu_mask_from_output(self, G):
    return G * (np.maximum(self.X, 0) >= 0)


@mistake("Tanh.backward", "You apply tanh twice. If you kept the output, the slope needs only its square.")
def tanh_twice(self, G):
    return G * (1 - np.tanh(self.Y) ** 2)


@mistake("Tanh.backward", "You use the slope of the logistic sigmoid. That of tanh is different.")
def sigmoid_slope(self, G):
    return G * self.Y * (1 - self.Y)


@mistake("Tanh.forward", "Your exponentials overflow on large inputs. numpy has a tanh that does not.")
def tanh_from_exponentials(self, X):
    self.Y = (np.exp(X) - np.exp(-X)) / (np.exp(X) + np.exp(-X))
    return self.Y


@mistake("softmax_loss", "Your loss and gradient are sums over the rows. Both are divided by N.")
def loss_summed(scores, labels):
    loss, G = softmax_loss(scores, labels)
    return loss * len(G), G * len(G)


@mistake("softmax_loss", "Your loss is a mean, but your gradient is that of the sum. Divide it by N too.")
def gradient_not_divided(scores, labels):
    loss, G = softmax_loss(scores, labels)
    return loss, G * len(G)


@mistake("softmax_loss", "Your gradient is the truth minus the prediction, which points downhill. Negate it.")
def gradient_negated(scores, labels):
    loss, G = softmax_loss(scores, labels)
    return loss, -G


@mistake(
    "softmax_loss", "A label's probability can round to 0, and its log is then lost. Work from the scores."
)
def log_of_probability(scores, labels):
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    chosen = powers[np.arange(len(labels)), labels] / powers.sum(axis=1)
    return -np.log(chosen).mean(), softmax_loss(scores, labels)[1]


@mistake("softmax_loss", "Your exponentials overflow or vanish. Subtract each row's own largest score first.")
def no_shift(scores, labels):
    sums = np.exp(scores).sum(axis=1)
    G = np.exp(scores) / sums[:, None] - np.eye(scores.shape[1])[labels]
    return np.mean(np.log(sums) - scores[np.arange(len(labels)), labels]), G / len(G)


@mistake("softmax_loss", "Your softmax runs down the columns. Each row's probabilities must sum to 1.")
def softmax_down_the_columns(scores, labels):
    log_P = scores - np.logaddexp.reduce(scores, axis=0)
    truth = np.eye(scores.shape[1])[labels]
    return -np.sum(truth * log_P) / len(truth), (np.exp(log_P) - truth) / len(truth)


@mistake("Network.forward", "You skip the activations. Go through self.layers, not only the linear ones.")
def activations_skipped(self, X):
    Network.forward(self, X)
    for layer in self.linears:
        X = X @ layer.W + layer.b
    return X


@mistake("Network.forward", "You apply ReLU to the scores. Nothing follows the last linear layer.")
def relu_after_the_last(self, X):
    return np.maximum(Network.forward(self, X), 0)


@mistake("Network.backward", "You go through the layers from first to last. The gradient starts at the end.")
def backward_in_order(self, G):
    for layer in self.layers:
        G = layer.backward(G)
    return G


@mistake("Network.backward", "Your backward pass stops one layer short. The first layer needs its turn too.")
def first_layer_missed(self, G):
    for layer in self.layers[:0:-1]:
        G = layer.backward(G)
    return G


@mistake(
    "Network.backward", "Your backward pass skips the activations. Each one's slope belongs in the chain."
)
def backward_skips_activations(self, G):
    for layer in self.linears[::-1]:
        G = layer.backward(G)
    return G


@mistake("numerical_gradient", "You take a one-sided difference. Nudge the entry both ways.")
def one_sided(f, x, h):
    return np.reshape([(f(x + h * e.reshape(x.shape)) - f(x)) / h for e in np.eye(x.size)], x.shape)


@mistake("numerical_gradient", "You divide by h, but the two points are twice that far apart.")
def divided_by_h(f, x, h):
    return 2 * numerical_gradient(f, x, h)


@mistake("numerical_gradient", "You leave each entry nudged when you go on to the next. Put it back first.")
def nudges_not_undone(f, x, h):
    x, slopes = x.copy(), np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        x[index] += h
        above = f(x.copy())
        x[index] -= 2 * h
        slopes[index] = (above - f(x.copy())) / (2 * h)
    return slopes


@mistake("numerical_gradient", "You nudge a whole row of a matrix at once. Nudge one entry at a time.")
def rows_nudged(f, x, h):
    slopes = np.zeros(x.shape)
    for row in range(len(x)):
        nudge = np.zeros(x.shape)
        nudge[row] = h
        slopes[row] = (f(x + nudge) - f(x - nudge)) / (2 * h)
    return slopes


@mistake("relative_error", "You divide by the length of the sum. Add the two lengths instead.")
def length_of_the_sum(a, b):
    return np.linalg.norm(a - b) / np.linalg.norm(a + b) if np.any(a + b) else 0.0


@mistake("relative_error", "Two zero arrays give you 0/0. Their relative error is defined to be 0.")
def zero_over_zero(a, b):
    return np.linalg.norm(a - b) / (np.linalg.norm(a) + np.linalg.norm(b))


@mistake("initial_weights", "You give rng the variance where it takes a standard deviation.")
def variance_for_deviation(sizes, activation, rng):
    gain = 2 if activation == "relu" else 1
    return [(W * np.sqrt(gain / len(W)), b) for W, b in initial_weights(sizes, activation, rng)]


@mistake("initial_weights", "Your variance follows the number of outputs. An output sums over the inputs.")
def scaled_by_outputs(sizes, activation, rng):
    return [(W * np.sqrt(len(W) / len(b)), b) for W, b in initial_weights(sizes, activation, rng)]


@mistake("initial_weights", "You use the variance for tanh with ReLU too. ReLU needs twice as much.")
def one_rule_for_both(sizes, activation, rng):
    return initial_weights(sizes, "tanh", rng)


@mistake("initial_weights", "Your weights are all positive. They must have a mean of 0.")
def positive_weights(sizes, activation, rng):
    return [(np.abs(W), b) for W, b in initial_weights(sizes, activation, rng)]


@mistake("initial_weights", "Your biases start at random values. They start at zero.")
def random_biases(sizes, activation, rng):
    return [(W, rng.normal(size=len(b))) for W, b in initial_weights(sizes, activation, rng)]


@mistake("minibatches", "You drop the short last batch. Every row is used in every epoch.")
def last_batch_dropped(N, size, rng):
    rows = np.random.default_rng(0).permutation(N)
    return [rows[start : start + size] for start in range(0, N - size + 1, size)]


@mistake("minibatches", "You draw rows with replacement. Shuffle them, so that each comes exactly once.")
def with_replacement(N, size, rng):
    return [rng.integers(N, size=len(batch)) for batch in minibatches(N, size, rng)]


@mistake("minibatches", "Your rows are in their first order. Shuffle them before you cut them up.")
def never_shuffled(N, size, rng):
    return np.split(np.arange(N), range(size, N, size))


@mistake("minibatches", "You shuffle the batches, but each keeps the same rows. Shuffle the rows themselves.")
def only_the_batches_shuffled(N, size, rng):
    batches = np.split(np.arange(N), range(size, N, size))
    return batches[: N // size][::-1] + batches[N // size :]


@mistake("minibatches", "Your order does not come from rng, so a run cannot be repeated.")
def another_generator(N, size, rng):
    return minibatches(N, size, ELSEWHERE)


@mistake("SGD.step", "You decay the biases too. Only W decays.")
def biases_decayed(self):
    for layer in self.linears:
        layer.db = layer.db + self.decay * layer.b
    SGD.step(self)


@mistake("SGD.step", "Your steps have no momentum. Store each new velocity, for the next step to use.")
def velocity_forgotten(self):
    SGD.step(self)
    self.vW, self.vb = [0 * v for v in self.vW], [0 * v for v in self.vb]


@mistake(
    "SGD.step", "Your velocity is a running mean. Here it is a running sum, with no factor 1 - momentum."
)
def velocity_averaged(self):
    rate, self.rate = self.rate, self.rate * (1 - self.momentum)
    SGD.step(self)
    self.rate = rate


@mistake("SGD.step", "You decay W apart from the velocity. Here the decay is part of the gradient.")
def decay_outside_the_velocity(self):
    shrinkage = [self.rate * self.decay * layer.W for layer in self.linears]
    decay, self.decay = self.decay, 0.0
    SGD.step(self)
    self.decay = decay
    for layer, amount in zip(self.linears, shrinkage):
        layer.W = layer.W - amount


@mistake("SGD.step", "Your decay is twice too strong. The penalty has a factor of 1/2, which cancels the 2.")
def decay_doubled(self):
    self.decay *= 2
    SGD.step(self)
    self.decay /= 2


@mistake("train_epoch", "You average the batches' losses equally. Weigh each by its number of rows.")
def batches_weighed_equally(network, optimiser, X, labels, batches):
    return np.mean([train_epoch(network, optimiser, X, labels, [rows]) for rows in batches])


@mistake("train_epoch", "You measure the loss after the epoch. Use the losses of its own forward passes.")
def loss_measured_afterwards(network, optimiser, X, labels, batches):
    train_epoch(network, optimiser, X, labels, batches)
    rows = np.concatenate(batches)
    return softmax_loss(network.forward(X[rows]), labels[rows])[0]


@mistake("train_epoch", "You divide by the number of rows in X. Count only those that the batches use.")
def divided_by_all_rows(network, optimiser, X, labels, batches):
    return train_epoch(network, optimiser, X, labels, batches) * sum(map(len, batches)) / len(X)


@mistake("EarlyStopping.update", "You wait one epoch too long. Stop when the count reaches the patience.")
def waits_too_long(self, loss, weights):
    EarlyStopping.update(self, loss, weights)
    return self.waited > self.patience


@mistake("EarlyStopping.update", "Your count goes on after a new lowest loss. Start it again from 0.")
def count_never_reset(self, loss, weights):
    waited = self.waited
    EarlyStopping.update(self, loss, weights)
    self.waited = max(self.waited, waited)
    return self.waited >= self.patience


@mistake("EarlyStopping.update", "You take a loss that equals the lowest for a new one. It must be below it.")
def ties_count(self, loss, weights):
    if loss == self.best_loss:
        self.best_loss = np.inf
    return EarlyStopping.update(self, loss, weights)


@mistake("EarlyStopping.update", "You keep the latest weights. Keep those that came with the lowest loss.")
def latest_weights_kept(self, loss, weights):
    stop = EarlyStopping.update(self, loss, weights)
    self.best_weights = weights
    return stop


def run(train, validation, sizes, max_epochs, rng, patience):
    """The recipe. Returns the best weights, the last weights and the losses."""
    network, stopper = Network(initial_weights(sizes, "relu", rng)), EarlyStopping(patience)
    optimiser, losses = SGD(network.linears, 0.1, 0.9, 1e-4), []
    for _ in range(max_epochs):
        train_epoch(network, optimiser, *train, minibatches(len(train[0]), 64, rng))
        losses.append(softmax_loss(network.forward(validation[0]), validation[1])[0])
        if stopper.update(losses[-1], network.weights()):
            break
    return stopper.best_weights, network.weights(), losses


@mistake("fit_classifier", "You return the last epoch's weights. Return those of the best epoch.")
def last_weights_returned(train, validation, sizes, max_epochs, rng):
    return run(train, validation, sizes, max_epochs, rng, 10)[1:]


@mistake("fit_classifier", "You run every epoch. Leave the loop when early stopping says to.")
def never_stops(train, validation, sizes, max_epochs, rng):
    return run(train, validation, sizes, max_epochs, rng, max_epochs)[::2]


@mistake("fit_classifier", "The losses that you report are not those of your weights on the validation set.")
def watches_the_training_loss(train, validation, sizes, max_epochs, rng):
    return fit_classifier(train, train, sizes, max_epochs, rng)


@fake("fit_classifier")
def never_trains(train, validation, sizes, max_epochs, rng):
    weights = initial_weights(sizes, "relu", rng)
    return weights, [softmax_loss(Network(weights).forward(validation[0]), validation[1])[0]] * 11


@mistake("parity_network", "Your network is right up to two 1s, and wrong from three. Keep the zigzag going.")
def only_exclusive_or(n):
    return [(np.ones((n, 2)), [0, -1]), ([[1], [-2]], [0])]


@mistake("parity_network", "Your network gives 1 for an even number of 1s. It must give 1 for an odd number.")
def even_for_odd(n):
    first, (W, _) = parity_network(n)
    return [first, (-W, [1])]


@alternative("parity_network")
def counts_the_zeros(n):
    # Unit k is three times max(zeros - k, 0), and the row of all 1s sets the output's bias.
    sign = -1 if n % 2 else 1
    turns = [[sign * (2 * (-1) ** k if k else 1) / 3] for k in range(n)]
    return ([[-3] * n] * n, [3 * (n - k) for k in range(n)]), (turns, [n % 2])


@mistake("silent_failure", "The suspect returns NaN on your scores. A row must be tiny, and yet not all 0.")
def row_vanishes():
    return [[0, 0], [-800, -801]]


@mistake(
    "silent_failure", "The suspect is nearly right on your scores. Its floats still have digits to spare."
)
def digits_to_spare():
    return [[0, 0], [-740, -741]]


@alternative("silent_failure")
def part_of_a_row_vanishes():
    return [[255, 254.5, 254.5], [1000, 0, -1000]]


@mistake("largest_step", "Your limit is that of plain gradient descent. Momentum changes it.")
def momentum_ignored(curvatures, momentum, decay):
    return largest_step(curvatures, 0.0, decay)


@mistake(
    "largest_step", "Velocity builds up only while gradients agree. At the limit they change sign each step."
)
def effective_rate(curvatures, momentum, decay):
    return (1 - momentum) * largest_step(curvatures, 0.0, decay)


@mistake("largest_step", "Your limit leaves out the decay, which adds to every curvature.")
def decay_ignored(curvatures, momentum, decay):
    return largest_step(curvatures, momentum, 0.0)


@alternative("largest_step")
def by_bisection(curvatures, momentum, decay):
    low, high = 0.0, 100.0
    for _ in range(25):
        rate = (low + high) / 2
        steps = [[[1 - rate * a, -rate * momentum], [a, momentum]] for a in curvatures + decay]
        if np.abs(np.linalg.eigvals(steps)).max() < 1:
            low = rate
        else:
            high = rate
    return low


@fake("best_network")
def the_classifier_as_it_stands(X, labels, rng):
    return fit_classifier((X, labels), (X, labels), [64, 128, 6], 40, rng)[0]


@alternative("best_network")
def templates_set_by_hand(X, labels, rng):
    # Aligns each letter's pictures and averages them. A unit fires when its shift of the average matches.
    columns = []
    for letter in range(6):
        pictures = X[labels == letter].reshape(-1, 8, 8)
        moved = np.stack([np.roll(pictures, shift, axis=(1, 2)) for shift in np.ndindex(8, 8)], axis=1)
        template = pictures[0]
        for _ in range(3):
            best = np.sum(moved * template, axis=(2, 3)).argmax(axis=1)
            template = moved[np.arange(len(pictures)), best].mean(axis=0)
        columns += [np.roll(template, shift, axis=(0, 1)).ravel() for shift in np.ndindex(8, 8)]
    return [(np.transpose(columns), np.full(384, -9.0)), (np.repeat(np.eye(6), 64, axis=0), np.zeros(6))]


harmless("ReLU.backward", "self.X > 0 -> self.X >= 0", "Any slope from 0 to 1 is right at 0.")
