"""A column of labels. A cell is a label's place, or UNSEEN or GAP."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from annstudio.data.encodings.encoding import Budget, Encoding, Input, Note, OneHot
from annstudio.data.encodings.number import Number
from annstudio.data.encodings.time import Time
from annstudio.data.labels import GAP, UNSEEN, Label, Lookup, as_label
from annstudio.data.table import ColumnFormat, Content
from annstudio.engine.terms import Term, term

_FEWEST_ROWS, _LEAST_SHARE = 5, 0.3  # a label with neither could point to a person, and teaches little
_FACTOR_LEVELS = 8  # in a small experiment, every level of a factor has few rows
_FALSE_NOTES = 0.02
_TOUR = 12


class Category(Encoding, frozen=True):
    """One input for each label, commonest first, and one for a gap if it had any. Any other value sets none of them."""

    kind = "category"
    title = "Category"
    help = "Each value becomes an input of its own (one-hot)."
    icon = "tag"
    field = "label"
    discrete = True

    labels: tuple[Label, ...]
    gaps: bool
    complete: bool  # false if the rarest values were given no input
    quiet: bool = False  # so many ordinary rows have another value that it earns no note

    @classmethod
    def suits(cls, cells: pd.Series, format: ColumnFormat) -> bool:
        return cells.dtype.kind != "M"

    @classmethod
    def fit(cls, name: str, cells: pd.Series, format: ColumnFormat, budget: Budget) -> Self:
        codes, found = pd.factorize(cells)
        counts = np.bincount(codes + 1, minlength=len(found) + 1)
        gaps, counts = counts[0], counts[1:]
        order = np.argsort(-counts, kind="stable")
        fewest = min(_FEWEST_ROWS, _LEAST_SHARE * len(cells))
        if 0 < len(counts) <= _FACTOR_LEVELS and _are_codes([str(label) for label in found]):
            fewest = min(fewest, max(2, counts.mean() / 2))
        order = order[: min(budget.labels, int(np.count_nonzero(counts >= fewest)))]
        others = int(counts.sum() - counts[order].sum())
        quiet = others >= max(_FEWEST_ROWS, _FALSE_NOTES * len(cells) / budget.columns**0.5)
        return cls(name, format, tuple(map(as_label, found[order])), bool(gaps), not others, quiet)

    @classmethod
    def written(cls, value: Any, format: ColumnFormat) -> str:
        """Without the reader's remark on a label's capitals."""
        if isinstance(value, str | bool):
            return re.sub(r" \(capitals: [\d ]+\)$", "", str(value))
        return (Time if format.clock else Number).written(value, format)

    @cached_property
    def content(self) -> Content:
        """Numbers that stand for categories are still written as numbers: 0,5 or 5%."""
        return "number" if self.labels and not any(isinstance(label, str | bool) for label in self.labels) else "text"

    @property
    def typical(self) -> Label | None:
        return next(iter(self.labels), None)

    @property
    def choices(self) -> list[str]:
        return [self.written(label, self.format) for label in self.labels]

    @property
    def remark(self) -> str:
        return f"Its rarest values are not told apart, nor kept in the model: it has {len(self.labels):,} others." * (
            not self.complete
        )

    @property
    def method(self) -> list[str]:
        return ["categories were one-hot coded", *["missing values were flagged"] * self.gaps]

    def read(self, values: Any) -> np.ndarray:
        return self._lookup(values)

    def inputs(self, x: Term) -> Sequence[Input | OneHot]:
        names = [f"{self.name} = {label}" for label in self.labels]
        if self.gaps:
            return [OneHot([*names, f"{self.name} is missing"], term("where", term("equal", x, GAP), len(names), x))]
        return [OneHot(names, x)]

    def notes(self, x: Term) -> Sequence[Note]:
        unseen = f"this {self.name} was {'not' if self.complete else 'seldom or never'} seen in training"
        notes = [(term("equal", x, GAP), f"{self.name} is missing")]
        return notes if self.quiet else [*notes, (term("equal", x, UNSEEN), unseen)]

    def tour(self, cells: pd.Series) -> list[Any]:
        return list(self.labels[:_TOUR])

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self.labels)


def _are_codes(labels: list[str]) -> bool:
    """Such as A, III or Block 2, which name nobody."""
    shared = next((at for at, own in enumerate(zip(*labels, strict=False)) if len(set(own)) > 1), 0)
    return all(re.fullmatch(r".{0,2}|[IVX]+|\d\d?\.0", label[shared:]) for label in labels)
