"""Finds the columns that mark a subject, such as a patient with several rows, and those that name people."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from annstudio.data.columns import Column
from annstudio.data.evidence.panels import is_counted_off, is_panel
from annstudio.data.evidence.probe import features, fit, level_means, probed, responses
from annstudio.data.evidence.variables import (
    Variable,
    labelled,
    sample,
    sample_of_levels,
    spread_out,
    variable,
    variables,
)
from annstudio.data.quantities import ranks
from annstudio.data.table import Table
from annstudio.engine.cores import computing

_GLANCE_ROWS = 500
_SAMPLE_ROWS = 3000
_MOST_CANDIDATES = 12
_MOST_COMPARED = 100
_FEWEST = 5  # subjects: fewer cannot be split
_FEWEST_INDEXED = 10  # with an index and nothing else, fewer are as likely the levels of an experiment's factor
_FEWEST_EVEN = 20  # the same for levels of equal size
_MANY = 42  # effective levels: more than the districts or brands of an ordinary category
_LONG_NUMBER = 10_000  # amounts of so many digits seldom repeat
_CODE = 10**6  # numbers this long that all have about as many digits are seldom measurements
_ALIKE = 0.1  # the intraclass correlation from which knowing the subject flatters a score
_SURE = 4.0  # standard errors; high, since every column is tried
_FEWEST_NAMES = 40  # values of a text column: fewer are the labels of a category, however small the table
_PERIOD = re.compile(
    r"(19|20)\d\d\W?[qmw]?\d\d?$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)|q[1-4]\W"
    r"|(mon|tue|wed|thu|fri|sat|sun)([a-z]*day|s|rs?)?\.?$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Candidate:
    """A column that may be a marker, and what the others do within its levels."""

    marker: Variable
    names: list[Variable]  # constant within a level, and only another name for it
    traits: list[Variable]  # constant within a level, and saying something about it
    varying: list[Variable]
    indexed: bool  # some ordered column, such as a visit's number, never repeats within a level
    panel: bool  # and that column is a time
    counted_off: bool
    rows: np.ndarray
    y: np.ndarray


def subject_markers(table: Table, columns: Sequence[Column]) -> list[str]:
    """The column to split by, then any others that name the same subjects. Empty if rows have no subjects."""
    if not any(column.role == "target" for column in columns):
        return []
    rows, found = labelled(table, columns), []
    with computing():
        for marker in _repeating(table, columns, rows):
            candidate = _candidate(table, columns, marker, rows)
            if candidate and (likeness := _likeness_if_subject(candidate, columns, len(marker.levels))) is not None:
                # The finest wins, as a pig does over its litter, and then one that cannot be a quantity.
                merit = len(candidate.names + candidate.traits), round(likeness, 1), len(marker.levels), marker.nominal
                # A measurement can tell a few subjects apart too. If they have names besides, it stays an input.
                names = candidate.names
                if not names or _is_name(marker.take(candidate.rows), names[0], candidate.y):
                    names = [marker, *names]
                found.append((merit, [name.column.name for name in names]))
    return max(found, key=lambda entry: entry[0])[1] if found else []


def identifying(table: Table, columns: Sequence[Column]) -> list[str]:
    """The text inputs with so many values, of so few rows each, that they name people or places."""
    found = []
    for text in variables(table, [column for column in columns if column.kind == "category"], "input"):
        few = np.clip(len(text.levels) / 6, 5, 20)
        sparse = text.sizes[text.sizes <= few].sum() >= text.sizes.sum() / 2
        if len(text.levels) >= _FEWEST_NAMES and sparse and not _names_periods(table, text):
            found.append(text.column.name)
    return found


def _repeating(table: Table, columns: Sequence[Column], rows: np.ndarray) -> list[Variable]:
    """The whole columns of words or whole numbers in which most rows share their value with a few others."""
    glance, possible = sample(rows, _GLANCE_ROWS), []
    for column in columns:
        if column.role != "target" and column.kind in ("number", "category"):
            seen = variable(table, column, glance)
            if seen.whole and len(seen.levels) >= _FEWEST and _effective_levels(seen) >= 0.4 * len(seen.levels):
                possible.append(seen)
    possible.sort(key=lambda seen: (not seen.nominal, -_effective_levels(seen)))
    found: list[Variable] = []
    for seen in possible[: 4 * _MOST_CANDIDATES]:
        marker = variable(table, seen.column)
        shared = marker.sizes[marker.sizes > 1].sum() >= len(marker.values) / 2
        if shared and marker.whole and not _names_periods(table, marker):
            found.append(marker)
        if len(found) == _MOST_CANDIDATES:
            break
    return found


def _names_periods(table: Table, marker: Variable) -> bool:
    """Years, or text such as "March" and "1998 Q1". Periods share their rows' level too, but are no subjects."""
    if marker.could_be_years:
        return len(marker.levels) <= 150  # more are as likely serial numbers
    cells = table.series[marker.column.name].iloc[:_GLANCE_ROWS].dropna().unique() if marker.nominal else []
    return sum(bool(_PERIOD.match(str(cell))) for cell in cells) > 0.6 * len(cells)


