"""A confined worker's life: run cells and answer requests, one frame in and one frame out."""

import random
import socket
import sys
import threading
from pathlib import Path
from typing import Any

import numpy as np

from gnnlab.kit import codec
from gnnlab.kit.calls import Excerpt, respond
from gnnlab.kit.shell import Shell
from gnnlab.worker.frames import IMPORTING, LENGTH_BYTES, frame


class _ImportNotice:
    """An import hook that finds nothing, and tells the judge of a request's first import."""

    def __init__(self, channel: socket.socket) -> None:
        self._channel = channel
        self.is_due = False

    def find_spec(self, *_: object, **__: object) -> None:
        if self.is_due and threading.current_thread() is threading.main_thread():
            self.is_due = False
            self._channel.sendall(frame(IMPORTING))


def serve(channel: socket.socket, shell: Shell, scratch: Path, device: str | None) -> None:
    output = Excerpt()
    sys.stdout = sys.stderr = output
    sys.path.insert(0, str(scratch))
    # Unseeded code should still get the same score twice.
    random.seed(0)
    np.random.seed(0)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(0)

    def send(message: object) -> None:
        channel.sendall(frame(codec.encode(message)))

    notice = _ImportNotice(channel)
    sys.meta_path.insert(0, notice)
    incoming = channel.makefile("rb")
    while length := int.from_bytes(incoming.read(LENGTH_BYTES), "little"):
        request: dict[str, Any] = codec.decode(incoming.read(length), functions=True)
        notice.is_due = True
        match request["action"]:
            case "cell":
                send(shell.run(request["source"], request["label"], request["skip"], send))
            case "output":
                send(output.getvalue())
            case _:
                channel.sendall(frame(respond(shell.namespace, request, device)))
