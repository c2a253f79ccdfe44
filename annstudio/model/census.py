"""What a model remembers of its table as a whole. Nothing in it is any one row's."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from annstudio.archive import require
from annstudio.data.encoder import Cells, Encoder
from annstudio.data.encodings.number import Number
from annstudio.data.evidence.variables import spread_out
from annstudio.data.new_rows import Expected
from annstudio.data.quantities import ranks
from annstudio.data.table import ColumnFormat, Content
from annstudio.facts import Fact
from annstudio.model.correlations import Correlations
from annstudio.model.sketch import Sketch
from annstudio.model.tallies import Tally

_SAMPLE_ROWS, _SAMPLE_CELLS = (500, 4000), 400_000
_SUMMED_COLUMNS = 8
_DROPPED = np.uint64(12)  # bits of the checksum, so that JSON holds it exactly


class Census(Struct, frozen=True, omit_defaults=True):
    targets: tuple[tuple[str, Content, ColumnFormat], ...] = ()  # how their cells are read
    tallies: dict[str, Tally] = {}
    correlations: Correlations | None = None
    rows: int = 0  # that were learned from
    extremes: dict[str, tuple[float, float]] = {}  # of the targets that are amounts, rounded outwards
    per_subject: float = 1.0  # how many rows share a subject with the average row
    table_rows: int = 0  # that had a known target, even if they were left out...
    checksum: int = 0  # ...one sum over them all...
    sketch: Sketch | None = None  # ...and what tells a part of them

    @classmethod
    def take(
        cls,
        encoder: Encoder,
        targets: Expected,
        values: Mapping[str, Any],
        rows: np.ndarray,
        truth: np.ndarray,
        groups: np.ndarray,
    ) -> "Census":
        """`truth` and `groups` are for each of the `rows`."""
        if not encoder.columns:
            return cls(tuple(targets))
        count = min(len(rows), int(np.clip(_SAMPLE_CELLS // len(encoder.columns), *_SAMPLE_ROWS)))
        some = np.random.default_rng(0).choice(len(rows), count, replace=False)
        cells = encoder.cells({name: values[name][rows[some]] for name in encoder.named})
        # New rows always come later, so a time says nothing by being different.
        timeless = [c for c in encoder.columns if (not c.held if isinstance(c, Number) else c.discrete)]
        subjects = np.unique(groups[some], return_inverse=True)[1]
        cells = {c.name: c.tallied(cells[c.name]) for c in timeless}
        tallies = {c.name: Tally.of(c, cells[c.name], _likeness(cells[c.name], subjects)) for c in timeless}
        amounts = [c.name for c in timeless if not c.discrete and _varies(cells[c.name])]
        correlations = Correlations.fit(amounts, np.array([cells[name] for name in amounts]).T)
        extremes = {name: _extremes(own) for (name, *_), own in zip(targets, truth.T, strict=False) if truth.ndim > 1}
        return cls(tuple(targets), tallies, correlations, len(rows), extremes, _per_subject(groups))

    def with_checksum(
        self, encoder: Encoder, values: Mapping[str, Any], truth: np.ndarray, rows: np.ndarray
    ) -> "Census":
        if not encoder.columns:
            return self
        cells = {name: encoder.named[name].read(values[name][rows]) for name in _summed(encoder)}
        hashes = _hashes(encoder, cells, truth[rows])
        return replace(self, table_rows=len(rows), checksum=int(hashes.sum() >> _DROPPED), sketch=Sketch.of(hashes))

    def span(self, column: Number) -> tuple[float, float]:
        """Where a column's values usually lie."""
        tally = self.tallies.get(column.name)
        return tally.usual if tally and tally.usual else (column.low, column.high)

    def strangeness(self, cells: Cells) -> np.ndarray | float:
        found = self.correlations
        return found.strangeness(np.array([cells[name] for name in found.columns]).T) if found else 0.0

    def drift(self, encoder: Encoder, cells: Cells, rows: int) -> list[Fact]:
        """A model of format 1 has no tallies, and knows only the ranges of its amounts in about so many `rows`."""
        tallies = self.tallies
        if not self.rows:
            amounts = [column for column in encoder.columns if isinstance(column, Number) and not column.held]
            tallies = {column.name: Tally.of_range(column, rows) for column in amounts}
            cells = {name: cells[name][np.isfinite(cells[name])] for name in tallies}
        found = (
            tally.drift(column, column.tallied(cells[name]), len(tallies), self.per_subject, self.rows or rows)
            for name, tally in tallies.items()
            for column in [encoder.named[name]]
        )
        return list(filter(None, found))

    def learned(self, encoder: Encoder, cells: Cells, truth: np.ndarray) -> slice:
        """Where the whole training table stands among some labelled rows, as it does in a file that has grown."""
        if (count := self.table_rows) < 1 or not encoder.columns:
            return slice(0)
        sums = np.concatenate([np.zeros(1, np.uint64), _hashes(encoder, cells, truth).cumsum()])
        starts = np.flatnonzero((sums[count:] - sums[:-count]) >> _DROPPED == self.checksum)
        return slice(starts[0], starts[0] + count) if len(starts) else slice(0)

    def share_learned(self, encoder: Encoder, cells: Cells, truth: np.ndarray) -> float:
        """About how much of some labelled rows is from the training table, if any clearly is."""
        return self.sketch.share_of(_hashes(encoder, cells, truth)) if self.sketch and encoder.columns else 0.0

    def check(self, encoder: Encoder) -> None:
        named = {*self.tallies, *(self.correlations.columns if self.correlations else ())}
        require(named <= encoder.named.keys() and self.per_subject >= 1, "the census is of its columns")
        require(self.rows >= bool(self.tallies), "the census counts rows")
        for part in filter(None, (*self.tallies.values(), self.correlations, self.sketch)):
            part.check()


def _extremes(values: np.ndarray) -> tuple[float, float]:
    step = 10.0 ** np.floor(np.log10(np.ptp(values) / 10))
    return float(np.floor(values.min() / step) * step), float(np.ceil(values.max() / step) * step)


def _varies(cells: np.ndarray) -> bool:
    return len(known := cells[np.isfinite(cells)]) > 0 and known.min() < known.max()


def _per_subject(groups: np.ndarray) -> float:
    return float(np.square(np.bincount(groups)).sum() / len(groups))


def _likeness(cells: np.ndarray, subjects: np.ndarray) -> float:
    """The intraclass correlation, by ranks."""
    if (size := _per_subject(subjects)) < 1.05 or not (ranked := ranks(cells)).any():
        return 0.0
    effect = np.square(np.bincount(subjects, ranked)).sum() / np.square(ranked).sum()
    return round(float(np.clip((effect - 1) / (size - 1), 0, 1)), 3)


def _summed(encoder: Encoder) -> list[str]:
    return spread_out(list(encoder.named), _SUMMED_COLUMNS)


def _hashes(encoder: Encoder, cells: Cells, truth: np.ndarray) -> np.ndarray:
    """(rows,). Single precision, so that saving a file again does not change them."""
    hashes: Any = np.uint64(1)
    for own in (
        *(encoder.named[name].gist(cells[name]) for name in _summed(encoder)),
        truth.reshape(len(truth), -1)[:, 0],
    ):
        bits = np.nan_to_num(own.astype(float).clip(-1e38, 1e38), nan=-1e37).astype(np.float32)
        bits = (bits + np.float32(0)).view(np.uint32)  # -0 becomes 0
        hashes = (hashes + bits.astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    return hashes
