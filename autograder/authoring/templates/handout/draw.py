"""Runs the current folder's explore.py, and saves each named figure with the given key and value."""

import runpy
import sys
from pathlib import Path

import matplotlib.pyplot as plt


def save() -> None:
    """Saves and closes the open figures, in place of `plt.show`."""
    Path("figures").mkdir(exist_ok=True)
    for name in filter(None, plt.get_figlabels()):
        plt.figure(name).savefig(f"figures/{name}.png", dpi=150, metadata={"Software": None, key: value})
    plt.close("all")


key, value = sys.argv[1:]
plt.rcdefaults()
plt.switch_backend("agg")
vars(plt)["show"] = save
sys.path.insert(0, str(Path.cwd()))
runpy.run_path("explore.py", run_name="__main__")
save()
