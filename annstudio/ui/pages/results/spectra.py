"""A table's spectra as curves, and what a model leans on along their axis."""

import re
from collections.abc import Sequence

import numpy as np

from annstudio.data.evidence.variables import sample
from annstudio.data.quantities import as_numbers
from annstudio.data.table import Table
from annstudio.insight.explanations import Importance
from annstudio.tasks.task import Task
from annstudio.ui.pages.results.drawings import Drawing, Series
from annstudio.ui.widgets import number, percent

_CURVES, _MOST_GROUPS, _STRETCHES = 60, 6, 50
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")


def axis_of(names: Sequence[str]) -> tuple[np.ndarray, str]:
    """The numbers in the columns' names, such as wavelengths, if they run one way; or else their places."""
    found = [_NUMBER.search(name) for name in names]
    places = np.array([float(each[0].replace(",", ".")) if each else np.nan for each in found])
    if abs(np.sign(np.diff(places)).sum()) != len(names) - 1:
        places = np.arange(1.0, len(names) + 1)
    return places, f"Columns {names[0][:20]} to {names[-1][:20]}"


def spectra_drawing(table: Table, names: Sequence[str], task: Task | None) -> Drawing:
    rows, (places, across) = sample(np.arange(len(table.frame)), _CURVES), axis_of(names)
    curves = np.column_stack([as_numbers(table.series[name].to_numpy()[rows]) for name in names])
    series = [
        Series(places, curve, "trace", tint, name * (not index))
        for tint, (name, marks) in enumerate(_groups(table, rows, task).items())
        for index, curve in enumerate(curves[marks])
    ]
    caption = f"These {len(names):,} columns are points along a curve, such as a spectrum. Each line is a row"
    caption += f", {len(rows)} of them picked at random" * (len(rows) < len(table.frame)) + "."
    return Drawing("Spectra", caption, across, "Value", series)


def _groups(table: Table, rows: np.ndarray, task: Task | None) -> dict[str, np.ndarray]:
    """By the first target: its commonest classes, or its lowest, middle and highest third."""
    if not (task and task.targets):
        return {"": np.ones(len(rows), bool)}
    name = task.targets[0]
    cells = table.series[name].take(rows)
    if labels := task.parts[0].task.class_names:
        return {label: (cells.astype(str) == label).to_numpy() for label in labels[:_MOST_GROUPS]}
    values = as_numbers(cells.to_numpy())
    low, high = np.nanquantile(values, [1 / 3, 2 / 3]) if np.isfinite(values).any() else (0, 0)
    return {
        f"{name} up to {number(low)}": values <= low,
        f"{number(low)} to {number(high)}": (values > low) & (values <= high),
        f"over {number(high)}": values > high,
    }


def importance_drawing(ranked: Sequence[Importance], names: Sequence[str]) -> Drawing:
    """Neighbours are added up, since each alone is mostly luck."""
    shares, (places, across) = {one.column: one.share for one in ranked}, axis_of(names)
    stretches = np.array_split(np.arange(len(names)), min(_STRETCHES, len(names)))
    xs = [places[own].mean() for own in stretches]
    ys = [sum(shares.get(names[place], 0) for place in own) for own in stretches]
    series = [Series(xs, np.zeros(len(xs)), "band", highs=ys), Series(xs, ys)]
    caption = "How much worse it does when the columns in each stretch of the curve are shuffled, one at a time."
    return Drawing("Along the spectrum", caption, across, "Importance", series, write_up=lambda y: percent(y, 0))
