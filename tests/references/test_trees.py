"""The trees reference against scikit-learn, scipy and the handout's theorems."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.metrics import accuracy_score, mutual_info_score
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.tree import DecisionTreeClassifier

from assignments.trees import trees_tools
from solutions import trees

EMAILS, SPAM, _ = trees_tools.load_spambase()


def emails(n):
    """In single precision, as scikit-learn's trees hold them."""
    rows = np.random.default_rng(0).permutation(len(SPAM))[:n]
    return EMAILS[rows].astype(np.float32).astype(float), SPAM[rows]


def oracle_tree(max_depth=None):
    return DecisionTreeClassifier(criterion="entropy", max_depth=max_depth, random_state=0)


def as_dicts(fitted, i=0):
    nodes = fitted.tree_
    if nodes.children_left[i] < 0:
        return {"label": int(fitted.classes_[nodes.value[i].argmax()])}
    return {
        "feature": nodes.feature[i],
        "threshold": nodes.threshold[i],
        "left": as_dicts(fitted, nodes.children_left[i]),
        "right": as_dicts(fitted, nodes.children_right[i]),
    }


def test_spambase_is_as_the_handout_counts_it():
    assert EMAILS.shape == (4601, 57)
    assert np.mean(SPAM == 0) == pytest.approx(0.606, abs=5e-4)
    assert len(SPAM) - len(np.unique(np.column_stack([EMAILS, SPAM]), axis=0)) == 391


def test_the_restaurant_is_as_the_handout_tabulates_it():
    attributes, waited = trees_tools.restaurant()
    tables = {
        name: stats.contingency.crosstab(1 - waited, x).count.tolist() for name, x in attributes.items()
    }
    assert tables == {"Patrons": [[0, 4, 2], [2, 0, 4]], "Type": [[1, 2, 2, 1], [1, 2, 2, 1]]}


def test_folds_differ_in_size_by_at_most_one():
    assert np.bincount(trees_tools.make_folds(13, 5, np.random.default_rng(0))).tolist() == [3, 3, 3, 2, 2]


@pytest.mark.parametrize("seed", range(5))
def test_entropy_and_gain_match_scipy_and_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    x, y = rng.integers(-2, 3, 40), rng.choice([0, 3, 4, 9], 40, p=[0.5, 0.3, 0.15, 0.05])
    joint = stats.entropy(stats.contingency.crosstab(x, y).count.ravel(), base=2)
    assert trees.entropy(y) == pytest.approx(stats.entropy(np.bincount(y), base=2))
    assert trees.conditional_entropy(x, y) == pytest.approx(joint - stats.entropy(np.bincount(x + 2), base=2))
    assert trees.information_gain(x, y) == pytest.approx(mutual_info_score(x, y) / np.log(2))


def test_the_best_split_of_spambase_matches_scikit_learn():
    for features in (list(range(57)), [30, 2, 11], [56]):
        root = as_dicts(oracle_tree(1).fit(EMAILS[:, features], SPAM))
        expected = features[root["feature"]], root["threshold"]
        assert trees.best_split(EMAILS, SPAM, features) == pytest.approx(expected)


@pytest.mark.parametrize("max_depth", [1, 2, 4])
def test_shallow_trees_match_scikit_learn_on_unseen_emails(max_depth):
    X, y = emails(4601)
    tree, oracle = (
        trees.grow_tree(X[:3000], y[:3000], max_depth),
        oracle_tree(max_depth).fit(X[:3000], y[:3000]),
    )
    assert trees_tools.outline(tree) == trees_tools.outline(as_dicts(oracle))
    assert_array_equal(trees.predict_tree(tree, X[3000:]), oracle.predict(X[3000:]))


def test_every_split_of_a_full_tree_gains_as_much_as_scikit_learns():
    """Small nodes have tied splits, so the trees themselves may differ."""

    def compare(node, X, y):
        if trees_tools.is_leaf(node):
            assert set(y) == {node["label"]}
            return
        left = X[:, node["feature"]] <= node["threshold"]
        assert mutual_info_score(left, y) == pytest.approx(
            mutual_info_score(oracle_tree(1).fit(X, y).apply(X), y)
        )
        compare(node["left"], X[left], y[left])
        compare(node["right"], X[~left], y[~left])

    rng = np.random.default_rng(0)
    y = rng.choice([1, 4, 5, 8], 100)
    X = (rng.normal(size=(9, 4))[y] + rng.normal(size=(100, 4))).round(1)
    compare(trees.grow_tree(X, y, None), X, y)


def test_a_tree_separates_neighbouring_floats():
    X, y = np.array([[0.3], [0.1 + 0.2]]), np.array([0, 1])
    assert_array_equal(trees.predict_tree(trees.grow_tree(X, y, None), X), y)


