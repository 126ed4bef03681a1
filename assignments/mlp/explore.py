# %% [markdown]
# # Neural networks: experiments
#
# Run the first cell, then any experiment whose functions you have written.

# %%
import matplotlib.pyplot as plt
import mlp
import numpy as np
from mlp_challenge import draw_problem, reading_accuracy
from mlp_plots import draw_pictures, draw_regions
from mlp_tools import load_digits, spirals, split

MY_SEED = 0  # Set your own for the written question `reading_curves`.
digits = load_digits()


def loss_of(network, data):
    return mlp.softmax_loss(np.asarray(network.forward(data[0])), data[1])[0]


def accuracy_of(network, data):
    return np.mean(np.argmax(network.forward(data[0]), axis=1) == data[1])


def epochs_of(data, sizes, epochs, rate, momentum, decay=0.0):
    """Trains a ReLU network on batches of 32, and yields it after each epoch."""
    rng = np.random.default_rng(MY_SEED)
    network = mlp.Network(mlp.initial_weights(sizes, "relu", rng))
    optimiser = mlp.SGD(network.linears, rate, momentum, decay)
    for _ in range(epochs):
        mlp.train_epoch(network, optimiser, *data, mlp.minibatches(len(data[0]), 32, rng))
        yield network


# %% [markdown]
# ## 1. Checking backpropagation
#
# Your gradient in the first W of a small network, against central differences with many steps.

# %%
rng = np.random.default_rng(MY_SEED)
data, steps = (rng.normal(size=(20, 4)), rng.integers(3, size=20)), np.logspace(-12, 0, 37)
_, ax = plt.subplots(num="checking", figsize=(6.5, 3.6), layout="constrained")
for activation in ["tanh", "relu"]:
    (W, b), *rest = mlp.initial_weights([4, 8, 8, 3], activation, rng)

    def loss_at(W, b=b, rest=rest, activation=activation):
        return loss_of(mlp.Network([(W, b), *rest], activation), data)

    network = mlp.Network([(W, b), *rest], activation)
    network.backward(np.asarray(mlp.softmax_loss(np.asarray(network.forward(data[0])), data[1])[1]))
    exact = network.gradients()[0][0]
    estimates = [np.asarray(mlp.numerical_gradient(loss_at, np.asarray(W), h)) for h in steps]
    errors = [mlp.relative_error(exact, estimate) for estimate in estimates]
    ax.loglog(steps, errors, ".-", label=activation)
    print(f"{activation}: the least error is {min(errors):.0e}, at h = {steps[np.argmin(errors)]:.0e}")
ax.set(xlabel="step h", ylabel="relative error")
ax.legend()
plt.savefig("my_check.png")
plt.show()

# %% [markdown]
# ## 2. The scale of the start
#
# The digits pass through 20 ReLU layers of 100 units, with the variance of every W multiplied by a factor.

# %%
weights = mlp.initial_weights([64] + [100] * 20, "relu", np.random.default_rng(MY_SEED))
_, ax = plt.subplots(num="scale", figsize=(6.5, 3.6), layout="constrained")
for factor, label in [(2, "4 / D"), (1, "2 / D"), (0.5, "1 / D")]:
    signal, sizes = digits[0][:300], []
    for W, b in weights:
        signal = np.asarray(mlp.Linear(np.sqrt(factor) * np.asarray(W), b).forward(signal))
        sizes.append(np.sqrt(np.mean(signal**2)))
        signal = np.asarray(mlp.ReLU().forward(signal))
    ax.semilogy(range(1, 21), sizes, ".-", label=f"variance {label}")
    print(f"variance {label}: the last layer's output is {sizes[-1] / sizes[0]:.2g} times the first's")
ax.set(xlabel="layer", ylabel="root mean square of its output", xticks=[1, 5, 10, 15, 20])
ax.legend()
plt.show()

# %% [markdown]
# ## 3. What hidden layers buy
#
# Two spirals, and three models trained in the same way.

# %%
rng = np.random.default_rng(MY_SEED)
train, test = spirals(400, rng), spirals(2000, rng)
_, axes = plt.subplots(1, 3, num="spirals", figsize=(9, 3.3), layout="constrained")
for ax, sizes in zip(axes, [[2, 2], [2, 8, 2], [2, 32, 32, 2]]):
    *_, network = epochs_of(train, sizes, 150, 0.03, 0.9)
    draw_regions(ax, network.forward, *train, f"widths {sizes}: accuracy {accuracy_of(network, test):.2f}")
