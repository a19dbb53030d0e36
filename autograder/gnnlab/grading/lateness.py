"""Deadlines, extensions and late penalties."""

import math
import zoneinfo
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from gnnlab.authoring.course import SETTINGS, Course
from gnnlab.authoring.settings import LatePolicy
from gnnlab.errors import GnnlabError
from gnnlab.grading.gradebook import Entry


@dataclass(frozen=True)
class Lateness:
    """`days` is None when the LMS says only that the work is late."""

    days: int | None = 0
    percent: float = 0


class Deadline:
    def __init__(self, course: Course, assignment: str, entries: Sequence[Entry]) -> None:
        self._where = f"{course.root / SETTINGS}: "
        self._zone = course.settings.timezone
        self._settings = settings = course.settings_of(assignment)
        self._policy = settings.late or course.settings.late or LatePolicy()
        self._entries = entries
        self.strangers: list[str] = []
        self._extensions = self._by_student(settings.extensions)
        self._submitted = self._by_student(settings.submitted)

    def lateness(self, entry: Entry) -> Lateness:
        if self._settings.due is None:
            return Lateness()
        handed_in = self._submitted.get(entry.student, entry.receipt.time)
        if handed_in is None:
            return Lateness(None if entry.receipt.late and self._policy.percent_per_day else 0)
        due = self._extensions.get(entry.student, self._settings.due)
        delay = self._instant(handed_in) - self._instant(due)
        if delay <= timedelta(minutes=self._policy.grace_minutes):
            return Lateness()
        days = math.ceil(delay / timedelta(days=1))
        return Lateness(days, min(days * self._policy.percent_per_day, self._policy.most_percent))

    def is_untimed(self, entry: Entry) -> bool:
        known = entry.student in self._submitted or entry.receipt.time or entry.receipt.late
        return bool(self._settings.due and self._policy.percent_per_day and not known)

    def _instant(self, moment: date) -> datetime:
        if not isinstance(moment, datetime):
            moment = datetime.combine(moment, time.max)
        if moment.tzinfo is None:
            try:
                moment = moment.replace(tzinfo=zoneinfo.ZoneInfo(self._zone))
            except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
                raise GnnlabError(
                    f"{self._where}{moment:%Y-%m-%d %H:%M} has no time zone. "
                    'Set `timezone` to one such as "Europe/Paris"'
                ) from None
        # Within one zone Python subtracts clock times, which miscounts when the clocks change.
        return moment.astimezone(UTC)

    def _by_student(self, dates: Mapping[str, date]) -> dict[str, date]:
        """Staff may name a student by any id, or by name."""
        found: dict[str, date] = {}
        for named, moment in dates.items():
            students = [entry.student for entry in self._entries if entry.student == named] or [
                entry.student for entry in self._entries if named.casefold() in _names(entry)
            ]
            if len(students) > 1:
                raise GnnlabError(f"{self._where}{named} could be {' or '.join(students)}")
            if students and students[0] in found:
                raise GnnlabError(f"{self._where}{students[0]} is listed twice, once as {named}")
            if students:
                found[students[0]] = moment
            else:
                self.strangers.append(named)
        return found


def _names(entry: Entry) -> set[str]:
    return {name.casefold() for name in (entry.student, entry.name, *entry.receipt.ids.values())}
