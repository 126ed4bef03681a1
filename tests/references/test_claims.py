"""Reruns the notebooks of five assignments, and holds their handouts and model answers to the results."""

import runpy
import sys
from importlib import import_module
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.exhaustive


@pytest.fixture
def notebook(monkeypatch, tmp_path, capsys):
    """Runs explore.py on the reference. Gives what it printed, its variables, and each figure's axes."""

    def run(name):
        figures = {}

        def show():
            figures[plt.gcf().get_label()] = plt.gcf().axes
            plt.close("all")

        plt.switch_backend("agg")
        monkeypatch.setattr(plt, "show", show)
        monkeypatch.chdir(tmp_path)
        monkeypatch.setitem(sys.modules, name, import_module(f"solutions.{name}"))
        for given in (f"{name}_tools", f"{name}_plots"):
            monkeypatch.setitem(sys.modules, given, import_module(f"assignments.{name}.{given}"))
        variables = runpy.run_path(str(ROOT / "assignments" / name / "explore.py"))
        assert (tmp_path / "my_plot.png").is_file()
        return capsys.readouterr().out, variables, figures

    return run


def assert_quoted(name, printed, *claims):
    """Each claim is a printed phrase, in which the figures that the model answer quotes are in brackets."""
    answers = (ROOT / "solutions" / "written" / f"{name}.md").read_text(encoding="utf-8").replace(",", "")
    for claim in claims:
        assert claim.replace("[", "").replace("]", "") in printed
        for piece in claim.split("[")[1:]:
            assert piece.partition("]")[0] in answers


def test_pac(notebook):
    printed, variables, figures = notebook("pac")
    assert "Error on new papayas: memoriser 1.000" in printed
    assert np.all(np.array(variables["rates"]) <= np.min(variables["bounds"], axis=1))
    shaded = [error for *_, error in variables["fits"]]
    assert shaded == sorted(shaded, reverse=True)
    gaps, bounds = variables["results"][:, :, 0], variables["results"][:, :, 1]
    assert np.all(gaps < bounds)
    assert np.polyfit(np.log([30, 100, 300, 1000, 3000]), np.log(gaps.mean(axis=1)), 1)[0] == pytest.approx(
        -0.5, abs=0.05
    )
    ms, worst = figures["percentiles"][0].lines[1].get_data()
    assert np.interp(-np.log(0.1), -np.log(worst), ms) == pytest.approx(75, abs=3)
    assert np.polyfit(np.log(ms[3:]), np.log(worst[3:]), 1)[0] == pytest.approx(-1, abs=0.1)
    pac, tools = variables["pac"], variables["pac_tools"]
    assert pac.realisable_sample_size(2**256, 0.1, 0.05) == 1805
    assert tools.challenge_error(pac.fit_rectangle, np.random.default_rng(0)) == pytest.approx(0.11, abs=0.01)


def test_linear(notebook):
    printed, _, _ = notebook("linear")
    assert "Softmax regression: held-out accuracy 0.96" in printed
    assert_quoted(
        "linear",
        printed,
        "N = 20: naive Bayes [0.146], logistic regression [0.155]",
        "N = 2000: naive Bayes [0.107], logistic regression [0.065]",
        "naive Bayes is 99.9% sure of [347] emails, and wrong on [11] of them",
        "logistic regression is 99.9% sure of [69] emails, and wrong on 0 of them",
        "before the folds: error [0.50]. Within each fold: [1.22]",
        "'five-fold' is least, [0.249], at lambda = [0.32]. There the other 317 have the error [0.211]",
        "'the other 317' is least, [0.182], at lambda = [0.032]",
    )
    ridge = import_module("solutions.mistakes.linear").cross_validated_ridge
    error = sys.modules["linear_tools"].challenge_error(ridge, np.random.default_rng(0))
    assert error == pytest.approx(0.75, abs=0.05)


