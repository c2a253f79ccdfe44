"""The figures of a run as plain data, which a worker can prepare for the page or for the report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from annstudio.data.encodings.encoding import Encoding
from annstudio.insight.explanations import Importance, WhatIf
from annstudio.model.model import Model
from annstudio.project.runs import Run
from annstudio.scoring import metrics
from annstudio.scoring.evaluation import Evaluation
from annstudio.tasks.classes import Classes
from annstudio.tasks.numbers import Numbers
from annstudio.tasks.task import Task
from annstudio.ui.widgets import number, percent
from annstudio.ui.widgets.bars import Bar

Cells = list[list[str]]
"""A small table in words. Its first row names the columns."""

CONFUSION_CAPTION = "True classes run down, and its answers across."
MEASURES = {
    "accuracy": "Share of right answers (accuracy)",
    "rmse": "Typical error (RMSE): shorter is better",
    "mae": "Mean error (MAE): shorter is better",
    "r2": "Variation explained (R²)",
    "rebuilt": "Variation that it rebuilds (R²)",
    "auc": "How well it ranks the rare class (AUC)",
}
CLASSES_CAPTION = "Recall: how much of a class it finds. Precision: how often that answer is right."
ERRORS_CAPTION = "In the target's own units, apart from R², which is 1 for perfect and 0 for guessing."
IMPORTANCE_CAPTION = (
    "How much worse it does when a column is shuffled (permutation importance). Columns that are alike cover for "
    "each other, so each shows less."
)

_ROWS_FOR_A_SHARE = 10
_RARE = 0.15
_FIRST_FEW = 0.05  # the precision of this much of a class is mostly luck, and does not set the scale
_MOST_DOTS, _MOST_POINTS, _MOST_BARS, _MOST_LINES = 1500, 300, 15, 5


def _short(value: float) -> str:
    return f"{number(value / 1e6, 5)}M" if 1e6 <= abs(value) < 1e12 else number(value, 5)


@dataclass(frozen=True)
class Series:
    """A "band" is shaded from `ys` up to `highs`, under the lines. A "trace" is a thin line. NaN is a gap."""

    xs: Sequence[float] | np.ndarray
    ys: Sequence[float] | np.ndarray
    look: Literal["line", "trace", "dots", "marks", "guide", "band"] = "line"
    tint: str | int = "accent"
    name: str = ""
    highs: Sequence[float] | np.ndarray = ()


@dataclass(frozen=True)
class Drawing:
    title: str
    caption: str
    across: str = ""
    up: str = ""
    series: Sequence[Series] = ()
    write_across: Callable[[float], str] = _short
    write_up: Callable[[float], str] = _short
    span_up: tuple[float, float] | None = None
    marks_across: Callable[[float], Mapping[float, str]] | None = None  # see Axis.marks


def comparison_bars(model: Model) -> list[Bar]:
    findings, rivals = model.findings, getattr(model.task, "rivals", {})
    found = findings.comparison
    floor = 0.0 if found.measure not in ("r2", "rebuilt") else -1.0  # a hopeless R² would flatten the other bars
    interval = (max(found.low, floor), max(found.high, floor)) if findings.unseen else None
    bars = [Bar("This network", max(found.score, floor), found.written(found.score), "accent", interval, found.score)]
    for label, score in (
        ("Linear model", found.linear),
        (rivals.get("season", "Same as before"), found.before),
        (rivals.get("last", "Always guessing"), found.guess),
    ):
        if score is not None:
            bars.append(Bar(label, max(score, floor), found.written(score), "outline", amount=score))
    return bars


def importance_bars(ranked: Sequence[Importance]) -> list[Bar]:
    def words(share: float) -> str:
        return percent(share, 0) if share >= 0.01 else "under 1%" if share else "no clear effect"

    return [
        Bar(one.column, one.share, words(one.share), "accent" if one.share else "outline")
        for one in ranked[:_MOST_BARS]
    ]


def class_cells(task: Classes, counts: np.ndarray) -> Cells:
    classes = zip(task.classes, *metrics.per_class(counts), strict=True)
    lines = [[str(name), f"{rows:,}", percent(recall), percent(precision)] for name, precision, recall, rows in classes]
    return [["Class", "Rows", "Recall", "Precision"], *lines]


def error_cells(task: Numbers, judged: Evaluation) -> Cells:
    errors = task.errors(judged.truth, judged.estimates)
    bands = [task.band(which, np.median(own, keepdims=True)) for which, own in enumerate(judged.estimates.T)]
    ranges = [
        " to ".join(style.written(end[0]) for end in band) for style, band in zip(task.styles, bands, strict=True)
    ]
    return [
        ["Measure", *task.targets],
        ["Typical error (RMSE)", *map(number, errors.rmse)],
        ["Mean size of error (MAE)", *map(number, errors.mae)],
        ["Variation explained (R²)", *map(number, errors.r2)],
        *([["90% range of a middling answer", *ranges]] if all(ranges) else []),
    ]


def class_drawings(task: Classes, judged: Evaluation, which: int) -> list[Drawing]:
    """Calibration, ROC and precision-recall for one class against the rest."""
    name, wanted, said = f"“{task.classes[which]}”", judged.truth == which, judged.estimates[:, which]
    rare = wanted.mean() < _RARE  # tenths of the probability would then hold nearly all the rows in the first
    bins, sweep = metrics.calibration(wanted, said, equal_rows=rare), metrics.sweep(wanted, said)
    _, top = _from_zero(max(bins.said.max(), bins.happened.max()) if rare else 1)
    many, usual = bins.rows >= _ROWS_FOR_A_SHARE, float(f"{0.7 * top:.1g}")
    honesty = _of_shares(
        f"Can its probabilities for {name} be believed?",
        f"Calibration: on the dashed line, what it calls {_share(usual)} likely happens {_share(usual)} of the time.",
        "Probability that it gave",
        "How often it was so",
        [
            Series([0, top], [0, top], "guide"),
            Series(bins.said[~many], bins.happened[~many], "dots", "faint", "Too few rows to tell" * (not many.all())),
            Series(bins.said[many], bins.happened[many]),
            Series(bins.said[many], bins.happened[many], "marks"),
        ],
        top,
    )
    if sweep is None:
        why = f"It takes rows that are {name} and rows that are not."
        return [honesty, Drawing("ROC curve", why), Drawing("Precision and recall", why)]
    kept = np.unique(np.linspace(0, len(sweep.recall) - 1, _MOST_POINTS).round().astype(np.intp))
    chosen = task.chosen(judged.estimates) == which
    recall, base = chosen[wanted].mean(), wanted.mean()
    roc = _of_shares(
        f"Finding {name} against false alarms",
        f"ROC curve: the nearer the top left, the better. Its area (AUC) is {sweep.auc:.3f}; guessing gets 0.5.",
        "False alarms",
        "Found (recall)",
        [
            Series([0, 1], [0, 1], "guide"),
            Series(np.r_[0, sweep.false_alarms[kept]], np.r_[0, sweep.recall[kept]]),
            Series([chosen[~wanted].mean()], [recall], "marks", "validation", "As it answers now"),
        ],
    )
    now = (
        [Series([recall], [wanted[chosen].mean()], "marks", "validation", "As it answers now")] if chosen.any() else []
    )
    trade = _of_shares(
        f"Finding {name} against being right",
        f"Precision-recall curve: the nearer the top right, the better. Average precision is "
        f"{sweep.average_precision:.3f}; guessing gets {base:.2g}.",
        "Found (recall)",
        "Right (precision)",
        [
            Series([0, 1], [base, base], "guide"),
            Series(np.r_[0, sweep.recall[kept]], np.r_[sweep.precision[0], sweep.precision[kept]]),
            *now,
        ],
        _from_zero(max([sweep.precision[sweep.recall >= _FIRST_FEW].max(), *(one.ys[0] for one in now)]))[1],
    )
    return [honesty, roc, trade]


def number_drawings(task: Numbers, judged: Evaluation, which: int) -> list[Drawing]:
    """Predicted against actual, and the residuals. Of many rows, a sample is drawn."""
    name = task.targets[which]
    shown = np.random.default_rng(0).choice(len(judged.rows), min(len(judged.rows), _MOST_DOTS), replace=False)
    actual, predicted = judged.truth[shown, which], judged.estimates[shown, which]
    dots = "Each dot is a row" if len(shown) == len(judged.rows) else f"The dots are a sample of {len(shown):,} rows"
    ends, reach = [actual.min(), actual.max()], [predicted.min(), predicted.max()]
    along = np.linspace(reach[0], reach[1], 60)
    levels = [0 * along, *(along - end for end in task.band(which, along))]
    return [
        Drawing(
            "Predicted against actual",
            f"{dots}. On the dashed line, the prediction is exactly right.",
            f"Actual {name}",
            "Predicted",
            [Series(actual, predicted, "dots"), Series(ends, ends, "guide")],
        ),
        Drawing(
            "Errors (residuals)",
            "An even band is healthy; a curve means a missed pattern, and a funnel an uneven error."
            + " The outer lines mark a usual row’s 90% range." * (len(levels) > 1),
            f"Predicted {name}",
            "Predicted − actual",
            [Series(predicted, predicted - actual, "dots"), *(Series(along, level, "guide") for level in levels)],
        ),
    ]


def what_if_drawing(model: Model, found: WhatIf, which: int) -> Drawing:
    """For a column of numbers or dates. A few classes are drawn together."""
    task, column, look = model.task, found.column, "line" if len(found.values) > 1 else "marks"
    chances = task.class_names
    together = 2 < len(chances) <= _MOST_LINES
    series = [
        Series(found.values, found.answers[:, index], look, *((index, chances[index]) if together else ()))  # type: ignore[arg-type]
        for index in (range(len(chances)) if together else [which])
    ]
    up, highest = "Probability" if together else subjects(task)[which], max(np.max(one.ys) for one in series)
    span = _from_zero(highest) if chances else None
    return Drawing("", "", column.name, up, series, across_writer(column), up_writer(task, which), span)


def across_writer(column: Encoding) -> Callable[[float], str]:
    """For an axis along a column's values."""
    ways: dict[str, Callable[[float], str]] = {"date": _date, "time": partial(column.written, format=column.format)}
    return ways.get(column.field, _share if column.format.percent else _short)


