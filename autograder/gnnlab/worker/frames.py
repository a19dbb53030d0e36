"""How messages are cut from the stream between a judge and a worker."""

LENGTH_BYTES = 4
IMPORTING = b"importing"  # may come before a reply


def frame(message: bytes) -> bytes:
    return len(message).to_bytes(LENGTH_BYTES, "little") + message
