"""How a forecast model does on the periods that have come since it was made."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from annstudio.errors import StudioError
from annstudio.facts import fact
from annstudio.model.checking import Check, NoTruth, outcome_of, range_remark
from annstudio.model.forecast import Forecaster, evaluation_of
from annstudio.progress import Progress, portion

if TYPE_CHECKING:
    from annstudio.model.model import Model

_MOST_FORECASTS, _ENOUGH_STRETCHES = 20_000, 5


class _ForecastCheck(Check):
    def against(self, other: Check, names: tuple[str, str] = ("", "")) -> str:
        raise StudioError("Two forecasts may have learned from different periods, so check each on its own.")


def checked_forecasts(model: "Model", history: Any, mapping: Mapping[str, str] | None, progress: Progress) -> Check:
    """It forecasts from the last period that it learned from, and from each later one, as its backtests did."""
    forecaster = Forecaster.of(model)
    encoder, task = forecaster.encoder, forecaster.task
    if encoder.last is None or not encoder.layout.time:
        why = "was saved without the end of its history" if encoder.layout.time else "goes by the order of the rows"
        raise StudioError(f"This model {why}, so it cannot tell which periods are new. Train it again to score it.")
    panel = encoder.panel(history, mapping, portion(progress, 0, 0.5))
    found = np.flatnonzero(np.isfinite(panel.values))
    series = panel.series_at(found)
    places = panel.places[series] + found - panel.starts[series]
    followed = (np.diff(found, append=np.inf) <= task.ahead) & (found < panel.ends[series])
    origins = found[followed & (places >= encoder.last) & (panel.places[series] <= encoder.last)]
    if not len(origins):
        until = str(pd.Index(panel.calendar.times(np.array([encoder.last])))[0]).removesuffix(" 00:00:00")
        raise NoTruth(
            f"The model learned from the history up to {until}. "
            "To check it, give that history together with the periods that have come since."
        )
    origins = origins[np.unique(np.linspace(0, len(origins) - 1, _MOST_FORECASTS).round().astype(int))]
    judged = evaluation_of(forecaster, panel, origins, task.season)
    findings = task.assess(judged, fact("tested.backtests"), model.findings.cautions)

    # Few new periods give mostly short forecasts, so the promise is that for the same steps ahead.
    known, errors, then = np.isfinite(judged.truth), np.array(task.errors["network"]), model.findings.comparison
    nearer = np.average(errors, weights=known.sum(0)) / (errors.mean() or 1)
    if not known[:, -1].any():
        then = replace(then, **{part: float(getattr(then, part) * nearer) for part in ("score", "low", "high")})
    now, groups = findings.comparison, np.broadcast_to(judged.groups[:, None], known.shape)[known]
    outcome = outcome_of(then, now, False) if len(np.unique(groups)) >= _ENOUGH_STRETCHES else "unsure"
    within = (np.abs(judged.truth - judged.estimates) <= judged.spreads * task.widths)[known]
    told = fact(f"check.{outcome}", now=now.headline, then=then.stated(then.score))
    remarks, held = (told, range_remark(task.targets[0], within, groups)), {task.targets[0]: float(within.mean())}
    return _ForecastCheck(findings, then, now, outcome, remarks, (), held, 0, task, judged)
