"""Lets a test that seeds the global random generators seed the student's too."""

import random
import sys
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from .link import Link

_WORDS = 624  # in the state of numpy's Mersenne Twister
_MOST_BLOCKS = 5000


def seed_generators(seed: int) -> None:
    """Seeds this process's global generators."""
    np.random.seed(seed)
    random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)


class SharedGenerators:
    """No state is taken from the student's process, where one could be made that gives only zeros."""

    def __init__(self, link: "Link") -> None:
        self._link = link
        self._known = _fingerprint(_states())
        self._is_shared = False

    def send(self) -> None:
        """Passes on the state, if the test has seeded or drawn since the last time."""
        if (now := _fingerprint(states := _states())) != self._known:
            self._known, self._is_shared = now, True
            self._link.ask("set_generators", *states)

    def follow(self) -> None:
        """Moves numpy's generator on by as many draws as the student's call made."""
        if not self._is_shared:
            return
        match self._link.ask("numpy_state"):
            case (str(), np.ndarray() as key, int(position), int(has_spare), float(spare)):
                own: Any = np.random.get_state()
                trial = np.random.MT19937()
                trial.state = {"bit_generator": "MT19937", "state": {"key": own[1], "pos": own[2]}}
                for block in range(_MOST_BLOCKS):
                    if np.array_equal(reached := trial.state["state"]["key"], key):
                        if (0 if block else own[2]) <= position <= _WORDS and abs(spare) < 10:
                            np.random.set_state(("MT19937", reached, position, has_spare, spare))
                        break
                    trial.random_raw(_WORDS)
        self._known = _fingerprint(_states())


def _states() -> tuple[Any, Any, Any]:
    torch = sys.modules.get("torch")
    return np.random.get_state(), random.getstate(), torch.get_rng_state().numpy() if torch else None


def _fingerprint(states: tuple[Any, Any, Any]) -> tuple[Any, ...]:
    of_numpy, of_python, of_torch = states
    return of_numpy[1].tobytes(), of_numpy[2:], of_python, of_torch is not None and of_torch.tobytes()
