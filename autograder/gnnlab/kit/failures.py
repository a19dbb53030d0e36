"""The ways an answer can fail a check."""

import enum
from typing import Any

import numpy as np


class Kind(enum.StrEnum):
    NOT_STARTED = enum.auto()
    MISSING = enum.auto()
    ERROR = enum.auto()
    TYPE = enum.auto()
    SHAPE = enum.auto()
    NOT_FINITE = enum.auto()
    VALUES = enum.auto()
    PROPERTY = enum.auto()
    CHANGED_INPUT = enum.auto()
    LIBRARY = enum.auto()
    DEVICE = enum.auto()
    HOST = enum.auto()
    OPERATIONS = enum.auto()
    TENSOR_MEMORY = enum.auto()
    TIMEOUT = enum.auto()
    CRASH = enum.auto()
    MEMORY = enum.auto()
    DISK = enum.auto()
    PROCESSES = enum.auto()


# All that a student is told of how a hidden check failed.
SUMMARIES = {
    Kind.NOT_STARTED: "The answer is not started.",
    Kind.MISSING: "The answer is not defined.",
    Kind.ERROR: "Your code raised an exception.",
    Kind.TYPE: "The result is None or of the wrong type.",
    Kind.SHAPE: "The result is empty or has the wrong shape.",
    Kind.NOT_FINITE: "The result holds NaN or infinity.",
    Kind.VALUES: "The result has wrong values.",
    Kind.PROPERTY: "The result lacks a property that the task asks for.",
    Kind.CHANGED_INPUT: "Your code changed one of its inputs.",
    Kind.LIBRARY: "Your code calls a library routine that this task asks you to write.",
    Kind.DEVICE: "Your code does not keep to its inputs' device.",
    Kind.HOST: "Your code went past the budget for copying to the host.",
    Kind.OPERATIONS: "Your code went past the budget of tensor operations.",
    Kind.TENSOR_MEMORY: "Your code went past the memory budget.",
    Kind.TIMEOUT: "Your code timed out.",
    Kind.CRASH: "Your code crashed Python or made it exit.",
    Kind.MEMORY: "Your code went past the memory limit.",
    Kind.DISK: "Your code went past the disk limit.",
    Kind.PROCESSES: "Your code went past the limit on processes and threads.",
}
LIMITS = frozenset({Kind.MEMORY, Kind.DISK, Kind.PROCESSES})
TENSOR_RULES = frozenset({Kind.DEVICE, Kind.HOST, Kind.OPERATIONS, Kind.TENSOR_MEMORY})


class Failure(AssertionError):
    """The answer is wrong. Comparisons add both values, and a mask of the wrong entries."""

    def __init__(self, kind: Kind, message: str, *, trace: str = "") -> None:
        super().__init__(message)
        self.kind = kind
        self.trace = trace
        self.compared: tuple[object, object] | None = None
        self.wrong: np.ndarray[Any, Any] | None = None


class Stopped(Failure):
    """The answer hung, crashed or broke a limit. The rest of its question is not run."""