def test_svm(notebook):
    printed, _, figures = notebook("svm")
    assert_quoted(
        "svm",
        printed,
        "linear, C = 0.03: training 0.980, held out 0.975, [73] vectors",
        "linear, C = 0.1: training 0.984, held out [0.979]",
        "linear, C = 3: training 0.991, held out 0.972, [33] vectors",
        "RBF, C = 0.03: training 0.948, held out 0.944, [309] vectors",
        "RBF, C = 3: training 0.989, held out [0.975], [91] vectors",
        "to [569].\n[99.6%] of the entries of K are below 0.001.\n[455] of the 455",
        "Held-out accuracy: [0.632]\nShare of benign tumours: 0.632",
        "gamma = 0.05: [27] support vectors, training error [0.133], held-out error [0.088]",
        "gamma = 1.0: [27] support vectors, training error [0.050], held-out error [0.149]",
        "gamma = 20.0: [57] support vectors, training error [0.017], held-out error [0.271]",
    )
    marked = [sum(len(line.get_xdata()) for line in ax.lines[2:]) for ax in figures["margins"]]
    assert marked == sorted(set(marked), reverse=True)
    rbf = import_module("solutions.mistakes.svm").rbf_on_the_raw_values
    assert sys.modules["svm_tools"].challenge_accuracy(rbf, np.random.default_rng(0)) < 0.6


def test_trees(notebook):
    printed, variables, figures = notebook("trees")
    assert_quoted(
        "trees",
        printed,
        "bagging: a member's error is [0.149]; members' errors correlate [0.39]",
        "forest: a member's error is [0.156]; members' errors correlate [0.28]",
        "one tree: accuracy [0.878]",
        "a forest of 25: accuracy [0.931]",
        "25 bagged: accuracy [0.921]",
        "[10%] flipped, depth 3: training 0.165, held out [0.135]",
        "depth 24: training 0.003, held out [0.234]",
    )
    clean, noisy = (line.get_ydata() for line in figures["depth"][0].lines[1::2])
    assert noisy[-1] - min(noisy) > clean[-1] - min(clean) > 0
    bias, variance = np.transpose(list(variables["parts"].values()))
    assert np.all(np.diff(variance[:5]) > 0)
    assert bias[0] > bias[2] < bias[4]
    assert bias[5] < bias[4] and variance[5] < variance[4]
    for X, y, repeats in [("all_X", "all_y", 391), ("X", "y", 35)]:
        rows = np.column_stack([variables[X], variables[y]])
        assert len(rows) - len(np.unique(rows, axis=0)) == repeats
    greedy = import_module("solutions.mistakes.trees").grown_greedily
    tools, predict = variables["trees_tools"], variables["trees"].predict_tree
    assert tools.challenge_accuracy(greedy, predict, np.random.default_rng(0)) == pytest.approx(
        0.77, abs=0.03
    )


def test_pca(notebook):
    printed, variables, _ = notebook("pca")
    assert "Ten components explain 0.738." in printed
    assert "Ratios of the variances: [49. 49. 49. 49. 49.]" in printed
    assert_quoted("pca", printed, "other images of 8: 792 at K = 0, [423]", "1491 at K = 0, [1164] at K = 5")
    for n, rank in [(40, 39), (1000, 60)]:
        training, held_out = variables["curves"][n]
        assert training[rank - 1] > 1e-6 > training[rank]
        assert np.all(np.diff(held_out) <= 1e-9)
    pca, tools = variables["pca"], variables["pca_tools"]
    _, U, variances = pca.fit_pca(variables["X"] * np.where(np.arange(64) == 27, 1000, 1), 64)
    assert abs(U[27, 0]) > 0.999 and variances[0] > 0.999 * variances.sum()
    plain = import_module("solutions.mistakes.pca").two_plain_components
    assert tools.challenge_error(plain, np.random.default_rng(0)) == pytest.approx(0.9, abs=0.07)