def test_training_error_never_rises_with_depth():
    X, y = emails(300)
    errors = [
        np.mean(trees.predict_tree(trees.grow_tree(X, y, depth), X) != y) for depth in [*range(8), None]
    ]
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] == 0


def test_exclusive_or_has_no_gain_at_the_root_and_needs_depth_two():
    X, y = np.array(list(itertools.product([0.0, 1.0], repeat=2))), np.array([0, 1, 1, 0])
    assert [trees.information_gain(column <= 0, y) for column in X.T] == [0, 0]
    assert [np.mean(trees.predict_tree(trees.grow_tree(X, y, d), X) == y) for d in range(3)] == [0.5, 0.5, 1]


@pytest.mark.parametrize("N", [2, 10, 1000])
def test_a_bootstrap_sample_misses_the_share_that_the_handout_derives(N):
    rng = np.random.default_rng(N)
    missed = [1 - len(np.unique(trees.bootstrap(N, rng))) / N for _ in range(1000)]
    assert stats.ttest_1samp(missed, (1 - 1 / N) ** N).pvalue > 1e-3


def test_votes_and_out_of_bag_error_match_scikit_learn_on_its_own_trees():
    """Full trees on distinct rows have pure leaves, so scikit-learn's mean probability is a vote."""
    X, y = trees_tools.disc(200, 0.15, np.random.default_rng(0))
    oracle = BaggingClassifier(oracle_tree(), n_estimators=41, oob_score=True, random_state=0).fit(X, y)
    members = [as_dicts(tree) for tree in oracle.estimators_]
    unseen, _ = trees_tools.disc(300, 0.0, np.random.default_rng(1))
    assert_array_equal(trees.predict_ensemble(members, unseen), oracle.predict(unseen))
    error = trees.oob_error(members, np.array(oracle.estimators_samples_), X, y)
    assert error == pytest.approx(1 - oracle.oob_score_)


def test_bagged_stumps_are_scikit_learns_with_the_repeats_as_weights():
    X, y = emails(400)
    for tree, rows in zip(*trees.bag_trees(X, y, 5, 1, np.random.default_rng(0))):
        oracle = oracle_tree(1).fit(X, y, sample_weight=np.bincount(rows, minlength=len(y)))
        assert_array_equal(trees.predict_tree(tree, X), oracle.predict(X))


def test_random_stumps_choose_features_as_often_as_scikit_learns():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=80)
    X = rng.normal(size=(80, 5)) + np.outer(y, [0.8, 0, 3, 0.4, 1.5])
    oracle = RandomForestClassifier(300, criterion="entropy", max_depth=1, max_features=2, random_state=0)
    theirs = [tree.tree_.feature[0] for tree in oracle.fit(X, y).estimators_]
    ours = [tree["feature"] for tree in trees.random_forest(X, y, 300, 1, 2, rng)[0]]
    assert stats.chi2_contingency([np.bincount(ours), np.bincount(theirs)]).pvalue > 1e-3


def test_cross_validation_uses_scikit_learns_splits_and_keeps_up_with_its_forest():
    (X, y), rng = emails(800), np.random.default_rng(0)
    split = PredefinedSplit(trees_tools.make_folds(len(y), 3, rng))
    accuracies, forests = trees.cross_validate(X, y, split.test_fold, 15, None, 7, rng)
    for accuracy, (members, samples), (train, test) in zip(accuracies, forests, split.split(), strict=True):
        assert samples.shape == (15, len(train))
        assert accuracy == accuracy_score(y[test], trees.predict_ensemble(members, X[test]))
    oracle = RandomForestClassifier(15, criterion="entropy", max_features=7, random_state=0)
    assert accuracies.mean() == pytest.approx(cross_val_score(oracle, X, y, cv=split).mean(), abs=0.02)


def test_squared_bias_and_variance_sum_to_the_squared_error():
    rng = np.random.default_rng(0)
    predictions, truth = rng.normal(1, 2, size=(7, 30)), rng.normal(size=30)
    squared_bias, variance = trees.bias_variance(predictions, truth)
    assert_allclose(variance, stats.moment(predictions, 2).mean())
    assert_allclose(squared_bias + variance, np.mean((predictions - truth) ** 2))


def test_bagging_lowers_the_variance_of_deep_trees():
    rng = np.random.default_rng(0)
    points, truth = trees_tools.disc(200, 0.0, rng)
    training_sets = [trees_tools.disc(100, 0.15, rng) for _ in range(8)]
    single = [trees.predict_tree(trees.grow_tree(*data, None), points) for data in training_sets]
    bagged = [
        trees.predict_ensemble(trees.bag_trees(*data, 11, None, rng)[0], points) for data in training_sets
    ]
    assert trees.bias_variance(np.array(bagged), truth)[1] < trees.bias_variance(np.array(single), truth)[1]
