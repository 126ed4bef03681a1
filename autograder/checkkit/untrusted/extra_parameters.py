"""Lets a student call a stand-in by the signature that they gave their own function."""

import inspect
from collections.abc import Callable
from typing import Any

_OPEN_ENDED = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


def fitted(stand_in: Callable[..., Any], own: Any, stub: list[str] | None) -> Callable[..., Any]:
    """Wraps `stand_in` to take the arguments of `own`, and to pass on only those that `stub` names.

    A parameter that the student renamed is matched by its position.
    """
    if stub is None or not callable(own) or not inspect.isfunction(inspect.unwrap(own)):
        return stand_in
    signature = inspect.signature(own)
    star = stub.index("*")
    names = [name for name, parameter in signature.parameters.items() if parameter.kind not in _OPEN_ENDED]
    renamed = dict(zip(stub[:star], names, strict=False))
    sources = [name if name in names else renamed.get(name, "") for name in stub[:star]]
    if "" in sources or len(set(sources)) < len(sources):
        return stand_in

    def call(*args: Any, **kwargs: Any) -> Any:
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        given = bound.arguments
        keywords = {name: given[name] for name in stub[star + 1 :] if name in given}
        return stand_in(*[given[name] for name in sources], **keywords)

    return call
