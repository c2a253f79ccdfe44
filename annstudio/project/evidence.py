"""Lets the evidence in a table decide how it is tested, and which columns are not learned from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from annstudio.data.columns import Column
from annstudio.data.evidence.copies import copies
from annstudio.data.evidence.subjects import identifying, subject_markers
from annstudio.data.evidence.time import harder, later_is_harder
from annstudio.data.split import Splitting
from annstudio.data.table import Table
from annstudio.project.memory import remembered
from annstudio.project.project import Design

MARKS_SUBJECTS = "It marks whose rows they are."
NAMES = "It looks like names, which a model would give away."
_FEW_COPIES = 0.9  # the share of rows that are originals


@dataclass(frozen=True)
class Evidence:
    markers: tuple[str, ...] = ()  # the column that marks subjects, then others that name them too
    names: tuple[str, ...] = ()  # other columns that identify people or places
    clock: str = ""  # the column along which later rows are harder
    later_is_worst: bool = False  # and harder than new subjects are

    def outweighed(self, design: Design) -> bool:
        """Whether a design is tested on later rows instead of new subjects, though it would serve for those too."""
        learned = any(column.name in self.markers for column in design.inputs)
        return self.later_is_worst and design.clock == self.clock and not learned


def evidence_in(table: Table, columns: tuple[Column, ...]) -> Evidence:
    """It is the same before and after `examined` has acted on it."""
    columns = tuple(Column(c.name, c.kind, "input" if c.reason in (MARKS_SUBJECTS, NAMES) else c.role) for c in columns)

    def gathered() -> Evidence:
        markers = subject_markers(table, columns)
        others = [replace(c, role="ignored") if c.name in markers else c for c in columns]
        clock = later_is_harder(table, others) or ""
        # A random row is easier for its copies, which no test will count.
        if clock and (originals := copies_in(table, others) == np.arange(len(table.frame))).mean() < _FEW_COPIES:
            clock = later_is_harder(table, others, originals) or ""
        worst = bool(clock) and (not markers or harder(table, others, markers[0], clock) == "time")
        return Evidence(tuple(markers), tuple(identifying(table, others)), clock, worst)

    return remembered(table, columns, gathered) if any(c.role == "target" for c in columns) else Evidence()


def copies_in(table: Table, columns: Sequence[Column]) -> np.ndarray:
    """For each row, the first that it is a copy of."""
    used = tuple(Column(c.name, c.kind, c.role) for c in columns if c.role != "ignored")
    return remembered(table, used, lambda: copies(table, used))


def examined(table: Table, design: Design) -> Design:
    """What the person has settled stays: a column that they kept, and a split that they chose."""
    found = evidence_in(table, design.columns)
    reasons = dict.fromkeys(found.names, NAMES) | dict.fromkeys(found.markers, MARKS_SUBJECTS)

    def decided(column: Column) -> Column:
        if column.kept or not (column.role == "input" or column.reason in (MARKS_SUBJECTS, NAMES)):
            return column
        reason = reasons.get(column.name, "")
        return replace(column, role="ignored" if reason else "input", reason=reason)

    columns = tuple(map(decided, design.columns))
    if not any(c.role == "input" for c in columns):  # with nothing else to learn from, new subjects cannot be meant
        columns = tuple(replace(c, role="input") if c.reason == MARKS_SUBJECTS else c for c in columns)
    if design.splitting.chosen:
        return replace(design, columns=columns)
    new_subjects = found.markers and not any(c.role == "input" and c.name in found.markers for c in columns)
    if found.clock and (found.later_is_worst or not new_subjects):
        return replace(design, columns=columns, splitting=Splitting("time", found.clock))
    return replace(
        design, columns=columns, splitting=Splitting("group", found.markers[0]) if new_subjects else Splitting()
    )
