"""Pools of processes, which the sandbox cannot start, as loops that give the same answers."""

import copy
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from types import ModuleType
from typing import Any, Self

from .hooks import do_nothing, when_imported

_CORES = 4  # the same everywhere, so that the number of threads does not depend on the machine
_STACK_BYTES = 4 << 20
_AS_THREADS = ("Condition", "Event", "Lock", "Manager", "Pipe", "Process", "Queue", "RLock", "Semaphore")


class FinishedTask:
    """The result of an `_async` method, which is ready at once."""

    def __init__(self, work: Callable[[], Any], callback: Any, error_callback: Any) -> None:
        self._error: Exception | None = None
        try:
            self._value = work()
        except Exception as error:
            self._error = error
            (error_callback or do_nothing)(error)
        else:
            (callback or do_nothing)(self._value)

    def get(self, timeout: float | None = None) -> Any:
        """Gives the value, or raises what the task raised."""
        if self._error:
            raise self._error
        return self._value

    def ready(self) -> bool:
        """Says yes."""
        return True

    def successful(self) -> bool:
        """Tells whether the task returned."""
        return self._error is None

    wait = do_nothing


class LoopThreadPool:
    """`multiprocessing.pool.ThreadPool`, whose own queues need shared memory."""

    def __init__(
        self, processes: Any = None, initializer: Any = None, initargs: Any = (), *args: Any, **kwargs: Any
    ) -> None:
        self._processes = processes or _CORES
        if initializer:
            initializer(*initargs)

    def apply(self, func: Callable[..., Any], args: Iterable[Any] = (), kwds: Any = None) -> Any:
        """Runs one task."""
        return func(*args, **(kwds or {}))

    def starmap(self, func: Callable[..., Any], iterable: Iterable[Any], chunksize: Any = None) -> list[Any]:
        """Runs a task for each tuple of arguments."""
        return [self.apply(func, args) for args in iterable]

    def map(self, func: Callable[..., Any], iterable: Iterable[Any], chunksize: Any = None) -> list[Any]:
        """Runs a task for each item."""
        return self.starmap(func, zip(iterable))

    def imap(self, func: Callable[..., Any], iterable: Iterable[Any], chunksize: Any = 1) -> Iterator[Any]:
        """Does as `map`, but gives an iterator."""
        return iter(self.map(func, iterable))

    def apply_async(
        self, func: Any, args: Any = (), kwds: Any = None, callback: Any = None, error_callback: Any = None
    ) -> FinishedTask:
        """Does as `apply`, and keeps the outcome."""
        return FinishedTask(partial(self.apply, func, args, kwds), callback, error_callback)

    def starmap_async(
        self,
        func: Any,
        iterable: Any,
        chunksize: Any = None,
        callback: Any = None,
        error_callback: Any = None,
    ) -> FinishedTask:
        """Does as `starmap`, and keeps the outcome."""
        return FinishedTask(partial(self.starmap, func, iterable), callback, error_callback)

    def map_async(self, func: Any, iterable: Any, *args: Any, **kwargs: Any) -> FinishedTask:
        """Does as `map`, and keeps the outcome."""
        return self.starmap_async(func, zip(iterable), *args, **kwargs)

    def __enter__(self) -> Self:
        return self

    imap_unordered = imap
    close = join = terminate = __exit__ = do_nothing


class LoopPool(LoopThreadPool):
    """`multiprocessing.Pool`. Each task gets a copy of its arguments, as it would in another process."""

    def apply(self, func: Callable[..., Any], args: Iterable[Any] = (), kwds: Any = None) -> Any:
        """Runs one task on copies."""
        return func(*copy.deepcopy(tuple(args)), **copy.deepcopy(kwds or {}))


def _replace_pools(pool: ModuleType) -> None:
    vars(pool).update(Pool=LoopPool, ThreadPool=LoopThreadPool)


def _replace_processes(multiprocessing: ModuleType) -> None:
    from multiprocessing import dummy

    class Manager:
        def __getattr__(self, name: str) -> Any:
            return getattr(dummy, name)

        def __enter__(self) -> Self:
            return self

        __exit__ = do_nothing

    class Process(threading.Thread):
        exitcode = 0
        close = terminate = do_nothing

    vars(multiprocessing).update({name: getattr(dummy, name) for name in _AS_THREADS})
    vars(multiprocessing).update(Manager=Manager, Process=Process, set_start_method=do_nothing)
    vars(multiprocessing).update(get_context=lambda method=None: multiprocessing, Pool=LoopPool)


def _replace_executor(futures: Any) -> None:
    class ProcessPoolExecutor(futures.Executor):  # type: ignore[misc]
        def __init__(
            self, max_workers: Any = None, mp_context: Any = None, *args: Any, **kwargs: Any
        ) -> None:
            self._pool = LoopPool(max_workers, *args, **kwargs)

        def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
            future = futures.Future()
            self._pool.apply_async(function, args, kwargs, future.set_result, future.set_exception)
            return future

    futures.ProcessPoolExecutor = ProcessPoolExecutor


def _load_batches_here(loaders: Any) -> None:
    start = loaders.DataLoader.__init__
    ignored = ("num_workers", "persistent_workers", "prefetch_factor", "timeout", "multiprocessing_context")

    def start_without_workers(self: Any, *args: Any, **options: Any) -> None:
        start(self, *args, **{name: value for name, value in options.items() if name not in ignored})

    loaders.DataLoader.__init__ = start_without_workers


def keep_to_one_process() -> None:
    """Makes `multiprocessing`, `concurrent.futures`, joblib and PyTorch's loaders use one process."""
    vars(os)["cpu_count"] = lambda: _CORES
    if sys.platform == "linux":  # where stacks count towards the limit on memory
        threading.stack_size(_STACK_BYTES)
    when_imported("multiprocessing", _replace_processes)
    when_imported("multiprocessing.pool", _replace_pools)
    when_imported("concurrent.futures", _replace_executor)
    when_imported("joblib", lambda joblib: joblib.parallel_config(backend="sequential"))
    when_imported("torch.utils.data.dataloader", _load_batches_here)
