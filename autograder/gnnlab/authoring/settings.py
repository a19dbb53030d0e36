"""What course.toml may hold."""

from datetime import date, datetime
from typing import Annotated, Any

from msgspec import Meta, Struct

Percent = Annotated[float, Meta(ge=0, le=100)]
Amount = Annotated[float, Meta(ge=0, le=1e6)]


class LatePolicy(Struct, forbid_unknown_fields=True):
    percent_per_day: Percent = 0
    most_percent: Percent = 100
    grace_minutes: Amount = 0


class AssignmentSettings(Struct, forbid_unknown_fields=True):
    """`due` and `extensions` hold dates or times, which msgspec cannot put in one type."""

    torch: bool = False
    limits: dict[str, int | float] = {}
    points: dict[str, Amount] = {}
    due: Any = None
    late: LatePolicy | None = None
    extensions: dict[str, Any] = {}
    submitted: dict[str, datetime] = {}

    def __post_init__(self) -> None:
        for what, value in [("due", self.due), *self.extensions.items()]:
            if not isinstance(value, date | None):
                raise ValueError(
                    f"write {what} without quotes, as 2030-01-31 or 2030-01-31T17:00:00"
                )
        if self.due is None and (self.extensions or self.submitted or self.late):
            raise ValueError("`due` is missing")


class Settings(Struct, forbid_unknown_fields=True):
    title: str
    seed: str
    kit_url: str = ""
    timezone: str = ""
    late: LatePolicy | None = None
    limits: dict[str, int | float] = {}
    assignments: dict[str, AssignmentSettings] = {}
