"""A confined worker's life: run cells and answer requests, one frame in and one frame out."""

import random
import socket
import sys
from pathlib import Path
from typing import Any

import numpy as np

from gnnlab.kit import codec
from gnnlab.kit.calls import Excerpt, respond
from gnnlab.kit.shell import Shell

LENGTH_BYTES = 4


def frame(message: bytes) -> bytes:
    return len(message).to_bytes(LENGTH_BYTES, "little") + message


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

    incoming = channel.makefile("rb")
    while length := int.from_bytes(incoming.read(LENGTH_BYTES), "little"):
        request: dict[str, Any] = codec.decode(incoming.read(length), functions=True)
        match request["action"]:
            case "cell":
                send(shell.run(request["source"], request["label"], request["skip"], send))
            case "output":
                send(output.getvalue())
            case _:
                channel.sendall(frame(respond(shell.namespace, request, device)))
