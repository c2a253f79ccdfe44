"""What every encoding is: plain data, fitted once and saved with the model, and its arithmetic as terms."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from msgspec import Struct

from annstudio.data.table import ColumnFormat, Content
from annstudio.engine.terms import Term

Note = tuple[Term, str]
"""When an answer is less sure, and why, in a few words."""


class Budget(NamedTuple):
    """How many ramps or labels one column may have."""

    ramps: int
    labels: int
    columns: int = 1  # that share the few notes which ordinary rows may get
    clock: str = ""  # the column along which new rows will come later
    scaled: bool = True  # or else amounts go in as they are
    softened: bool = True
    latest: np.ndarray | None = None  # under a split by time, marks the last few rows


class Input(NamedTuple):
    """One input of the network. With `knots`, more follow: ramps that climb from -0.5 to 0.5 between each two."""

    name: str
    term: Term
    tier: int = 0  # all columns' inputs of one tier come before those of the next
    knots: tuple[float, ...] = ()


class OneHot(NamedTuple):
    """An input for each name. The one whose place the term gives is 1; a negative place sets none."""

    names: list[str]
    term: Term


class Encoding(Struct, frozen=True, dict=True, tag=True):
    """Subclass it, or one of its kinds, in a file of this package; the window, saved files and exports then know it.

    A value is what `content` is read as, or what a form gives. A cell is the number that `read` makes of it, or a
    record of numbers, which terms take a `part` at a time.
    """

    kind: ClassVar[str]  # a column's kind in a design
    title: ClassVar[str]
    help: ClassVar[str]
    icon: ClassVar[str]
    field: ClassVar[str]  # how its cells are typed, in the window and the exports: number, date, time or label
    discloses: ClassVar[str] = "no value"  # what a saved one tells of the column, if it has no choices
    discrete: ClassVar[bool] = False  # its values have no order
    predictable: ClassVar[bool] = True  # it may be a target

    name: str
    format: ColumnFormat

    @classmethod
    def suits(cls, cells: pd.Series, format: ColumnFormat) -> bool:
        """Whether a column can be encoded so. Number and Category are asked last."""
        raise NotImplementedError

    @classmethod
    def accepts(cls, cells: pd.Series, format: ColumnFormat) -> bool:
        """Whether a person may choose it for a column."""
        return cls.suits(cells, format)

    @classmethod
    def fit(cls, name: str, cells: pd.Series, format: ColumnFormat, budget: Budget) -> Self:
        """`cells` are only those that will be learned from."""
        raise NotImplementedError

    @classmethod
    def written(cls, value: Any, format: ColumnFormat) -> str:
        """As a person would type it."""
        raise NotImplementedError

    @property
    def content(self) -> Content:
        raise NotImplementedError

    @property
    def typical(self) -> Any:
        raise NotImplementedError

    @property
    def choices(self) -> list[str]:
        """What there is to pick from, as it is written, if it is picked."""
        return []

    @property
    def disclosure(self) -> str:
        return ", ".join(self.choices) or self.discloses

    @property
    def remark(self) -> str:
        """A sentence on what fitting it left out, if anything."""
        return ""

    @property
    def method(self) -> list[str]:
        """What was done to it, in clauses for a paper's methods."""
        return []

    def read(self, values: Any) -> np.ndarray:
        raise NotImplementedError

    def inputs(self, x: Term) -> Sequence[Input | OneHot]:
        raise NotImplementedError

    def notes(self, x: Term) -> Sequence[Note]:
        raise NotImplementedError

    def gist(self, cells: np.ndarray) -> np.ndarray:
        """One number for each cell, by which a row can be recognised."""
        return cells

    def tallied(self, cells: np.ndarray) -> np.ndarray:
        """What is counted to find drift: amounts, or the places of labels."""
        return cells

    def file_note(self, cells: np.ndarray) -> str:
        """What many new cells show together, though each may be usual."""
        return ""

    def tour(self, cells: pd.Series) -> list[Any]:
        """A few values that show what the column does."""
        raise NotImplementedError

    def check(self) -> None:
        """Raises ValueError if, as read from a file, it could not have been fitted."""