def _candidate(table: Table, columns: Sequence[Column], marker: Variable, rows: np.ndarray) -> _Candidate | None:
    rows = sample_of_levels(marker, rows, _SAMPLE_ROWS)
    rows = rows[np.argsort(marker.values[rows], kind="stable")]
    marker = marker.take(rows)
    paired = np.diff(marker.values) == 0  # neighbours are now random pairs of one level
    if len(marker.levels) < _FEWEST or paired.sum() < 2 * _FEWEST:
        return None
    columns_compared = spread_out([c for c in columns if c.role != "target" and c != marker.column], _MOST_COMPARED)
    others = [variable(table, column, rows) for column in columns_compared]
    values = np.array([other.values for other in others]).reshape(len(others), len(rows))
    same, differing = _agreement(np.diff(values).compress(paired, 1))
    strangers = sample(np.arange(len(rows)), 2 * _GLANCE_ROWS)
    same_by_chance, differing_by_chance = _agreement(np.diff(values.take(strangers, 1)))
    constant = (differing <= 0.03 * differing_by_chance) & (differing_by_chance * paired.sum() >= 10)
    unrepeated = (same <= 0.2 * same_by_chance) & (same_by_chance > 0)
    indices = [others[at] for at in np.flatnonzero(unrepeated) if _is_index(others[at], same[at], paired.sum())]
    y = responses(variables(table, columns, "target", rows))
    panel = is_panel(marker, list(compress(others, same <= 0.2)), rows, y)
    if panel or any(_traces_paths(marker, index, y) for index in indices):
        marker = replace(marker, nominal=True)
    names = [other for other in compress(others, constant) if _is_name(other, marker, y)]
    traits = [other for other in compress(others, constant) if other not in names]
    varying = list(compress(others, ~constant))
    return _Candidate(marker, names, traits, varying, bool(indices), panel, is_counted_off(marker, rows), rows, y)


def _likeness_if_subject(candidate: _Candidate, columns: Sequence[Column], count: int) -> float | None:
    """How alike a subject's targets are, or None if the `count` levels are no subjects."""
    marker, y, sizes = candidate.marker, candidate.y, candidate.marker.sizes
    # What changes smoothly with a number is a function of it, as an age band is of age.
    traits = [t for t in candidate.traits if marker.nominal or not _is_smooth(marker, ranks(t.codes)[:, None])]
    even = sizes.var() <= 0.3 * sizes.mean()  # levels drawn at random would have a variance of their mean
    # A treatment has traits too, its factors, but each of them has half as many levels at most.
    enough = 2 if even or len(sizes) >= _FEWEST_INDEXED else 3
    telling = traits + [name for name in candidate.names if not name.nominal and name.levels[-1] >= _CODE]
    described = len(telling) >= enough and any(len(each.levels) > np.clip(len(sizes) / 2, 3, 10) for each in telling)
    effective = _effective_levels(marker) * count / len(sizes)
    numerous = bool(effective >= max(_FEWEST_EVEN if even else _MANY, 0.8 * sizes.mean()))
    likeness, sureness = _likeness(marker, y)
    numerous |= likeness > 0.999 and effective >= _FEWEST_INDEXED  # a target that is itself a trait
    indexed = candidate.panel or (candidate.indexed and len(sizes) >= _FEWEST_INDEXED)
    # An experiment would give each of its treatments as many rows.
    numerous |= candidate.counted_off and not even and effective >= _FEWEST_INDEXED
    if not (described or ((numerous or indexed) and not marker.could_be_calendar)):
        return None
    # Counts and amounts repeat too, but unevenly, and leave many rows alone.
    lonely = not marker.nominal and np.mean(sizes == 1) > 0.3
    uneven = not marker.nominal and effective < 0.65 * count
    if (lonely or uneven) and not (_is_serial(marker) or marker.levels[0] >= _LONG_NUMBER):
        return None
    # Subjects may be numbered from the youngest up, but their other traits do not follow their numbers.
    quantity = not marker.nominal and not (candidate.counted_off and traits) and _is_quantity(marker, y)
    if quantity or not (marker.nominal or candidate.varying):
        return None
    backed = described or candidate.panel or bool(traits) or (numerous and effective >= _MANY and bool(candidate.names))
    # Subjects are often numbered class by class, which would pass for a smooth effect.
    alike = np.isclose(np.diff(level_means(marker.codes, y, len(sizes)), axis=0), 0).all(1)
    if (even or traits) and alike.mean() > 0.5:
        marker = replace(marker, nominal=True)
        likeness, sureness = _likeness(marker, y)
    if not (backed or indexed or (sureness > 2 and not lonely)):
        return None

    # A trait with a value for each subject would explain the subjects away.
    known = candidate.varying + [trait for trait in candidate.traits if len(trait.levels) <= len(sizes) / 4]
    inputs = set(probed(columns))
    x = features([other for other in known if other.column in inputs], y)
    residuals = y - x @ fit(x, y)
    if not marker.nominal and len(traits) < 3 and _is_smooth(marker, y) and _is_smooth(marker, residuals):
        return None
    likeness, sureness = max((likeness, sureness), _likeness(marker, residuals))
    return likeness if backed or (likeness >= _ALIKE and sureness >= _SURE) else None


