"""What a test holds in place of the student's objects and classes.

An object could answer `== expected` with True whatever it is. So an operator, or a method such as `equals`,
runs in the student's process only if the test used it on the solution's object too. Otherwise the object
is turned into data, and the work is done here.
"""

import contextlib
import copy
import inspect
import operator
import sys
import types
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from .link import Link

OBJECTS = "objects"  # among what a test is allowed, if the solution gave it an object
_READ_FROM_THERE = """
    __bases__ __defaults__ __dict__ __doc__ __module__ __name__ __qualname__ __sklearn_clone__
    __sklearn_is_fitted__ __sklearn_tags__ __version__ __init__ __annotations__
""".split()  # noqa: SIM905
_BINARY = "add sub mul matmul truediv floordiv mod pow and or xor lshift rshift".split()  # noqa: SIM905
COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
# Classes that can be called on anything without harm, and so cross as themselves.
_HARMLESS = (object, type(None), bool, int, float, complex, str, bytes, list, tuple, dict, set, frozenset)
_UNCONSTRUCTED = (types.FunctionType, types.GeneratorType, types.BuiltinFunctionType, types.ModuleType, range)
_CROSSING: list[type] = [*_HARMLESS, *_UNCONSTRUCTED, *np.sctypeDict.values()]
_REAL = {(kind.__module__, kind.__qualname__): kind for kind in _CROSSING}
_STANDARD_BASES = ("builtins", "abc", "collections", "numbers", "datetime", "json", "typing")


class StudentObject:
    """An object that stays in the student's process."""

    __slots__ = ("_mlcourse",)
    __array_priority__ = -1

    def __init__(self, reference: "ObjectReference") -> None:
        object.__setattr__(self, "_mlcourse", reference)

    def __getattribute__(self, name: str) -> Any:
        own = reference_of(self)
        if name == "__class__":
            return own.kind()
        if name.startswith("__") and name not in _READ_FROM_THERE:
            return object.__getattribute__(self, name)
        found = own.link.apply(getattr, self, name)
        if type(found) is StudentFunction:
            other = reference_of(found)
            return StudentFunction(ObjectReference(own.link, other.index, other.kind, name, self))
        return found

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        if is_held(data := _as_data(self)):
            raise TypeError(f"Expected numbers, and got {_describe(self)}.")
        return np.asarray(data, dtype)

    def __hash__(self) -> int:
        return int(reference_of(self).link.apply(hash, self))

    def __iter__(self) -> Any:
        link = reference_of(self).link
        items = link.apply(iter, self)
        while (item := link.apply(next, items, NotImplemented)) is not NotImplemented:
            yield item

    def __contains__(self, item: Any) -> bool:
        if not _is_like_data(self) and reference_of(self).link.permits("contains"):
            return bool(reference_of(self).link.apply(operator.contains, self, item))
        return item in (iter(self) if is_held(data := _as_data(self)) else data)

    def __deepcopy__(self, memo: dict[Any, Any]) -> Any:
        return self if OBJECTS in memo else reference_of(self).link.apply(copy.deepcopy, self)

    def __enter__(self) -> Any:
        return reference_of(self).link.apply(operator.methodcaller("__enter__"), self)

    def __exit__(self, *error: object) -> None:
        reference_of(self).link.apply(operator.methodcaller("__exit__", None, None, None), self)

    def __reduce_ex__(self, protocol: Any) -> Any:
        raise TypeError("An object of the student's cannot be pickled by a test.")


class StudentFunction(StudentObject):
    """A function, a method, or another object that can be called."""

    __slots__ = ()

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """Calls it in the student's process."""
        own = reference_of(self)
        if own.owner is not None and (args or kwargs):
            is_an_answers = OBJECTS not in own.link.allowed or own.name in _methods_of_data()
            if not own.link.permits(own.name) and is_an_answers:
                if is_held(data := _as_data(own.owner)):
                    raise TypeError(f"Expected plain data, and got {_describe(own.owner)}.")
                return getattr(data, own.name)(*args, **kwargs)
        return own.link.call(self, args, kwargs, own.name if own.owner is None else "")

    @property
    def __code__(self) -> types.SimpleNamespace:
        """Has no file name, which `inspect` would open here."""
        fields = ("co_argcount", "co_consts", "co_flags", "co_name", "co_names", "co_varnames")
        read = operator.attrgetter(*(f"__code__.{name}" for name in fields))
        return types.SimpleNamespace(**dict(zip(fields, reference_of(self).link.apply(read, self))))

    @property
    def __signature__(self) -> inspect.Signature:
        found = reference_of(self).link.apply(inspect.signature, self).parameters.values()
        kinds: Any = type(inspect.Parameter.KEYWORD_ONLY)
        empty = inspect.Parameter.empty
        return inspect.Signature(
            [
                inspect.Parameter(
                    p.name, kinds(int(p.kind)), default=empty if p.default == empty else p.default
                )
                for p in found
            ]
        )


class ObjectReference:
    """Where an object is. `name` is what it was read as: a variable, or an attribute of `owner`."""

    def __init__(
        self, link: "Link", index: int, kind: Callable[[], type], name: str = "", owner: Any = None
    ) -> None:
        self.link, self.index, self.kind, self.name, self.owner = link, index, kind, name, owner


def is_held(value: Any) -> bool:
    """Tells whether a value stands for an object in the student's process."""
    return issubclass(type(value), StudentObject)


