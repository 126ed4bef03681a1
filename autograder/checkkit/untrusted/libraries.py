"""Loads an assignment's large libraries before any student code runs.

They import much of themselves, and other packages, on first use. Done then, that would count against
the student's time and memory, and in confinement those other packages could not be read.
"""

import contextlib
import importlib
import io
from collections.abc import Collection

_SKLEARN = """
    base cluster decomposition ensemble linear_model metrics model_selection naive_bayes neighbors pipeline
    preprocessing svm tree
"""
_ON_FIRST_USE = {
    "pandas": ["pandas.io.formats.string", "pandas.core.reshape.reshape", "tzdata"],
    "sklearn": [f"sklearn.{name}" for name in _SKLEARN.split()],
    "torch": ["torch._dynamo"],  # which every optimiser imports
}


def load_libraries(libraries: Collection[str]) -> None:
    """Imports each library but numpy and scipy, which load quickly. One that is missing is left out."""
    for library in [name for name in libraries if name not in ("numpy", "scipy")]:
        for name in [library, *_ON_FIRST_USE.get(library, [])]:
            with contextlib.suppress(ImportError):
                importlib.import_module(name)
    if "matplotlib" in libraries:
        with contextlib.suppress(ImportError):
            _draw_once()
    if "sklearn" in libraries:
        with contextlib.suppress(ImportError):
            _cluster_once()


def _cluster_once() -> None:
    """Has scikit-learn look up its thread pools, which it does once, in a file that confinement hides."""
    importlib.import_module("sklearn.cluster").KMeans(1, n_init=1).fit([[0.0], [1.0]])


def _draw_once() -> None:
    import matplotlib

    matplotlib.use("agg")  # so that plt.show() opens no window
    from matplotlib import pyplot

    figure, axes = pyplot.subplots()
    axes.loglog([1, 10], [1, 10])
    figure.savefig(io.BytesIO(), format="png", dpi=20)
    pyplot.close(figure)
