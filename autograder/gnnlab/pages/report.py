"""The class report: how the class did, and what needs a look."""

import statistics
from collections import Counter
from collections.abc import Sequence

from gnnlab.grading.similarity import Pair
from gnnlab.grading.standings import Standing, Standings
from gnnlab.pages.rendering import render

_BINS = 10
_MISTAKES_SHOWN = 12


def concerns(standing: Standing) -> list[str]:
    untimed = [standing.grade.withheld] * (standing.lateness.days is None)
    return standing.entry.summary.concerns + standing.doubts + untimed


def class_report(standings: Standings, students: Sequence[Standing], pairs: Sequence[Pair]) -> str:
    graded = [standing for standing in students if standing.auto_score is not None]
    summaries = [standing.entry.summary for standing in graded]
    scores = [standing.auto_score or 0 for standing in graded]
    bins = Counter(min(int(_BINS * x / (standings.auto_max or 1)), _BINS - 1) for x in scores)
    return render(
        "report.html",
        standings=standings,
        students=students,
        concerning=[(s, found) for s in students if (found := concerns(s))],
        graded=len(graded),
        mean=statistics.fmean(scores or [0]),
        median=statistics.median(scores or [0]),
        bins=[bins[number] for number in range(_BINS)],
        earned={id: sum(s.scores.get(id, 0) for s in graded) for id in standings.points},
        passed=Counter(id for s in summaries for id in s.scores if s.scores[id] == s.points[id]),
        failed=Counter(name for summary in summaries for name in summary.failed_checks),
        mistakes=Counter(hint for s in summaries for hint in s.hints.items()).most_common(
            _MISTAKES_SHOWN
        ),
        pairs=pairs,
    )
