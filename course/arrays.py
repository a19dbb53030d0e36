"""Short names for the array types in the tasks' signatures."""

from typing import Any

from numpy.typing import NDArray

# Any NumPy array of numbers. A task's docstring gives its shape, and says if it may hold integers.
Array = NDArray[Any]
