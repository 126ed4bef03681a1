"""Problems to work by hand on neural networks and backpropagation."""

import numpy as np

from autograder.quizzes import Question, integers, pick, problem, require


def small_network(rng):
    """Returns an input and a 2-2-1 network, with one hidden unit on and the other off."""
    x, W, b = integers(rng, 1, 3, 2), integers(rng, -2, 2, 2, 2), integers(rng, -2, 2, 2)
    v, c = rng.choice([-3.0, -2, -1, 1, 2, 3], (2, 1)), integers(rng, -2, 2)
    z = x @ W + b
    require(z[0] * z[1] < 0)
    return x, W, b, v, c, z, np.maximum(z, 0)


@problem("network", "A forward pass", ["activations_skipped", "no_bias"])
def forward(rng):
    x, W, b, v, c, z, h = small_network(rng)
    return Question(
        r"""A network computes $\text{ReLU}(x W + b) \, v + c$, with $W = @W$, $b = @b$, $v = @v$ and
        $c = @c$. What is its output for the row $x = @x$?""",
        "$x W + b = @z$, which ReLU turns into $@h$. Multiplying by $v$ and adding $c$ gives $@answer$.",
        lambda ref: ref.Network([(W, b), (v, np.array([c]))]).forward(x[None]),
        locals(),
        decimals=0,
    )


@problem("network", "A gradient through two layers", ["backward_skips_activations", "relu_output_for_slope"])
def backward(rng):
    x, W, b, v, c, z, h = small_network(rng)
    g = pick(rng, -2.0, -1.0, 2.0, 3.0)
    in_h = g * v[:, 0]
    in_z, first = in_h * (z > 0), x[0]

    def first_row(ref):
        network = ref.Network([(W, b), (v, np.array([c]))])
        network.forward(x[None])
        network.backward(np.array([[g]]))
        return network.gradients()[0][0][0]

    return Question(
        r"""A network computes $s = \text{ReLU}(x W + b) \, v$, with $W = @W$, $b = @b$ and $v = @v$. At the
        row $x = @x$, the loss has $\partial L / \partial s = @g$. What is the first row of
        $\partial L / \partial W$?""",
        r"""Going forward, $z = x W + b = @z$. Going back, the gradient in the hidden units is $@in_h$. ReLU
        passes it only where $z > 0$, which leaves $@in_z$. The first row of $W$ multiplies $x_1 = @first$, so
        its gradient is $@answer$.""",
        first_row,
        locals(),
        decimals=0,
    )


@problem("dense", "A linear layer's gradients", ["bias_gradient_wrong_axis"], {"gradients_averaged": 0.5})
def linear_gradients(rng):
    X, G = integers(rng, -2, 3, 2, 1), integers(rng, -3, 3, 2, 2)
    require(X.all())
    dW, db = (X.T @ G)[0], G.sum(axis=0)

    def gradients(ref):
        layer = ref.Linear(np.ones((1, 2)), np.zeros(2))
        layer.forward(X)
        layer.backward(G)
        return [*layer.dW[0], *layer.db]

    return Question(
        """The layer $X W + b$ has one input and two outputs. For the batch $X = @X$, the gradient of the loss
        in the output is $G = @G$. What are its gradients in $(W_1, W_2, b_1, b_2)$?""",
        r"""In $W$ it is $X^\top G = @dW$. In $b$ it is the sum of the rows of $G$, $@db$. Together they are
        $@answer$.""",
        gradients,
        locals(),
    )


@problem("softmax", "The gradient of the softmax loss", credit={"gradient_negated": 0.5})
def softmax_gradient(rng):
    sizes, label = integers(rng, 1, 7, 3), int(rng.integers(3))
    require(sizes.sum() in (5, 8, 10))
    (a, b, c), p = sizes, sizes / sizes.sum()
    return Question(
        r"""One example has the scores $(\ln @a, \ln @b, \ln @c)$ for the classes 0, 1 and 2. Its label is
        $@label$. What is the gradient of its cross-entropy in the scores?""",
        """The exponentials are $@sizes$, so the probabilities are $@p$. Subtracting 1 at the label gives
        $@answer$.""",
        lambda ref: ref.softmax_loss(np.log(sizes)[None], np.array([label]))[1],
        locals(),
    )


@problem("descent", "Two steps with momentum", ["velocity_forgotten", "velocity_averaged"])
def momentum(rng):
    w, (g, h) = integers(rng, 1, 5), integers(rng, -4, 6, 2)
    rate, beta = pick(rng, 0.1, 0.5), pick(rng, 0.5, 0.8, 0.9)
    v, halfway = beta * g + h, w - rate * g

    def after_two(ref):
        layer = ref.Linear(np.array([[w]]), np.zeros(1))
        optimiser = ref.SGD([layer], rate, beta, 0.0)
        for gradient in (g, h):
            layer.dW, layer.db = np.array([[gradient]]), np.zeros(1)
            optimiser.step()
        return layer.W

    return Question(
        """A weight starts at $@w$, with no velocity. SGD has the rate $@rate$, the momentum $@beta$ and no
        decay, and its velocity is a decaying sum of gradients. The first gradient is $@g$, and the second is
        $@h$. What is the weight after both steps?""",
        r"""The first velocity is $@g$, which takes the weight to $@halfway$. The second is
        $@beta \cdot (@g) + (@h) = @v$. Subtracting $@rate$ times that gives $@answer$.""",
        after_two,
        locals(),
    )


@problem("checking", "A central difference", ["one_sided"], credit={"divided_by_h": 0.5})
def central_difference(rng):
    a, x, h = integers(rng, 2, 5), integers(rng, -3, 3), pick(rng, 1.0, 2.0)
    above, below, width = (x + h) ** 3 + a * (x + h) ** 2, (x - h) ** 3 + a * (x - h) ** 2, 2 * h
    return Question(
        """Estimate the derivative of $f(x) = x^3 + @a x^2$ at $x = @x$ by a central difference with
        $h = @h$.""",
        """$f(x + h) = @above$ and $f(x - h) = @below$. Their difference, over $2h = @width$, is
        $@answer$.""",
        lambda ref: ref.numerical_gradient(lambda z: np.sum(z**3 + a * z**2), np.array([x]), h),
        locals(),
        decimals=0,
        slips={
            "That is the exact derivative. A central difference only comes near it.": 3 * x**2 + 2 * a * x
        },
    )
