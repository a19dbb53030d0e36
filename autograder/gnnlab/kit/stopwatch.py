"""Stopping an endless loop in the student's own Python, on any platform."""

import contextlib
import ctypes
import sys
import threading
import time
from collections.abc import Iterator

_TICK_SECONDS = 0.05


class OutOfTime(BaseException):
    """Not an Exception, so that `except Exception` lets it through."""


@contextlib.contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise OutOfTime in the block once it has used this much CPU. A debugger's pause is free."""
    thread = ctypes.c_ulong(threading.get_ident())
    deadline, modules = time.process_time() + seconds, len(sys.modules)
    done = threading.Event()
    raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc

    def watch() -> None:
        nonlocal deadline, modules
        pause = seconds
        # Again and again, in case the loop swallows it.
        while not done.wait(pause):
            pause = _TICK_SECONDS
            if len(sys.modules) > modules:  # importing a library is no endless loop
                deadline, modules = time.process_time() + seconds, len(sys.modules)
            if time.process_time() > deadline:
                raise_in(thread, ctypes.py_object(OutOfTime))

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        while watcher.is_alive():
            with contextlib.suppress(OutOfTime):  # one may still be on its way
                done.set()
                watcher.join()
