"""Users' functions: finding them, and running them where they cannot stall the server."""

import asyncio
import importlib
import inspect
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from siderail.engine.guard import Loading
from siderail.errors import CannotCheck

MAX_THREADS = 32
"""Calls of one plain function that may be under way at once. A thread that is stuck cannot be ended."""


def resolve(reference: str, loading: Loading) -> Callable[..., Any]:
    module_name, _, name = reference.partition(":")
    try:
        if module_name not in loading.modules:
            loading.modules[module_name] = _import(module_name, loading.folder)
    except (Exception, SystemExit) as error:
        raise ValueError(f"cannot import `{module_name}`: {type(error).__name__}: {error}") from None
    function = getattr(loading.modules[module_name], name, None)
    if not callable(function):
        raise ValueError(f"`{module_name}` has no function `{name}`")
    try:
        inspect.signature(function).bind(None, None)
    except TypeError:
        raise ValueError(f"`{name}` must take two arguments, (payload, check)") from None
    return function  # type: ignore[no-any-return]


def _import(name: str, folder: Path) -> ModuleType:
    """A module in the policy folder is read afresh on each load, and so are its neighbours there."""
    sys.dont_write_bytecode = True  # a cached file would hide an edit made within the same second
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    for neighbour in folder.glob("*.py"):
        if getattr(sys.modules.get(neighbour.stem), "__file__", None) == str(neighbour):
            del sys.modules[neighbour.stem]
    importlib.invalidate_caches()
    file = folder / f"{name}.py"
    if not file.is_file():
        return importlib.import_module(name)
    # Under a name of its own, so that a `code.py` or `secrets.py` neither hides nor loses to Python's.
    module = sys.modules[f"siderail_policy_{name}"] = ModuleType(f"siderail_policy_{name}")
    module.__file__ = str(file)
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return module


@cache
def _loop_of(reference: str) -> asyncio.AbstractEventLoop:
    """An `async` function that blocks then stalls only itself, and can still keep connections open."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=reference, daemon=True).start()
    return loop


class Runner:
    def __init__(self, reference: str, function: Callable[..., Any]) -> None:
        self._reference = reference
        self._function = function
        self._threads = asyncio.Semaphore(MAX_THREADS)

    async def __call__(self, *args: Any) -> Any:
        if inspect.iscoroutinefunction(self._function):
            return await self._on_its_loop(lambda: self._function(*args))
        answer = await self._in_a_thread(args)
        return await self._on_its_loop(lambda: answer) if inspect.isawaitable(answer) else answer

    async def _on_its_loop(self, start: Callable[[], Any]) -> Any:
        async def contained() -> tuple[Any, BaseException | None]:
            try:
                return await start(), None
            except BaseException as error:  # a SystemExit would end the loop
                return None, error

        return _unwrap(
            await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(contained(), _loop_of(self._reference)))
        )

    async def _in_a_thread(self, args: tuple[Any, ...]) -> Any:
        loop, done = asyncio.get_running_loop(), Future[tuple[Any, BaseException | None]]()
        done.set_running_or_notify_cancel()

        def call() -> None:
            try:
                done.set_result((self._function(*args), None))
            except BaseException as error:
                done.set_result((None, error))
            if not loop.is_closed():
                loop.call_soon_threadsafe(self._threads.release)

        await self._threads.acquire()
        threading.Thread(target=call, name=self._reference, daemon=True).start()
        return _unwrap(await asyncio.wrap_future(done))


def _unwrap(ending: tuple[Any, BaseException | None]) -> Any:
    answer, error = ending
    if error is not None:
        raise CannotCheck("exception", f"the function raised {type(error).__name__}")
    return answer