def _agreement(differences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each column, the shares of pairs that are equal and that differ. A pair with a gap is neither."""
    return np.mean(differences == 0, 1), np.mean(np.abs(differences) > 0, 1)


def _is_index(other: Variable, repeats: float, pairs: int) -> bool:
    by_chance = np.sum(other.sizes * (other.sizes - 1)) / len(other.values) ** 2
    return bool(not other.nominal and repeats <= 0.1 * by_chance and by_chance * pairs >= 7)  # e⁻⁷ is 1 in 1,000


def _traces_paths(marker: Variable, index: Variable, y: np.ndarray) -> bool:
    """Whether each level keeps to a path of its own along the index, while the levels zigzag as no quantity's do."""
    order = np.lexsort((index.values, marker.values))
    steps = np.abs(np.diff(y[order], axis=0)).sum(1)[np.diff(marker.values[order]) == 0]
    bends = np.diff(level_means(marker.codes, y, len(marker.levels)), 2, axis=0).sum(1)
    return bool(np.mean(bends[1:] * bends[:-1] < 0) >= 0.5 and np.median(np.abs(bends)) > 2 * np.median(steps))


def _effective_levels(marker: Variable) -> float:
    """The number of levels of equal size in which two rows would meet as often."""
    return float(marker.sizes.sum() ** 2 / np.square(marker.sizes).sum())


def _likeness(marker: Variable, y: np.ndarray) -> tuple[float, float]:
    """The intraclass correlation of y, and how many standard errors it is above 0.

    Each level is compared with the next, so that a smooth effect of a number counts for nothing.
    """
    sizes, freedom = marker.sizes, len(y) - len(marker.sizes)
    if freedom < _FEWEST or len(sizes) < 2:
        return 0.0, 0.0
    means = level_means(marker.codes, y, len(sizes))
    within = np.square(y - means[marker.codes]).sum() / freedom + 1e-9
    if marker.nominal:  # words sorted by their letters may still be sorted by their effect
        order = sample(np.arange(len(sizes)), len(sizes))
        means, sizes = means[order], sizes[order]
    weights = 1 / (1 / sizes[1:] + 1 / sizes[:-1])
    ratio = np.mean(np.square(np.diff(means, axis=0)).sum(1) * weights) / within + 1e-9
    error = np.sqrt(3 / len(sizes) + 2 / freedom)  # of the ratio's logarithm
    return float((ratio - 1) / (ratio - 1 + 2 * weights.mean() + 1e-9)), float(np.log(ratio) / error)


def _is_smooth(marker: Variable, y: np.ndarray) -> bool:
    """Whether the means of neighbouring levels are alike, by von Neumann's ratio."""
    means = level_means(marker.codes, y, len(marker.levels))
    roughness = np.square(np.diff(means, axis=0)).mean(0).sum() / (2 * means.var(0, ddof=1).sum())
    return bool(1 - roughness > max(0.3, 2 / np.sqrt(len(means))))


def _is_quantity(number: Variable, y: np.ndarray) -> bool:
    """Whether the target rises or falls with a number that is no serial number."""
    if _is_serial(number) and _effective_levels(number) > 0.6 * len(number.levels):
        return False
    means = level_means(number.codes, y, len(number.levels) + 1, 1e-9)[:-1]  # the last is for gaps
    correlation = np.nan_to_num(np.corrcoef(np.arange(len(means)), means.T)[0, 1:])
    return bool(np.abs(correlation).max() > max(0.2, 3 / np.sqrt(len(means))))


def _is_name(other: Variable, marker: Variable, y: np.ndarray) -> bool:
    """For a column that is constant within the marker's levels."""
    count = len(np.unique(marker.codes[~np.isnan(other.values)]))
    if other.nominal:
        return len(other.levels) >= max(_FEWEST, 0.7 * count)  # some people share a name or an address
    if other.column.kind != "number" or len(other.levels) < max(_FEWEST, count) or not other.whole:
        return False
    # Among a few subjects, any measurement differs for each.
    many = count >= _FEWEST_EVEN and other.levels[-1] >= 1000
    code = _CODE <= other.levels[-1] < 10 * other.levels[0]
    return _is_serial(other) or bool((many or code) and not _is_quantity(other, y))


def _is_serial(number: Variable) -> bool:
    return bool(np.mean(np.diff(number.levels) == 1) > 0.75)
