"""What each column is likely for: an input, the target, or something to leave out."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from annstudio.data.columns import Column
from annstudio.data.encodings import ENCODINGS, kind_of
from annstudio.data.table import Table

SAMPLE_ROWS = 5_000
FEWEST_ROWS = 20  # in fewer, a pattern may well be chance
EMPTY, CONSTANT = "It is empty.", "Every row has the same value."

_ID_WORDS = {"id", "uid", "uuid", "guid", "key", "identifier", "serial", "barcode", "accession", "mrn"}
_NUMBER_WORDS = {"no", "nr", "num", "number", "#", "code", "ref"}
_ROW_WORDS = {"row", "rownames", "rowname", "index", "idx", "unnamed", "obs", "observation", "record", "case", "sample"}
_GROUP_WORDS = {"patient", "subject", "participant", "site", "individual", "customer", "user", "animal", "person"}
_REMARK_WORDS = {"comment", "comments", "note", "notes", "remark", "remarks", "description"}
_CLASS_WORDS = {"class", "label", "category", "type", "code", "digit", "species", "group", "cluster", "cultivar"}
_COUNT_WORDS = {"count", "counts", "number", "num", "n", "total", "visits", "days", "years", "age", "amount"}
_TARGET_WORDS = ("target", "label", "class", "outcome", "response", "diagnosis", "species", "survived", "churn")


def suggest_columns(table: Table) -> tuple[Column, ...]:
    """Each column's kind and default role. None is the target yet."""
    columns = []
    for name, series in table.series.items():
        kind = kind_of(series, table.format_of(name))
        reason = _WHY_LEFT_OUT.get(kind, _why_empty)(series)
        columns.append(Column(name, kind, "ignored" if reason else "input", reason))
    return tuple(columns)


def target_kind(table: Table, name: str) -> str:
    """Whether predicting this column means choosing a class or giving a number."""
    series = table.series[name]
    if (kind := kind_of(series, table.format_of(name))) != "number":
        return "category" if kind == "text" else kind
    if _has_fractions(series.to_numpy()):
        return "number"
    counts = series.value_counts().sort_index()
    levels, rows, words = counts.index.to_numpy(float), counts.sum(), set(_words(series))
    if len(levels) < 2 or (levels % 1).any():
        return "number"
    if len(levels) == 2:
        return "category"
    if rows < 3 * len(levels) or words & _COUNT_WORDS:
        return "number"
    if words & _CLASS_WORDS and len(levels) <= 100:
        return "category"
    numbered = levels[0] in (-1, 0, 1) and levels[-1] - levels[0] == len(levels) - 1
    tails_off = levels[0] == 0 and len(levels) > 3 and counts.iloc[-1] < min(counts.iloc[-2], counts.max() / 8)
    few = len(levels) <= 3 or (numbered and len(levels) <= 5 and not tails_off)
    even = numbered and len(levels) <= 10 and counts.min() > counts.max() / 2 and not words & {"rating", "score"}
    return "category" if few or even else "number"


def likely_target(table: Table, columns: Sequence[Column]) -> str:
    """A column named like a target or like the table, or else the last usable one."""
    usable = [c.name for c in columns if c.role != "ignored" and ENCODINGS[c.kind].predictable] or [
        c.name for c in columns
    ]
    for words in [*([word] for word in _TARGET_WORDS), _words_in(table.name)]:
        for name in usable:
            if words and _words(table.series[name]) == words:
                return name
    return usable[-1]


def _words(series: pd.Series) -> list[str]:
    return _words_in(str(series.name))


def _words_in(name: str) -> list[str]:
    """A name such as "PassengerId" has two."""
    return re.findall(r"[^\W\d_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _is_named_identifier(words: list[str]) -> bool:
    if not words:
        return False
    of_a_thing = len(words) == 2 and words[0] in _ROW_WORDS | _GROUP_WORDS and words[1] in _NUMBER_WORDS
    run_together = words[-1].endswith("id") and words[-1][:-2] in _ROW_WORDS | _GROUP_WORDS
    return words[-1] in _ID_WORDS or words[0] == "id" or of_a_thing or run_together


def _has_fractions(values: np.ndarray) -> bool:
    return bool((np.floor(values[:SAMPLE_ROWS]) < values[:SAMPLE_ROWS]).any())


def _why_empty(series: pd.Series) -> str:
    values = series.to_numpy()
    gaps = pd.isna(values)
    values = values[~gaps] if gaps.any() else values
    if not len(values):
        return EMPTY
    if (values == values[0]).all():
        return "" if gaps.any() and len(values) > 1 and gaps.mean() > 0.05 else CONSTANT
    return ""


def _why_numbers_are_left_out(series: pd.Series) -> str:
    if (reason := _why_empty(series)) or _has_fractions(series.to_numpy()):
        return reason
    values = series.dropna().to_numpy()
    words = _words(series)
    named_as_rows = set(words) <= _ROW_WORDS | _NUMBER_WORDS | _GROUP_WORDS | {"column", "n"}
    measures = {"x", "t", "time", "day", "week", "month", "year", "age", "hour", "minute", "second", "step", "dose"}
    counts_rows = values[0] in (0, 1) and (np.diff(values) == 1).all()
    if counts_rows and (named_as_rows or (len(values) >= FEWEST_ROWS and not measures & set(words))):
        return "It only numbers the rows."
    if _is_named_identifier(words) and len(pd.unique(values)) > min(FEWEST_ROWS, len(values) / 2):
        return "It is an identifier: it names a row, and says nothing about it."
    if words and named_as_rows and len(values) >= FEWEST_ROWS and len(pd.unique(values)) == len(values):
        return "It is an identifier: it names a row, and says nothing about it."
    return ""


def _why_text_is_left_out(series: pd.Series) -> str:
    counts = series.value_counts(sort=False)
    counts = counts[counts > 0]
    filled, words = counts.sum(), _words(series)
    if not filled:
        return EMPTY
    if len(counts) == 1:  # a tick in some rows and nothing in the others does tell them apart
        return "" if 1 < filled < 0.95 * len(series) else CONSTANT
    unshared = (counts == 1).sum() / filled  # about the chance that a new row's value was never seen
    wordy = np.mean([str(text).count(" ") + 1 for text in counts.index[:200]]) >= 4
    if (wordy and unshared > 0.5 and filled >= 5) or (set(words) & _REMARK_WORDS and (wordy or unshared > 0.2)):
        return "It holds names, addresses or a few remarks, so it is not read as text."
    if unshared > 0.8 and filled >= 10:
        return "It is an identifier: nearly every row has its own value."
    if _is_named_identifier(words) and len(counts) > min(FEWEST_ROWS, filled / 2) and filled < 10 * len(counts):
        return "It is an identifier: it names a row, and says nothing about it."
    return ""


_WHY_LEFT_OUT = {"number": _why_numbers_are_left_out, "category": _why_text_is_left_out}
