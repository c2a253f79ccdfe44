"""Response curves on paper: what each input does to the answer, with the others held."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from annstudio.insight.response import Curve, curves, typical_row
from annstudio.model.model import Model
from annstudio.tasks.task import Task
from annstudio.ui.pages.results import drawings
from annstudio.ui.pages.results.chart import Chart
from annstudio.ui.pages.results.drawings import Cells, Drawing, Series
from annstudio.ui.widgets.bars import Bar, Bars
from annstudio.ui.widgets.figure_numbers import Columns
from annstudio.ui.widgets.picture import Picture

_MOST_CURVES, _MOST_CLASSES, _MOST_TARGETS = 12, 5, 4


@dataclass(frozen=True)
class Responses:
    caption: str
    drawings: list[Drawing]  # for amounts
    tables: list[Cells]  # for categories


def responses(model: Model, names: Sequence[str]) -> Responses:
    """`names` are the inputs, the most important first. The others are held at their typical values."""
    if len(parts := model.parts[:_MOST_TARGETS]) > 1:
        each = [responses(part, names[: _MOST_CURVES // len(parts)]) for part in parts]
        about = "The answers as one input changes, with the others at their median or commonest value."
        bands = "Bands give the 90% range of a number, and how far the copies differ on a probability."
        return Responses(
            f"{about} {bands}", [d for own in each for d in own.drawings], [t for own in each for t in own.tables]
        )
    task, chances = model.task, model.task.class_names
    per_input = 1 if chances else min(len(task.subjects), _MOST_TARGETS)
    found = curves(model, typical_row(model), names[: _MOST_CURVES // per_input])
    if len(chances) > 2:  # those that move most share each chart
        moves = np.max([np.zeros(len(chances)), *(np.ptp(curve.answers, axis=0) for curve in found if curve.values)], 0)
        charts = [sorted(np.argsort(-moves)[:_MOST_CLASSES].tolist())]
    else:
        charts = [[1]] if chances else [[which] for which in range(per_input)]
    amounts = [curve for curve in found if not curve.column.discrete and curve.values]
    drawn = [_drawing(task, curve, shown, _span(amounts, shown)) for shown in charts for curve in amounts]
    listed = [which for shown in charts for which in shown]
    tables = [_cells(task, curve, listed) for curve in found if curve.column.discrete and curve.values]
    band = "how far its copies differ" if chances else "the 90% range"
    caption = [
        "The answer as one input changes, with the others at their median or commonest value.",
        "Any text is left empty." * bool(model.encoder.texts),
        f"Bands and brackets give {band}." * any((curve.low < curve.high).any() for curve in found),
        "A grey line is where the data has no such rows." * any(not curve.supported.all() for curve in amounts),
        f"These are {len(found)} of the {len(names):,} inputs." * (len(found) < len(names)),
        "They show what the network learned, not what causes what.",
    ]
    return Responses(" ".join(filter(None, caption)), drawn, tables)


def response_picture(task: Task, curve: Curve, subject: int, others: Sequence[int] = ()) -> Picture:
    """One curve as a figure of its own. The `others` are classes to draw beside it."""
    column, shown, words = curve.column, sorted([subject, *others]), drawings.subjects(task)
    cells = [column.written(value, column.format) for value in curve.values]
    if column.discrete:
        bars, tint = Bars(f"{words[subject]} by {column.name}"), subject if task.class_names else "accent"
        answers = zip(cells, *(own[:, subject].tolist() for own in (curve.answers, curve.low, curve.high)), strict=True)
        write = task.styles[subject].written
        bars.set_bars([Bar(name, y, write(y), tint, (low, high)) for name, y, low, high in answers])
        picture = replace(bars.picture(), axes=(words[subject], column.name))
    else:
        chart = Chart()
        chart.set_drawing(_drawing(task, curve, shown, _span([curve], shown)))
        picture = chart.picture()
    ends = {"": curve.answers, ", low": curve.low, ", high": curve.high}
    numbers: Columns = [
        (column.name, curve.values if column.field == "number" else cells),
        *((words[which] + end, own[:, which]) for which in shown for end, own in ends.items()),
        ("Like the training rows", np.where(curve.supported, "yes", "no")),
    ]
    return replace(picture, numbers=lambda: numbers)


def _span(found: Sequence[Curve], shown: list[int]) -> tuple[float, float]:
    """One scale for all, so that a steeper curve is a stronger effect."""
    ends = np.concatenate([own[:, shown] for curve in found for own in (curve.low, curve.answers, curve.high)])
    return float(ends.min()), float(ends.max())


def _drawing(task: Task, curve: Curve, shown: list[int], span: tuple[float, float]) -> Drawing:
    xs, series, classes, together = np.array(curve.values), [], task.class_names, len(shown) > 1
    stretches = np.split(np.arange(len(xs)), np.flatnonzero(np.diff(curve.supported)) + 1)
    for which in shown:
        ys, tint = curve.answers[:, which], which if classes else "accent"
        series += [Series(xs, curve.low[:, which], "band", tint, highs=curve.high[:, which])]
        series += [Series(xs, ys, "line" if len(xs) > 1 else "marks", "faint")]
        series += [Series(xs[:0], ys[:0], "line", tint, classes[which])] if together else []
        series += [Series(xs[part], ys[part], "line", tint) for part in stretches if curve.supported[part[0]]]
    up = "Probability" if together else drawings.subjects(task)[shown[0]]
    writers = drawings.across_writer(curve.column), drawings.up_writer(task, shown[0])
    return Drawing(f"{up} against {curve.column.name}", "", curve.column.name, up, series, *writers, span)


def _cells(task: Task, curve: Curve, shown: list[int]) -> Cells:
    def answer(at: int, which: int) -> str:
        value, low, high = (
            task.styles[which].written(own[at, which]) for own in (curve.answers, curve.low, curve.high)
        )
        return value if low == high else f"{value} ({low} to {high})"

    column, subjects = curve.column, drawings.subjects(task)
    lines = [
        [column.written(label, column.format), *(answer(at, which) for which in shown)]
        for at, label in enumerate(curve.values)
    ]
    return [[column.name, *(subjects[which] for which in shown)], *lines]