def is_class(value: Any) -> bool:
    """Tells whether a value stands for a class in the student's process."""
    return issubclass(type(value), StudentClass)


def reference_of(value: Any) -> ObjectReference:
    """Gives the reference of a held object or class."""
    found: ObjectReference = (type if is_class(value) else object).__getattribute__(value, "_mlcourse")
    return found


def _describe(value: Any) -> str:
    return f"a {value.__class__.__name__} object"


def _is_like_data(value: Any) -> bool:
    """Tells whether it is a library's kind of tuple or dict, such as a shape, which compares as one."""
    return isinstance(value, tuple | dict) and value.__class__.__module__ not in ("__main__", "collections")


def _as_data(value: Any) -> Any:
    return reference_of(value).link.as_data(value) if is_held(value) else value


@cache
def _methods_of_data() -> frozenset[str]:
    return frozenset(dir(np.ndarray) + dir(set) + dir(dict) + dir(str) + dir(list)) | {
        *("equals", "compare", "isin", "between", "sub", "subtract", "div", "divide", "allclose", "equal"),
        *("isclose", "dist", "merge", "corr", *COMPARISONS),
    }


def _operator(name: str, reflected: bool = False) -> Callable[[Any, Any], Any]:
    function = getattr(operator, f"__{name}__")

    def method(self: Any, other: Any) -> Any:
        link, operands = reference_of(self).link, (other, self) if reflected else (self, other)
        if not _is_like_data(self) and link.permits(name):
            return link.apply(function, *operands)
        data = list(map(_as_data, operands))
        if not any(map(is_held, data)):
            return function(*data)
        if name in ("eq", "ne"):
            return same(self, other) == (name == "eq")
        raise TypeError(f"Expected plain data, and got {_describe(self)}.")

    return method


def _forwarded(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *args: reference_of(self).link.apply(function, self, *args)


for _name in (*_BINARY, *COMPARISONS):
    setattr(StudentObject, f"__{_name}__", _operator(_name))
for _name in _BINARY:
    setattr(StudentObject, f"__r{_name}__", _operator(_name, reflected=True))
_function: Any
for _function in (
    *(abs, bool, complex, delattr, dir, float, format, int, len, next, repr, reversed, round, setattr, str),
    *(copy.copy, operator.getitem, operator.setitem, operator.delitem, operator.index),
    *(operator.neg, operator.pos, operator.invert),
):
    setattr(StudentObject, f"__{_function.__name__}__", _forwarded(_function))


class StudentClass(type):
    """The type of a mirror: a class here that has the name and the bases of one in the student's process.

    `isinstance` and `except` go by it. Calling it, or reading an attribute, happens over there.
    """

    def __call__(cls, /, *args: Any, **kwargs: Any) -> Any:
        """Makes an instance in the student's process."""
        return reference_of(cls).link.call(cls, args, kwargs)

    def __getattribute__(cls, name: str) -> Any:
        if name.startswith("_") or "_mlcourse" not in type.__getattribute__(cls, "__dict__"):
            return type.__getattribute__(cls, name)
        return reference_of(cls).link.apply(getattr, cls, name)

    def __eq__(cls, other: object) -> bool:
        return isinstance(other, type) and not is_held(other) and _full_name(cls) == _full_name(other)

    def __ne__(cls, other: object) -> bool:
        return not cls == other

    def __hash__(cls) -> int:
        return hash(_loaded(*_full_name(cls)) or _full_name(cls))

    def __instancecheck__(cls, instance: Any) -> bool:
        return issubclass(instance.__class__, cls)

    def __subclasscheck__(cls, subclass: type) -> bool:
        names = type.__getattribute__(subclass, "__dict__").get("_lineage") or map(
            _full_name, subclass.__mro__
        )
        return _full_name(cls) in names


def _full_name(kind: type) -> tuple[str, str]:
    return kind.__module__, kind.__qualname__


def _loaded(module: str, name: str) -> type | None:
    """Finds a class among the modules that are loaded. The student chose the name, so it imports none."""
    found = vars(sys.modules[module]).get(name) if module != "__main__" and module in sys.modules else None
    return found if isinstance(found, type) else None


def mirror(link: "Link", index: int, lineage: list[tuple[str, str]]) -> type:
    """Makes the class that stands for one whose method resolution order has those names."""
    if lineage[0] in _REAL:
        return _REAL[lineage[0]]
    bases: list[type] = []
    for module, name in lineage:
        known = module.partition(".")[0] in (*link.modules, *_STANDARD_BASES) and _loaded(module, name)
        if known and not any(known in base.__mro__ for base in bases):
            bases.append(known)
    module, name = lineage[0]
    members = {"__module__": module, "__qualname__": name, "_lineage": lineage}
    for count in range(len(bases), -1, -1):
        with contextlib.suppress(Exception):  # some classes cannot be subclassed, or not together
            kinds = dict.fromkeys(type(base) for base in bases[:count] if type(base) is not type)
            made: type = type("StudentClass", (StudentClass, *kinds), {})(
                name.rpartition(".")[2], tuple(bases[:count]), dict(members)
            )
            type.__setattr__(made, "_mlcourse", ObjectReference(link, index, lambda: type))
            return made
    raise ValueError("bad class")


def same(left: Any, right: Any) -> bool:
    """Does the work of `is` in a test."""
    if is_held(left) and is_held(right):
        return reference_of(left).index == reference_of(right).index
    if is_class(left) or is_class(right):
        return bool(left == right) if isinstance(left, type) and isinstance(right, type) else False
    return left is right
