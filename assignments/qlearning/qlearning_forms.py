"""Given code: the form that the checks ask of an MDP that answers a reasoning question."""

from typing import Any

import numpy as np
from qlearning_tools import Array, Bools

from autograder.checkkit import array, integers, parts, require


def small_mdp(answer: Any, most_states: int) -> tuple[Array, Array, Bools]:
    """Returns (P, R, terminal) as arrays, or fails unless they are an MDP within the handout's limits."""
    P, R, terminal = parts(answer, "P", "R", "terminal")
    R = array(R, (None, 2), "R")
    S = len(R)
    require(1 <= S <= most_states, f"There must be 1 to {most_states} states, and there are {S}.")
    require(np.abs(R).max() <= 1000, "No reward may be larger than 1,000 in size.")
    terminal = integers(terminal, (S,), "terminal", below=2) == 1
    require(not terminal[0], "State 0 must not be terminal.")
    P = array(P, (S, 2, S), "P")
    require(
        (P[~terminal] >= 0).all() and np.abs(P[~terminal].sum(axis=2) - 1).max() <= 1e-9,
        "Unless s is terminal, each P[s, a] must hold probabilities that sum to 1.",
    )
    return P * ~terminal[:, None, None], R, terminal
