"""A table's encoder: an encoding for each input column."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from annstudio.archive import require
from annstudio.data.columns import Column
from annstudio.data.encoder import Cells, Encoder
from annstudio.data.encodings import ENCODINGS, AnyEncoding, kind_of
from annstudio.data.encodings.encoding import Budget, Encoding, Input, Note, OneHot
from annstudio.data.encodings.number import Number
from annstudio.data.evidence.variables import spread_out
from annstudio.data.new_rows import Expected, NewRows, align, with_span
from annstudio.data.shaping.made import Made, are_sound, sources_of, terms_of
from annstudio.data.table import ColumnFormat, Content, Table
from annstudio.data.table_inputs import Layout, TableInputs
from annstudio.engine.graph import Graph
from annstudio.engine.shapes import Features
from annstudio.engine.terms import Batch
from annstudio.progress import Progress, silent

_MOST_RAMPS = 2048
_LATEST = 0.1
_TELLING = 32


def budget_for(columns: Sequence[Column], ramps: int, clock: str = "") -> Budget:
    categories = sum(ENCODINGS[column.kind].discrete for column in columns)
    labels = max(50, min(2_000, 20_000 // max(1, categories)))
    return Budget(min(ramps, _MOST_RAMPS // max(1, len(columns) - categories)), labels, len(columns), clock)


def expected_of(column: Any) -> tuple[str, Content, ColumnFormat]:
    """What `align` needs to read new cells of an encoding."""
    if column.content != "number":
        return column.name, column.content, column.format
    sizes = (column.labels,) if column.discrete else ((column.low, column.high), column.whole)
    return column.name, column.content, with_span(column.format, *sizes)


def _shared(cells: pd.Series, subjects: np.ndarray) -> pd.Series:
    codes = pd.factorize(cells)[0] + 1
    someone = np.empty(codes.max() + 1, subjects.dtype)
    someone[codes] = subjects
    return cells[(np.bincount(codes, someone[codes] != subjects) > 0)[codes] | ~cells.duplicated().to_numpy()]


class TableEncoder(Encoder, frozen=True):
    """The network's inputs are the `plain` ones, then their ramps, then the `one_hot` ones."""

    kind = "table"
    strange = "this mix of values was not seen in training"

    columns: tuple[AnyEncoding, ...]
    made: tuple[Made, ...] = ()
    made_inputs: tuple[AnyEncoding, ...] = ()
    only_operands: tuple[str, ...] = ()  # the columns that are given only so that others can be made

    @classmethod
    def fit(
        cls,
        table: Table,
        columns: Sequence[Column],
        ramps: int,
        clock: str = "",
        made: tuple[Made, ...] = (),
        subjects: np.ndarray | None = None,
        scaled: bool = True,
        softened: bool = True,
    ) -> "TableEncoder":
        """`made` are those that the columns need. With `subjects`, a label that only one has counts as a single row."""
        budget, sources = budget_for(columns, ramps, clock)._replace(scaled=scaled, softened=softened), sources_of(made)
        kinds = {column.name: column.kind for column in columns}
        operands = {name for own in sources.values() for name in own}
        extra = tuple(name for name in table.series if name in operands and name not in kinds)
        kinds |= {name: kind_of(table.series[name], table.format_of(name)) for name in extra}
        names = [name for name in table.series if name in kinds] if extra else kinds
        cells = {name: table.series[name] for name in names}
        if clock in cells:
            budget = budget._replace(latest=(cells[clock].rank(pct=True, method="max") > 1 - _LATEST).to_numpy())
        if subjects is not None:
            cells |= {n: _shared(own, subjects) for n, own in cells.items() if ENCODINGS[kinds[n]].field == "label"}
        fitted = [ENCODINGS[kinds[n]].fit(n, cells[n], table.format_of(n), budget) for n in names]
        given, others = (tuple(e for e in fitted if (e.name in sources) == is_made) for is_made in (False, True))
        return cls(given, made, others, extra)

    @cached_property
    def encodings(self) -> Sequence[Encoding]:
        return [*(column for column in self.columns if column.name not in self.only_operands), *self.made_inputs]

    @property
    def standardised(self) -> "TableEncoder":
        def scaled(columns: tuple[Any, ...]) -> tuple[Any, ...]:
            return tuple(replace(c, scaled=True) if isinstance(c, Number) else c for c in columns)

        return replace(self, columns=scaled(self.columns), made_inputs=scaled(self.made_inputs))

    @cached_property
    def operands(self) -> Collection[str]:
        return {name for own in sources_of(self.made).values() for name in own}

    @property
    def formulas(self) -> dict[str, str]:
        return {each.name: each.formula for each in self.made}

    @cached_property
    def by_column(self) -> dict[str, Sequence[Input | OneHot]]:
        term_of = terms_of(self.made)
        return {column.name: column.inputs(term_of(column.name)) for column in self.encodings}

    @cached_property
    def plain(self) -> list[Input]:
        inputs = (each for own in self.by_column.values() for each in own if isinstance(each, Input))
        return sorted(inputs, key=lambda each: each.tier)

    @cached_property
    def one_hot(self) -> list[OneHot]:
        return [each for own in self.by_column.values() for each in own if isinstance(each, OneHot) and each.names]

    @cached_property
    def places(self) -> dict[str, tuple[list[int], list[int]]]:
        """Where each column that gives inputs stands among the plain inputs, and among the one-hot ones."""
        plain = {each.term: place for place, each in enumerate(self.plain)}
        hot = {each.term: place for place, each in enumerate(self.one_hot)}
        return {
            name: ([plain[e.term] for e in own if e.term in plain], [hot[e.term] for e in own if e.term in hot])
            for name, own in self.by_column.items()
        }

    @cached_property
    def names(self) -> list[str]:
        ramps = (f"{each.name}, ramp {number}" for each in self.plain for number in range(1, len(each.knots)))
        return [*(each.name for each in self.plain), *ramps, *(name for each in self.one_hot for name in each.names)]

    @cached_property
    def owners(self) -> list[str]:
        owner = {each.term: name for name, own in self.by_column.items() for each in own}
        ramps = (owner[each.term] for each in self.plain for _ in each.knots[1:])
        return [*(owner[e.term] for e in self.plain), *ramps, *(owner[e.term] for e in self.one_hot for _ in e.names)]

    @property
    def shape(self) -> Features:
        return Features(len(self.names))

    @property
    def takes(self) -> str:
        return f"{len(self.columns):,} column{'s' * (len(self.columns) > 1)}"

    @cached_property
    def notes(self) -> Sequence[Note]:
        term_of = terms_of(self.made)
        return [note for column in self.encodings for note in column.notes(term_of(column.name))]

    @property
    def batch_width(self) -> int:
        return self.layout.dense

    @cached_property
    def expected(self) -> Expected:
        return [expected_of(column) for column in self.columns]

    @cached_property
    def layout(self) -> Layout:
        ramps = [(place, *ends) for place, each in enumerate(self.plain) for ends in pairwise(each.knots)]
        slopes = np.zeros((ramps[-1][0] + 1 if ramps else 0, len(ramps)), np.float32)
        offsets = np.zeros(len(ramps), np.float32)
        for ramp, (place, low, high) in enumerate(ramps):
            slopes[place, ramp], offsets[ramp] = 1 / (high - low), -low / (high - low) - 0.5
        return Layout(len(self.names), len(self.plain), slopes, offsets)

    def read(self, given: Any, mapping: Mapping[str, str] | None = None, progress: Progress = silent) -> NewRows:
        return align(given, self.expected, mapping, progress)

    def cells(self, values: Mapping[str, Any], progress: Progress = silent) -> Cells:
        texts = {text.name: text.read(values[text.name], progress) for text in self.texts}  # the only slow ones
        return {column.name: column.read(texts.get(column.name, values[column.name])) for column in self.columns}

    def inputs(self, cells: Cells, progress: Progress = silent) -> TableInputs:
        count, layout, (numbers, labels, starts) = len(cells[self.columns[0].name]), self.layout, self._batches
        plain, places = np.empty((count, layout.plain), np.float32), np.empty((count, len(self.one_hot)), np.int32)
        for rows, which, values in numbers(cells, count):
            progress(rows.start / count, "Preparing the rows")
            plain.T[which, rows] = values
        for rows, which, values in labels(cells, count):  # the constant 1 after the last input stands for none
            places.T[which, rows] = np.where(values >= 0, values + starts[which, None], layout.width)
        return TableInputs(layout, plain, places)

    def telling_features(self, graph: Graph) -> tuple[int, np.ndarray]:
        """The columns' main inputs and their labels. A time is left out, since new rows will always be later.

        So is a text, which has a note of its own, and whose scores for a rare class would look strange.
        """
        untimed = {c.name for c in self.encodings if not getattr(c, "held", False) and c.field != "text"}
        main = [place for place, each in enumerate(self.plain) if not each.tier and self.owners[place] in untimed]
        return 0, np.array([*spread_out(main, _TELLING), *range(self.layout.dense, self.layout.width)[:_TELLING]], int)

    def check(self) -> None:
        require(0 < len({column.name for column in self.columns}) == len(self.columns), "columns have own names")
        made = [each.name for each in self.made]
        inputs = [column.name for column in self.made_inputs]
        require(are_sound(self.made) and self.named.keys().isdisjoint(made), "made columns follow their operands")
        require(len(set(inputs).intersection(made)) == len(inputs), "made inputs have formulas")
        require(set(self.only_operands) <= set(self.operands) <= self.named.keys(), "operands are given")
        amounts = [*self.made_inputs, *(self.named[name] for name in self.operands)]
        require(not any(column.discrete for column in amounts), "columns are made of amounts")
        for column in (*self.columns, *self.made_inputs):
            column.check()

    @cached_property
    def _batches(self) -> tuple[Batch, Batch, np.ndarray]:
        """With the first input of each one-hot block."""
        starts = np.array([*accumulate((len(each.names) for each in self.one_hot), initial=self.layout.dense)])
        return Batch([each.term for each in self.plain]), Batch([each.term for each in self.one_hot]), starts
