"""Changes a library when it is imported, so that code which never imports it pays nothing."""

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any


class _AfterImport:
    def __init__(self) -> None:
        self.changes: dict[str, list[Callable[[ModuleType], None]]] = {}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self.changes:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_then_change(module: ModuleType) -> None:
                execute(module)
                for change in self.changes[name]:
                    change(module)

            spec.loader.exec_module = execute_then_change  # type: ignore[method-assign]
        return spec


_finder = _AfterImport()


def when_imported(name: str, change: Callable[[ModuleType], None]) -> None:
    """Calls `change` with the module: now if it is already imported, and otherwise once it is."""
    if name in sys.modules:
        change(sys.modules[name])
        return
    _finder.changes.setdefault(name, []).append(change)
    if _finder not in sys.meta_path:
        sys.meta_path.insert(0, _finder)


def do_nothing(*args: Any, **kwargs: Any) -> None:
    """Takes the place of a function that has no use during a check."""
