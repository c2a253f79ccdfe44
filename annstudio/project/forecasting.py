"""Turns a table's project into a forecast and back. Each edit returns a new project."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from msgspec import structs

from annstudio.data.columns import Column
from annstudio.data.roles import likely_target, suggest_columns
from annstudio.data.series.finding import plan_for
from annstudio.data.series.plan import Forecasting
from annstudio.data.series.times import find_time, is_calendar_name
from annstudio.data.series.wide import periods_of, series_keys, turned
from annstudio.data.shaping.shaped import File, Shaping, shaping_of
from annstudio.data.split import Splitting
from annstudio.data.table import Origin
from annstudio.errors import StudioError
from annstudio.project.edits import check_names, following, with_recommended
from annstudio.project.evidence import MARKS_SUBJECTS, NAMES
from annstudio.project.memory import remembered
from annstudio.project.project import Project
from annstudio.project.sources import source_of
from annstudio.project.sources.series import REASONS, SeriesSource
from annstudio.settings import changed

_FEW_LEVELS = 8  # a column with no more is more likely a code or a flag
# What is found anew when something that it rests on changes.
_RESTS_ON = {
    "series": {"time"},
    "step": {"time"},
    "ahead": {"time", "step"},
    "combine": {"time", "series", "step"},
    "gaps": {"time", "series", "step"},
}


@dataclass(frozen=True)
class Offer:
    words: str
    reason: str
    likely: bool  # each series has one row for each period, as in a table that is kept for forecasting


def offer(project: Project) -> Offer | None:
    """For a table that has a time and enough history."""

    def found() -> Offer | None:
        try:
            source = SeriesSource(with_forecast(project))
            source.labelled()
        except StudioError:
            return None
        if not source.plan.time:
            return None
        panel = source.panel
        words = f"Forecast the next {panel.calendar.counted(source.plan.ahead).removeprefix('1 ')}"
        own = f"These rows follow “{panel.layout.targets[0].name}” through time."
        reason = (
            own if source.project.data is project.data else f"This table has a column for each {panel.calendar.noun}."
        )
        return Offer(words, reason, not panel.gathers)

    targets = tuple(column.name for column in project.design.targets)
    if source_of(project).kind != "table" or not (find_time(project.data) or periods_of(project.data)):
        return None
    return remembered(project.data, targets, found)


def with_forecast(project: Project, targets: Sequence[str] = (), **changes: Any) -> Project:
    """`changes` are parts of `Forecasting`. The others are kept, or found in the table."""
    if source_of(project).kind not in ("table", "series"):
        raise StudioError("Only a table can be forecast.")
    periods = None if project.design.forecast or "time" in changes else periods_of(project.data)
    if periods and len(targets) < 2 and not (project.data.series.keys() - periods.labels) & set(targets):
        project = _turned(project, next((t for t in targets if t not in periods.labels), periods.value))
        *_, period, value = project.data.series
        time, targets = (*periods.year, period), [value]
        changes = {"time": time, "series": series_keys(project.data.frame.iloc[:, :-1], time) or ()} | changes
    table, before = project.data, project.design.forecast
    checked = changed(Forecasting(1), **changes)
    settled = {name: getattr(checked, name) for name in changes}
    check_names(project, [*targets, *checked.time, *checked.series, *checked.known])
    if before:
        kept = structs.asdict(before)
        settled = {name: own for name, own in kept.items() if not _RESTS_ON.get(name, set()) & changes.keys()} | settled
    targets = targets or _targets(project, [*checked.time, *checked.series] if "time" in changes else None)
    suggested = {column.name: column for column in suggest_columns(table)} if not before else {}

    def decided(column: Column) -> Column:
        if column.name in targets:
            return Column(column.name, column.kind, "target")
        if column.name in checked.known and (column.role != "input" or not before):
            return Column(column.name, column.kind, kept=True)
        if column.role == "target" or column.reason in (MARKS_SUBJECTS, NAMES):
            return suggested.get(column.name, Column(column.name, column.kind))
        return column

    columns = tuple(map(decided, project.columns))
    for name in targets:
        if table.content_of(name) != "number":
            raise StudioError(f"“{name}” cannot be forecast, since it holds no amounts. Choose another column.")
    named = [*targets, *settled.get("time", ()), *settled.get("series", ())]
    if twice := next((name for name in named if named.count(name) > 1), ""):
        raise StudioError(f"“{twice}” can be only one of the target, the time and the series.")
    plan = plan_for(table, targets, [c.name for c in columns if c.role == "input" or c.reason in REASONS], **settled)
    design = structs.replace(project.design, columns=columns, splitting=Splitting(), forecast=plan)
    after = replace(project, design=design, test=None)
    return following(project, after) if before else with_recommended(_examined(after))


def without_forecast(project: Project) -> Project:
    if not project.design.forecast:
        return project
    suggested = suggest_columns(project.data)
    columns = tuple(new if old.reason in REASONS else old for old, new in zip(project.columns, suggested, strict=True))
    return with_recommended(
        _examined(replace(project, design=structs.replace(project.design, columns=columns, forecast=None)))
    )


def _turned(project: Project, value: str) -> Project:
    """The rows that were left out stay so. With rows from other files in it, it can no longer be read again."""
    shaping = shaping_of(project.data)
    wide = shaping.joined.table
    wide = replace(wide, reading=structs.replace(wide.reading, origin=Origin())) if shaping.files[1:] else wide
    long = turned(wide, value)
    left_out = np.flatnonzero(np.repeat(shaping.left_out, len(long.frame) // len(wide.frame)))
    table = Shaping((File(long, left_out),)).applied()
    return replace(project, data=table, design=structs.replace(project.design, columns=suggest_columns(table)))


def _examined(project: Project) -> Project:
    return replace(project, design=source_of(project).examined())


def _targets(project: Project, taken: Sequence[str] | None) -> list[str]:
    """The project's own if they are amounts, or else the likeliest."""
    table = project.data
    taken = find_time(table) if taken is None else taken

    def is_amount(column: Column) -> bool:
        return (
            table.content_of(column.name) == "number" and column.name not in taken and not is_calendar_name(column.name)
        )

    if project.design.targets and all(map(is_amount, project.design.targets)):
        return [column.name for column in project.design.targets]
    amounts = [c for c in project.columns if is_amount(c) and c.role != "ignored"]
    if not amounts:
        raise StudioError("There is no column of amounts to forecast.")
    return [likely_target(table, [c for c in amounts if table.levels(c.name) > _FEW_LEVELS] or amounts)]