plt.show()

# %% [markdown]
# ## 4. Momentum and the rate
#
# The training loss on 1,000 digits, with one hidden layer of 64 units.

# %%
(train,) = split(digits, [1000], np.random.default_rng(MY_SEED))
_, ax = plt.subplots(num="momentum", figsize=(6.5, 3.8), layout="constrained")
for rate, momentum, style in [(0.03, 0.0, "-"), (0.03, 0.9, "-"), (0.3, 0.0, "--"), (2.0, 0.9, ":")]:
    losses = [loss_of(network, train) for network in epochs_of(train, [64, 64, 10], 20, rate, momentum)]
    ax.semilogy(range(1, 21), losses, style, label=f"rate {rate}, momentum {momentum}")
ax.set(xlabel="epoch", ylabel="training loss", xticks=[1, 5, 10, 15, 20], ylim=(1e-2, 1e2))
ax.legend(loc="upper right")
plt.show()

# %% [markdown]
# ## 5. Overfitting, and two cures
#
# Only 300 digits to train on, and one label in five is replaced by a random one. The validation labels are
# right. A dot marks the epoch that early stopping, with a patience of 10, would keep.

# %%
rng = np.random.default_rng(MY_SEED)
(X, labels), validation = split(digits, [300, 700], rng)
train = X, np.where(rng.random(300) < 0.2, rng.integers(10, size=300), labels)
_, axes = plt.subplots(1, 2, num="stopping", figsize=(9, 3.6), sharey=True, layout="constrained")
for ax, decay in zip(axes, [0.0, 0.02]):
    curves, stopper, kept = [], mlp.EarlyStopping(10), None
    for network in epochs_of(train, [64, 128, 10], 150, 0.03, 0.9, decay):
        curves.append([loss_of(network, train), loss_of(network, validation)])
        if kept is None and stopper.update(curves[-1][1], network.weights()):
            kept = len(curves) - 10
    ax.plot(range(1, 151), curves, label=["training", "validation"])
    ax.plot(kept or np.argmin(curves, axis=0)[1] + 1, stopper.best_loss, "o", color="black")
    ax.set(title=f"weight decay {decay}", xlabel="epoch")
    best, last = (accuracy_of(model, validation) for model in (mlp.Network(stopper.best_weights), network))
    print(f"decay {decay}: validation accuracy {best:.3f} at the epoch kept ({kept}), {last:.3f} at the last")
axes[0].set_ylabel("loss")
axes[1].legend()
plt.savefig("my_plot.png")
plt.show()

# %% [markdown]
# ## 6. The network against the linear model
#
# With no hidden layer, your `fit_classifier` is softmax regression. Both models get the same ten splits.

# %%
errors = []
for rng in np.random.default_rng(MY_SEED).spawn(10):
    train, validation, test = split(digits, [1100, 200, 497], rng)
    fits = [mlp.fit_classifier(train, validation, sizes, 100, rng)[0] for sizes in ([64, 10], [64, 128, 10])]
    errors.append([100 * (1 - accuracy_of(mlp.Network(weights), test)) for weights in fits])
linear, hidden = np.transpose(errors)
print(f"Mean test error: {linear.mean():.1f}% for the linear model, {hidden.mean():.1f}% for the network.")
print(f"The network is better on {np.sum(hidden < linear)} of the 10 splits.")
_, ax = plt.subplots(num="digits", figsize=(6.5, 3.4), layout="constrained")
ax.bar(np.arange(1, 11) - 0.2, linear, 0.4, label="linear")
ax.bar(np.arange(1, 11) + 0.2, hidden, 0.4, label="128 hidden units")
ax.set(xlabel="split", ylabel="test error (%)", xticks=range(1, 11))
ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
plt.show()

# %% [markdown]
# ## 7. The challenge
#
# Three pictures of each letter of one alphabet. Then your accuracy on three alphabets.

# %%
_, ax = plt.subplots(num="alphabet", figsize=(6, 3.1), layout="constrained")
draw_pictures(ax, *draw_problem(np.random.default_rng(MY_SEED))[0], 3)
plt.show()
for rng in np.random.default_rng(MY_SEED).spawn(3):
    print(f"{reading_accuracy(mlp.best_network, rng):.3f}")
