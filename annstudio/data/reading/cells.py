"""Cells as a file holds them, before anything is decided about what they mean."""

from __future__ import annotations

import datetime
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from annstudio import limits
from annstudio.data.table import DecimalMark, Decision
from annstudio.errors import StudioError

LISTED = 50  # the most cells or rows that one decision lists

NINES = str.maketrans("12345678", "99999999")
# Full-width letters and digits become the usual ones, and spaces of no width go.
_LOOKALIKES = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0xFEFF: None, 0x200B: None}
_NUMBER_TYPES = (int, float, np.integer, np.floating)


@dataclass(frozen=True, eq=False)
class Cells:
    """One column. Each distinct text is held once, so that it is looked at once."""

    codes: np.ndarray  # (rows,) places in `words`, or -1
    words: np.ndarray  # (distinct,) trimmed texts, none of them empty
    numbers: np.ndarray | None = None  # (rows,) the cells that came as numbers, and NaN elsewhere

    @classmethod
    def of(cls, values: np.ndarray | pd.Categorical) -> Cells:
        if isinstance(values, pd.Categorical):
            codes, distinct = values.codes, values.categories.to_numpy(object)
        elif values.dtype.kind in "iuf":
            return cls(np.full(len(values), -1, np.int8), np.empty(0, object), values.astype(float))
        else:
            codes, distinct = pd.factorize(values.astype(object, copy=False))
        numbers = None
        if pd.api.types.infer_dtype(distinct) != "string":
            numeric = np.array([_is_number(cell) for cell in distinct], bool)
            if numeric.any():
                numbers = spread(np.where(numeric, distinct, np.nan).astype(float), codes, np.nan)
            distinct = ["" if is_number else text_of(cell) for cell, is_number in zip(distinct, numeric, strict=True)]
        words = np.array([tidied(word) for word in distinct], object)
        return cls(codes, words, numbers).keeping(words != "")

    @classmethod
    def joined(cls, parts: Sequence[Cells]) -> Cells:
        if len(parts) == 1:
            return parts[0]
        places, words = pd.factorize(np.concatenate([part.words for part in parts]))
        moved = np.split(places.astype(np.int32), np.cumsum([len(part.words) for part in parts])[:-1])
        codes = np.concatenate([spread(new, part.codes, -1) for new, part in zip(moved, parts, strict=True)])
        if all(part.numbers is None for part in parts):
            return cls(codes, words)
        return cls(codes, words, np.concatenate([part.given_numbers() for part in parts]))

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def counts(self) -> np.ndarray:
        """(distinct,) how many cells hold each word."""
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.words))

    @cached_property
    def shapes(self) -> tuple[np.ndarray, np.ndarray]:
        """Each word's place among the shapes, and the shapes: "$17,050" has the shape "$99,090".

        A million numbers or dates have few shapes, so a pattern is matched once a shape, not once a cell.
        """
        places, shapes = pd.factorize(np.array(translated(self.words, NINES), object))
        powered = np.array([shape.endswith(("m9", "ft9")) and shape[0].isdigit() for shape in shapes], bool)[places]
        if not powered.any():
            return places, shapes
        spelled = shapes[places]  # the digit of m2 is part of a unit
        spelled[powered] = [
            shape[:-1] + word[-1] for shape, word in zip(spelled[powered], self.words[powered], strict=True)
        ]
        return pd.factorize(spelled)

    def filled(self) -> np.ndarray:
        return self.codes >= 0 if self.numbers is None else (self.codes >= 0) | ~np.isnan(self.numbers)

    def given_numbers(self) -> np.ndarray:
        return np.full(len(self), np.nan) if self.numbers is None else self.numbers

    def holding(self, chosen: np.ndarray | Sequence[bool]) -> np.ndarray:
        """(rows,) whether each cell holds one of the chosen words."""
        return spread(np.asarray(chosen, bool), self.codes, False)

    def keeping(self, chosen: np.ndarray) -> Cells:
        """With only the chosen words: the cells that held the others are empty."""
        renumbered = np.where(chosen, np.cumsum(chosen) - 1, -1).astype(np.int32)
        return Cells(spread(renumbered, self.codes, -1), self.words[chosen], self.numbers)

    def take(self, rows: np.ndarray | slice) -> Cells:
        taken = Cells(self.codes[rows], self.words, None if self.numbers is None else self.numbers[rows])
        return taken.keeping(taken.counts > 0)

    def filled_down(self, rows: np.ndarray) -> Cells:
        """Each of the (rows,) that are marked takes the last cell above it that is not."""
        return self.take(np.maximum.accumulate(np.where(rows, 0, np.arange(len(self)))))

    def as_text(self) -> Cells:
        """With the numbers written out as words."""
        if self.numbers is None:
            return self
        codes, numbers = pd.factorize(self.numbers)
        words = np.concatenate([self.words, np.array([text_of(number) for number in numbers.tolist()], object)])
        return Cells(np.where(codes >= 0, codes + len(self.words), self.codes), words)

    def texts(self, rows: np.ndarray | slice) -> list[str]:
        codes = self.codes[rows].tolist()
        numbers = [np.nan] * len(codes) if self.numbers is None else self.numbers[rows].tolist()
        return [
            self.words[code] if code >= 0 else text_of(number) if number == number else ""
            for code, number in zip(codes, numbers, strict=True)
        ]


