"""One confined process, as the judge sees it."""

import contextlib
import shutil
import signal
import socket
import time
from collections.abc import Mapping
from typing import Self

from gnnlab.errors import SandboxError
from gnnlab.kit import codec
from gnnlab.kit.failures import Kind, Stopped
from gnnlab.sandbox.server import START_SECONDS, Sandbox, remove_tree
from gnnlab.sandbox.watchdog import TICK_SECONDS, Watchdog
from gnnlab.worker.frames import IMPORTING, LENGTH_BYTES, frame


class Worker:
    def __init__(self, sandbox: Sandbox, files: Mapping[str, bytes]) -> None:
        self._sandbox = sandbox
        self._received = bytearray()
        self._status: int | None = None
        self.scratch = sandbox.new_folder()
        for name, content in {**files, **sandbox.handout}.items():
            (self.scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (self.scratch / name).write_bytes(content)
        self._channel, self._leash = sandbox.fork(self.scratch)
        try:
            self.watchdog = Watchdog(self._greeting(), self.scratch, sandbox.limits)
        except BaseException:
            self.close()
            raise
        self._channel.settimeout(TICK_SECONDS)

    def send(self, request: bytes, seconds: float) -> None:
        """Start the clock, which runs until the next request."""
        self.watchdog.start(seconds)
        unsent = memoryview(frame(request))
        while unsent:
            with contextlib.suppress(TimeoutError, ConnectionError):
                unsent = unsent[self._channel.send(unsent) :]
            self._watch()

    def receive(self) -> bytes:
        """The next frame. Raises Stopped if the worker hangs, dies or breaks a limit."""
        while True:
            length = int.from_bytes(self._take(LENGTH_BYTES), "little")
            if length > codec.MAX_BYTES:
                raise Stopped(
                    Kind.CRASH, "Your code sent the grader something that is not a result."
                )
            if (message := self._take(length)) != IMPORTING:
                return message
            # Importing a library is no endless loop.
            self.watchdog.allow(self._sandbox.limits.cell_seconds)

    def close(self) -> None:
        self._kill()
        self._channel.close()
        try:
            shutil.rmtree(self.scratch)
        except (OSError, RecursionError):
            remove_tree(self.scratch)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _greeting(self) -> int:
        """Sent before any student code runs, so it can be believed."""
        self._channel.settimeout(START_SECONDS)
        try:
            with self._channel.makefile("rb") as incoming:
                length = int.from_bytes(incoming.read(LENGTH_BYTES), "little")
                greeting = codec.decode(incoming.read(length))
        except TimeoutError:
            raise SandboxError(f"no worker started within {START_SECONDS} seconds") from None
        except (OSError, codec.CodecError):
            raise self._sandbox.failure() from None
        if not isinstance(greeting, int):
            raise SandboxError(f"a worker could not confine itself: {greeting}")
        return greeting

    def _take(self, count: int) -> bytes:
        while len(self._received) < count:
            with contextlib.suppress(TimeoutError):
                try:
                    chunk = self._channel.recv(1 << 16)
                except ConnectionError:
                    chunk = b""
                self._received += chunk
                if not chunk:
                    time.sleep(0.005)  # it is dying, or has closed its end and will time out
            self._watch()
        taken = bytes(self._received[:count])
        del self._received[:count]
        return taken

    def _watch(self) -> None:
        if self.watchdog.look():
            return
        status = self._kill()
        if status is None:
            raise self._sandbox.failure()
        if status == -signal.SIGKILL:
            # Student code can send no signal, so this was the machine running out of memory.
            raise SandboxError("the worker was killed from outside")
        how = f"crashed Python ({signal.strsignal(-status)})" if status < 0 else "made Python exit"
        raise Stopped(Kind.CRASH, f"Your code {how}.")

    def _kill(self) -> int | None:
        """The exit status, or None if the server is gone."""
        with self._leash, contextlib.suppress(OSError, ValueError):
            self._leash.shutdown(socket.SHUT_WR)
            self._status = int(self._leash.recv(16))
        return self._status
