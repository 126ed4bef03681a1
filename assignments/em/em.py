"""k-means and EM.

Points are the rows of X, and clusters are numbered from 0. No function may change its arguments.
X, centres and starts may hold integers as far as best_kmeans; after that, they hold floats.

A model is a tuple (weights, means, covariances), of shapes (K,), (K, D) and (K, D, D). The weights are
positive and sum to 1, and each covariance is symmetric and positive definite.
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Labels = NDArray[np.int64]
Model = tuple[Array, Array, Array]


def squared_distances(X: Array, centres: Array) -> Array:
    """The squared Euclidean distance from each point to each centre.

    X: (N, D); centres: (K, D). Returns (N, K).

    >>> squared_distances(np.array([[0.0, 0.0]]), np.array([[3.0, 4.0], [1.0, 0.0]]))
    array([[25.,  1.]])
    """
    raise NotImplementedError("question steps")


def assign(X: Array, centres: Array) -> Labels:
    """The number of the centre nearest to each point. In a tie, any nearest centre is right.

    X: (N, D); centres: (K, D). Returns (N,), of integers from 0 to K - 1.

    >>> assign(np.array([[9.0], [1.0], [2.0]]), np.array([[0.0], [10.0]]))
    array([1, 0, 0])
    """
    raise NotImplementedError("question steps")


def refit(X: Array, labels: Labels, centres: Array) -> Array:
    """New centres: the mean of each cluster's points. A cluster with no points keeps its old centre.

    X: (N, D); labels: (N,), from 0 to K - 1; centres: (K, D). Returns a new float array of shape (K, D).

    >>> refit(np.array([[1], [2]]), np.array([0, 0]), np.array([[0], [10]]))
    array([[ 1.5],
           [10. ]])
    """
    raise NotImplementedError("question steps")


def cost(X: Array, labels: Labels, centres: Array) -> float:
    """The sum over the points of the squared distance to the centre that the point's label names.

    X: (N, D); labels: (N,), not necessarily of the nearest centres; centres: (K, D).

    >>> cost(np.array([[1.0], [2.0]]), np.array([0, 1]), np.array([[0.0], [10.0]]))
    65.0
    """
    raise NotImplementedError("question kmeans")


def kmeans(X: Array, centres: Array, max_steps: int) -> tuple[Array, Labels]:
    """Assigns the points, then refits and assigns again until no label changes, at most max_steps times.

    X: (N, D); centres: (K, D), the start; max_steps >= 0.
    Returns (centres, labels), of shapes (K, D) and (N,). The labels are those of the centres returned.

    >>> centres, labels = kmeans(np.array([[0.0], [2.0], [9.0]]), np.array([[0.0], [2.0]]), 10)
    >>> centres.T, labels
    (array([[1., 9.]]), array([0, 0, 1]))
    """
    raise NotImplementedError("question kmeans")


def kmeans_plus_plus(X: Array, K: int, rng: np.random.Generator) -> Array:
    """K rows of X, drawn with rng to start k-means.

    The first is uniform over the rows. Each later one is drawn with probability proportional to its squared
    distance from the nearest of those already drawn.

    X: (N, D), with at least K different rows; K >= 1. Returns (K, D), in any order.

    >>> np.sort(kmeans_plus_plus(np.array([[1.0], [1.0], [5.0]]), 2, np.random.default_rng(0)).T)
    array([[1., 5.]])
    """
    raise NotImplementedError("question restarts")


def best_kmeans(X: Array, starts: Array, max_steps: int) -> tuple[Array, Labels]:
    """Runs kmeans from each start, and returns the run that ends at the lowest cost (in a tie, any of them).

    X: (N, D); starts: (S, K, D), with S >= 1. Returns (centres, labels), with the clusters in any order.

    >>> X = np.array([[0.0], [4.0], [10.0]])
    >>> centres, labels = best_kmeans(X, np.array([[[0.0], [7.0]], [[0.0], [10.0]]]), 10)
    >>> centres[labels].T
    array([[ 2.,  2., 10.]])
    """
    raise NotImplementedError("question restarts")


def log_gaussian(X: Array, mean: Array, covariance: Array) -> Array:
    """The natural log of the Gaussian density at each point.

    X: (N, D); mean: (D,); covariance: (D, D), symmetric and positive definite. Returns (N,).
    The result must be right even where the density, or the determinant, is too small for a float.

    Exact: variances can be tiny here, so a guard such as + 1e-8 in a logarithm gives a wrong answer.

    >>> log_gaussian(np.array([[0.0], [100.0]]), np.zeros(1), np.eye(1)).round(3).tolist()
    [-0.919, -5000.919]
    """
    raise NotImplementedError("question density")


def log_joint(X: Array, model: Model) -> Array:
    """For each point and component, the log of the component's weight times its density at the point.

    X: (N, D); model: (weights, means, covariances). Returns (N, K).

    >>> model = np.array([0.25, 0.75]), np.array([[-1.0], [1.0]]), np.ones((2, 1, 1))
    >>> log_joint(np.array([[0.0]]), model).round(3)
    array([[-2.805, -1.707]])
    """
    raise NotImplementedError("question e_step")


def responsibilities(X: Array, model: Model) -> Array:
    """The E-step: the probability that each point came from each component.

    X: (N, D); model: (weights, means, covariances). Returns (N, K). Each row sums to 1, even for a point so
    far away that all its densities are too small for a float.

    >>> model = np.array([0.25, 0.75]), np.array([[-1.0], [1.0]]), np.ones((2, 1, 1))
    >>> responsibilities(np.array([[0.0]]), model)
    array([[0.25, 0.75]])
    """
    raise NotImplementedError("question e_step")


def log_likelihood(X: Array, model: Model) -> float:
    """The sum over the points of the natural log of the mixture's density, however far away they are.

    X: (N, D); model: (weights, means, covariances).

    >>> model = np.array([0.25, 0.75]), np.array([[-1.0], [1.0]]), np.ones((2, 1, 1))
    >>> round(log_likelihood(np.array([[0.0], [0.0]]), model), 3)
    -2.838
    """
    raise NotImplementedError("question e_step")


def m_step(X: Array, R: Array, floor: float) -> Model:
    """The M-step: the model that best fits X under the responsibilities R.

    X: (N, D); R: (N, K), whose rows sum to 1 and whose columns each have a positive sum; floor >= 0.
    Returns (weights, means, covariances). Each covariance is taken about its new mean and divided by its
    column's sum, and then floor is added to its diagonal.

    >>> m_step(np.array([[0.0], [4.0]]), np.ones((2, 1)), 0.5)
    (array([1.]), array([[2.]]), array([[[4.5]]]))
    """
    raise NotImplementedError("question m_step")


def fit_mixture(X: Array, model: Model, steps: int, floor: float) -> tuple[Model, Array]:
    """Takes exactly `steps` steps of EM from `model`. A step is an E-step and then an M-step.

    X: (N, D); steps >= 0. Returns (model, history). history has shape (steps + 1,): entry t is the
    log-likelihood after t steps, so the first is that of the start and the last that of the model returned.

    >>> start = np.ones(1), np.zeros((1, 1)), np.ones((1, 1, 1))
    >>> model, history = fit_mixture(np.array([[1.0], [3.0]]), start, 1, 0.0)
    >>> model, history.round(3)
    ((array([1.]), array([[2.]]), array([[[1.]]])), array([-6.838, -2.838]))
    """
    raise NotImplementedError("question mixture")


def fit_gda(X: Array, labels: Labels, K: int, floor: float) -> Model:
    """Gaussian discriminant analysis: the M-step when each point's class is known.

    X: (N, D); labels: (N,), in which each of 0 to K - 1 occurs; floor >= 0.
    Returns (weights, means, covariances), with class k as component k.

    >>> weights, means, covariances = fit_gda(np.array([[9.0], [0.0], [4.0]]), np.array([1, 0, 0]), 2, 0.5)
    >>> weights.round(3), means.ravel(), covariances.ravel()
    (array([0.667, 0.333]), array([2., 9.]), array([4.5, 0.5]))
    """
    raise NotImplementedError("question gda")


def classify(X: Array, model: Model) -> Labels:
    """The most probable component for each point, however far away. In a tie, any most probable is right.

    X: (N, D); model: (weights, means, covariances). Returns (N,), of integers from 0 to K - 1.

    >>> model = np.array([0.25, 0.75]), np.array([[-1.0], [1.0]]), np.ones((2, 1, 1))
    >>> classify(np.array([[-2.0], [0.0]]), model)
    array([0, 1])
    """
    raise NotImplementedError("question gda")


def cluster(X: Array, starts: Array, steps: int, floor: float) -> Model:
    """A mixture for unlabelled points: best_kmeans, then fit_gda on its labels, then `steps` steps of EM.

    X: (N, D); starts: (S, K, D), whose best k-means run leaves no cluster empty; floor > 0.
    Let k-means run until no label changes; 100 steps are enough. Returns (weights, means, covariances), with
    the components in any order. Another mixture of K components is right too, if its log-likelihood per
    point is at most 0.01 lower and, when X is all 342 penguins, it reaches an ARI of 0.9 against the species.

    >>> X = np.array([[0.0], [2.0], [50.0], [54.0]])
    >>> weights, means, covariances = cluster(X, np.array([[[0.0], [2.0]]]), 5, 0.5)
    >>> np.sort(means.ravel()), np.sort(covariances.ravel())
    (array([ 1., 52.]), array([1.5, 4.5]))
    """
    raise NotImplementedError("question penguins")


def kmeans_trap(ratio: float) -> Array:
    """Reasoning: points on which 2-means, started from the first two, ends far above the lowest cost.

    2 <= ratio <= 10,000. Returns X of shape (N, 2), with 3 to 8 different rows. The final cost must be more
    than `ratio` times the lowest cost of any two clusters.

    >>> np.shape(kmeans_trap(10.0))[1]
    2
    """
    raise NotImplementedError("question trap")


def emptied_cluster() -> Array:
    """Reasoning: points on which 3-means, started from the first three, leaves a cluster with no points.

    Returns X of shape (N, 2), with 4 to 12 different rows. The cluster may be empty after any step.

    >>> np.shape(emptied_cluster())[1]
    2
    """
    raise NotImplementedError("question emptied")


def many_borders(K: int) -> tuple[Model, Array]:
    """Reasoning: a mixture on the line whose most probable component changes 2K - 2 times.

    2 <= K <= 6. Returns (model, X). The model has K components with D = 1, equal weights and equal means.
    X has shape (2K - 1, 1) and increases, and `classify` gives neighbouring rows different labels.

    >>> (weights, means, covariances), X = many_borders(2)
    >>> np.shape(covariances), np.shape(X)
    ((2, 1, 1), (3, 1))
    """
    raise NotImplementedError("question borders")


def best_mixture(X: Array, rng: np.random.Generator) -> Model:
    """The challenge: a mixture under which new points from the same source as X are as likely as can be.

    X: (100, 6), drawn by `em_challenge.draw_problem`. Returns a model with 1 to 20 components.

    >>> rng = np.random.default_rng(0)
    >>> weights, means, covariances = best_mixture(rng.normal(size=(100, 6)), rng)
    >>> np.shape(covariances)[1:]
    (6, 6)
    """
    raise NotImplementedError("question challenge")
