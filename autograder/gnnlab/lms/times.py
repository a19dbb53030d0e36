"""Times as the systems write them."""

import re
from datetime import datetime

_MONTHS = {
    word: number
    for year in (
        "january february march april may june july august september october november december",
        "jan feb mar apr may jun jul aug sep oct nov dec",
        "januar februar märz april mai juni juli august september oktober november dezember",
        "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
        "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    )
    for number, word in enumerate(year.split(), start=1)
} | {"sept": 9}
_WRITTEN = re.compile(
    r"(?:[^\W\d]+ )?(\d\d? [^\W\d]+|[^\W\d]+ \d\d?) (\d{4}) (\d\d?)[:_]?(\d\d) ?(?:([ap]) ?m)?"
)


def read_time(text: str) -> datetime | None:
    """None unless the text has one meaning: 03/04/2024 has two."""
    words = [word for word in re.split(r"[\s,.]+", text.lower()) if word not in ("", "de")]
    try:
        if re.match(r"\d{4}-\d\d-\d\d.\d\d:", text):
            return datetime.fromisoformat(re.sub(r" (?=[Z+-])", "", text.replace("UTC", "Z")))
        if written := _WRITTEN.fullmatch(" ".join(words)):
            date, year, hour, minute, half = written.groups()
            day, month = sorted(date.split())
            hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
            return datetime(int(year), _MONTHS[month], int(day), hours, int(minute))
    except (KeyError, ValueError):
        pass
    return None