def up_writer(task: Task, which: int) -> Callable[[float], str]:
    return _share if task.styles[which].percent else _short


def what_if_bars(model: Model, found: WhatIf, which: int) -> list[Bar]:
    """For a column of categories."""
    write, answers = model.task.styles[which].written, found.answers[:, which].tolist()
    return [Bar(label, y, write(y)) for label, y in zip(found.column.choices, answers, strict=False)]


def subjects(task: Task) -> list[str]:
    return [subject[0].upper() + subject[1:] for subject in task.subjects]


def learning_drawing(run: Run) -> Drawing:
    series = [_losses(run, name, name, name.capitalize()) for name in ("training", "validation")]
    caption = "The loss after each epoch, on the rows that it trained on"
    caption += " and on those left out (validation)." if len(series[1].xs) else "."
    return Drawing("Learning curves", caption, "Epoch", "Loss", [one for one in series if len(one.xs)])


def runs_drawing(runs: Mapping[Run, str], tints: Mapping[str, int]) -> Drawing:
    series = [
        _losses(run, "validation" if run.design.settings.holdout else "training", tints[run.id], name)
        for run, name in runs.items()
    ]
    caption = "The loss on rows left out, or on training rows for a run that left none out. Lower is better."
    return Drawing("How they learned", caption, "Epoch", "Loss", [one for one in series if len(one.xs)])


def _losses(run: Run, rows: str, tint: str | int, name: str) -> Series:
    epochs, losses = run.history["epoch"], run.history[f"{rows}_loss"]
    known = np.flatnonzero(np.isfinite(losses))
    known = known[:: len(known) // _MOST_POINTS + 1]
    return Series(epochs[known], losses[known], "line" if len(known) > 1 else "marks", tint, name)


def _of_shares(title: str, caption: str, across: str, up: str, series: list[Series], top: float = 1) -> Drawing:
    return Drawing(title, caption, across, up, series, _share, _share, (0, top))


def _from_zero(highest: float) -> tuple[float, float]:
    """The span for shares. It ends short of 100% only for a rare event."""
    return 0, 1 if highest > 0.5 else max(1.1 * float(highest), 1e-4)


def _share(value: float) -> str:
    return f"{number(round(100 * value, 4))}%"


def _date(days: float) -> str:
    return str(np.datetime64(round(days), "D"))
