"""A report as one web page, with no script in it and nothing to fetch."""

from collections.abc import Sequence
from itertools import count

from jinja2 import Environment, PackageLoader, StrictUndefined

from redraft.differences import for_html
from redraft.evaluation.analysis import Outcome, Point, commonest, confusions, threshold_curve
from redraft.evaluation.report import Report
from redraft.evaluation.running import timed_revisions

_CONFUSIONS = 12
_ROWS = 10
_THRESHOLDS = [step / 20 for step in range(21)]
_TICKS = 5


def render(report: Report) -> str:
    targets = [pair.target for pair in report.pairs]
    outcomes = list(map(Outcome, count(1), report.unchanged.outputs, report.editor.outputs, targets))
    ranked = sorted((row for row in outcomes if row.draft != row.output), key=lambda row: row.gain)
    eager = report.model.with_values(report.model.values, min_confidence=0.0)
    unfiltered, _ = timed_revisions(eager, report.pairs, "Trying all thresholds")
    curve = threshold_curve(unfiltered, targets, _THRESHOLDS)
    chosen = Point(report.min_confidence, report.editor.words_fixed, report.editor.words_broken)
    environment = Environment(
        loader=PackageLoader("redraft.evaluation", "."), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template("page.html").render(
        report=report,
        confusions={name: commonest(counts, _CONFUSIONS) for name, counts in confusions(outcomes).items()},
        best=[row for row in ranked[::-1][:_ROWS] if row.gain > 0],
        worst=[row for row in ranked[:_ROWS] if row.gain < 0],
        curve=curve,
        chosen=chosen,
        across=_ticks([point.broken for point in (*curve, chosen)]),
        up=_ticks([point.fixed for point in (*curve, chosen)]),
        difference=for_html,
    )


def _ticks(values: Sequence[int]) -> range:
    """Round numbers from zero to just past the largest value."""
    largest = max(*values, 1)
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in steps if step * _TICKS >= largest)
    return range(0, largest + step, step)