@dataclass(eq=False)
class Grid:
    """Every cell of a file or sheet, from its first row."""

    columns: list[Cells]
    decisions: list[Decision] = field(default_factory=list)
    sheets: tuple[str, ...] = ()
    sheet: str = ""
    separator: str = ""  # none in a workbook

    @property
    def usual_decimal(self) -> DecimalMark:
        return "," if self.separator == ";" else "."

    @cached_property
    def filled(self) -> np.ndarray:
        """(rows,) how many cells of each row hold something."""
        return sum((column.filled() for column in self.columns), np.zeros(len(self.columns[0]), np.int32))

    def rows(self, places: np.ndarray) -> list[tuple[str, ...]]:
        return list(zip(*(column.texts(places) for column in self.columns), strict=True))


def spread(by_word: np.ndarray, codes: np.ndarray, empty: Any) -> np.ndarray:
    """(rows,) each cell's entry in `by_word`, and `empty` where its code is -1."""
    if not len(by_word):
        return np.full(len(codes), empty, by_word.dtype)
    return np.append(by_word, np.array([empty], by_word.dtype))[codes]


def translated(words: np.ndarray | list[str], table: dict[int, Any]) -> list[str]:
    return "\0".join(words).translate(table).split("\0") if len(words) else []


def tidied(text: str) -> str:
    """Trimmed, and with letters that look alike written alike."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_LOOKALIKES)
    return text.replace("\0", "").strip().removesuffix("\x1a")  # with which DOS ended a file


def text_of(cell: Any) -> str:
    if isinstance(cell, float | np.floating):
        return str(cell).removesuffix(".0")
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(cell)


def quoted(texts: Iterable[str], most: int = 4, joint: str = "and") -> str:
    """“a”, “b” and 3 more."""
    texts = list(texts)
    shown = [f"“{' '.join(text[:60].split())}{'…' * (len(text) > 60)}”" for text in texts[:most]]
    shown += [f"{len(texts) - most:,} more"] * (len(texts) > most)
    return f" {joint} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(count: int | np.integer, thing: str) -> str:
    return f"1 {thing}" if count == 1 else f"{count:,} {thing}s"


def check_size(rows: int, columns: int) -> None:
    for count, most, what in (
        (rows, limits.ROWS, "rows"),
        (columns, limits.COLUMNS, "columns"),
        (rows * columns, limits.CELLS, "cells"),
    ):
        if count > most:
            raise StudioError(f"This table has more than {most:,} {what}, the most that can be opened. Use a part.")


def _is_number(cell: Any) -> bool:
    """Whole numbers too long for a float are codes, and stay text."""
    exact = not isinstance(cell, int | np.integer) or abs(int(cell)) < 2**53
    return isinstance(cell, _NUMBER_TYPES) and not isinstance(cell, bool) and exact
