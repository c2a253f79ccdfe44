"""A table's rows, ready for a network. They are held compactly; ramps and one-hot inputs are expanded on demand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from annstudio.engine.shapes import Features
from annstudio.engine.site import Call, run

_EXPANDED_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Layout:
    """A row of inputs is its plain features, its ramps, its labels, and a constant 1."""

    width: int
    plain: int
    ramp_slopes: np.ndarray  # (numbers, ramps); the numbers are the first plain features
    ramp_offsets: np.ndarray  # (ramps,)

    @property
    def dense(self) -> int:
        """How many inputs come before the labels."""
        return self.plain + len(self.ramp_offsets)


@dataclass(frozen=True)
class TableInputs:
    layout: Layout
    plain: np.ndarray  # (rows, layout.plain) float32
    places: np.ndarray  # (rows, categories): the input that each category sets to 1
    expanded: np.ndarray | None = None  # (rows, layout.width + 1)

    @classmethod
    def of(cls, plain: np.ndarray) -> "TableInputs":
        """Rows of numbers that are ready as they are."""
        layout = Layout(plain.shape[1], plain.shape[1], np.empty((0, 0), np.float32), np.empty(0, np.float32))
        return cls(layout, plain, np.empty((len(plain), 0), np.int32))

    @property
    def shape(self) -> Features:
        return Features(self.layout.width)

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in (self.plain, self.places, self.expanded) if array is not None)

    def __len__(self) -> int:
        return len(self.plain)

    def without_ramps(self) -> "TableInputs":
        layout, ramps = self.layout, len(self.layout.ramp_offsets)
        straight = Layout(layout.width - ramps, layout.plain, layout.ramp_slopes[:, :0], layout.ramp_offsets[:0])
        return TableInputs(straight, self.plain, self.places - ramps) if ramps else self

    def for_many_passes(self) -> "TableInputs":
        """Expanded once and for all, if that takes little more memory."""
        if 4 * len(self) * self.layout.width > max(_EXPANDED_BYTES, self.plain.nbytes):
            return self
        return replace(self, expanded=self.matrix(np.arange(len(self))))

    def matrix(self, rows: np.ndarray) -> np.ndarray:
        """(rows, width + 1)."""
        matrix = np.ones((1, len(rows), self.layout.width + 1), np.float32)
        run(self.gather(rows[None], matrix.mT))
        return matrix[0]

    def features(self, which: Sequence[int], rows: slice) -> np.ndarray:
        """(rows, which): some inputs that are not ramps, plain ones first."""
        plain, given = [place for place in which if place < self.layout.plain], self.plain[rows]
        found = np.zeros((len(given), len(which) + 1), np.float32)  # the last takes the labels that are not wanted
        found[:, : len(plain)] = given if len(plain) == self.layout.plain else given[:, plain]
        if len(plain) < len(which):
            slots = np.full(self.layout.width + 1, len(which))
            slots[list(which[len(plain) :])] = range(len(plain), len(which))
            np.put_along_axis(found, slots[self.places[rows]], 1, 1)
        return found[:, :-1]

    def gather(self, rows: np.ndarray, out: np.ndarray) -> list[Call]:
        out = out.mT  # (members, batch, width + 1), contiguous
        if self.expanded is not None:
            return [_taking(self.expanded, rows, out)]
        layout = self.layout
        labels = layout.dense
        plain = np.empty((*rows.shape, layout.plain), np.float32)
        calls: list[Call] = [_taking(self.plain, rows, plain), partial(np.copyto, out[..., : layout.plain], plain)]
        if labels > layout.plain:
            ramps = np.empty((*rows.shape, labels - layout.plain), np.float32)
            calls += [
                partial(np.matmul, plain[..., : len(layout.ramp_slopes)], layout.ramp_slopes, ramps),
                partial(np.add, ramps, layout.ramp_offsets, ramps),
                partial(ramps.clip, np.float32(-0.5), np.float32(0.5), ramps),
                partial(np.copyto, out[..., layout.plain : labels], ramps),
            ]
        if self.places.shape[1]:
            places = np.empty((*rows.shape, self.places.shape[1]), np.int32)
            cells = np.empty(places.shape, np.intp)
            starts = np.arange(rows.size).reshape(*rows.shape, 1) * out.shape[-1]
            calls += [
                partial(out[..., labels:-1].fill, 0),
                _taking(self.places, rows, places),
                partial(np.add, places, starts, cells),
                partial(out.reshape(-1, copy=False).put, cells, 1),
            ]
        return calls


def _taking(source: np.ndarray, rows: np.ndarray, out: np.ndarray) -> Call:
    return partial(source.take, rows, 0, out, "clip")  # the default mode copies through a temporary array
