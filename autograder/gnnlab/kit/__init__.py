"""What students receive, and what checks are written with. Imports nothing from the staff side."""

from gnnlab.kit.checks import Question, check
from gnnlab.kit.compare import as_array, assert_close
from gnnlab.kit.failures import Failure, Stopped
from gnnlab.kit.grader import Grader
from gnnlab.kit.student import Student

__all__ = [
    "Failure",
    "Grader",
    "Question",
    "Stopped",
    "Student",
    "as_array",
    "assert_close",
    "check",
]
