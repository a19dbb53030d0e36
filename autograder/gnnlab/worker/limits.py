"""What one submission may use. A course can change these under `[limits]` in course.toml."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    call_seconds: float = 1
    cell_seconds: float = 5
    notebook_seconds: float = 60
    memory_mb: int = 512
    disk_mb: int = 32
    files: int = 1000
    threads: int = 32

    def __post_init__(self) -> None:
        if not all(value > 0 for value in vars(self).values()):
            raise ValueError("every limit must be above 0")
