"""What a module holds in place of a function or object that lives in another process.

On the wire a handle is a list that starts with its owner:

| Handle                                   | Stands for                                                 |
|------------------------------------------|------------------------------------------------------------|
| `check`, index, label, methods, values, classes | A `Remote`, or a function whose one method is `__call__` |
| `module`, index, classes, methods        | An object of the student's module, or of the live reference |
| `helper`, index, classes, methods        | A function that a stand-in returned                        |
| `name`, target                           | A function, class or method of the module that receives it |
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

CHECK, MODULE, HELPER, NAME = "check", "module", "helper", "name"

Ask = Callable[[str, tuple[Any, ...], dict[str, Any]], Any]  # sends a label and arguments, and waits


class Remote:
    """Wraps an object that stays with the check, so that the student's function can use it.

    Args:
        target: The object.
        *names: All that the function may use of it. Values are copied, and methods are called back.

    Example:
        >>> def test_rollout__ends(student):
        ...     env = Corridor(length=3)
        ...     equal(student.rollout(Remote(env, "n_states", "reset", "step")), 3)
    """

    def __init__(self, target: object, *names: str) -> None:
        members = {name: getattr(target, name) for name in names}
        self.target = target
        self.methods = {name: member for name, member in members.items() if callable(member)}
        self.values = {name: member for name, member in members.items() if not callable(member)}
        self.label = getattr(target, "__name__", type(target).__name__)
        bases = [base for base in type(target).__mro__ if base.__module__ != "builtins"]
        self.classes = [f"{base.__module__} {base.__name__}" for base in bases]

    def __repr__(self) -> str:
        return f"<{self.label}>"


class Handle:
    """Has the values of what it stands for, and sends each call of a method to its owner."""

    def __init__(self, spec: list[Any], ask: Ask) -> None:
        self._spec, self._ask = spec, ask
        if spec[0] == CHECK:
            _, _, self.__name__, methods, values, _ = spec
            members = values | {name: partial(self._call, name) for name in methods}
            vars(self).update({name: item for name, item in members.items() if not name.startswith("__")})

    def _call(self, method: str, /, *args: Any, **kwargs: Any) -> Any:
        owner, index = self._spec[:2]
        return self._ask(f"remote {index} {method}" if owner == CHECK else f"peer #{index}", args, kwargs)

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """The nearest class of the real object that this process has too, which `isinstance` goes by."""
        for module, name in map(str.split, self._spec[5] if self._spec[0] == CHECK else []):
            if isinstance(found := getattr(sys.modules.get(module), name, None), type):
                return found
        return type(self)

    def __copy__(self) -> "Handle":
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> "Handle":
        return self

    def __repr__(self) -> str:
        return f"<{getattr(self, '__name__', 'object')}>"


class CallableHandle(Handle):
    """Stands for a function."""

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """Calls the function where it lives."""
        return self._call("__call__", *args, **kwargs)


def make_handle(spec: list[Any], ask: Ask) -> Handle:
    """Makes the handle that `spec` describes."""
    return (CallableHandle if "__call__" in spec[3] else Handle)(spec, ask)
