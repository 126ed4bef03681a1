"""`python check.py --trace`, and the rest of a closer look that needs no reference."""


def test_trace_shows_the_variables_on_the_smallest_case(laptop):
    laptop.add("def mean(X):\n    total = X.sum(axis=0)\n    count = len(X)\n    return total[count] / count")
    shown = laptop.check("--trace", "mean")
    assert (
        "A smaller case that fails in the same way: import numpy as np X = np.array([[1.0]]) mean(X)" in shown
    )
    assert "total = X.sum(axis=0) | total = [1] shape (1,)" in shown and "| count = 1" in shown
    assert laptop.code == 1 and shown.endswith("python check.py mean")


def test_a_plain_run_tells_where_a_nan_was_made(laptop):
    laptop.add("def mean(X):\n    logs = np.log(X - 2.5)\n    return logs.sum(axis=0)")
    shown = laptop.check()
    assert (
        "(logs = np.log(X - 2.5)), numpy met an invalid value" in shown
        and "python check.py --trace mean" in shown
    )
    assert "nothing to trace" in laptop.check("--trace", "walk")
