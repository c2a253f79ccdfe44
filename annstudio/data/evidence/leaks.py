"""Finds inputs that nearly give the answer away by a simple rule.

An honest predictor can be as strong, but it errs where the classes meet. A leak is right but for stray cells.
"""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from annstudio.data.columns import Column
from annstudio.data.evidence.time import clocks
from annstudio.data.evidence.variables import Variable, sample, variable, variables
from annstudio.data.quantities import ranks
from annstudio.data.table import Table
from annstudio.data.toys import MADE_UP

_FEWEST_ROWS = 20
_GLANCE_ROWS = 400
_SAMPLE_ROWS = 4000
_FEW_LEVELS = 12
_NEARLY = 0.16  # of the errors of guessing: what a few percent of stray cells give
_PERFECTLY = 0.025
_SAME_QUANTITY = 0.99  # the correlation left by noise of a seventh of the spread


class Leak(Struct, frozen=True):
    column: str
    target: str


def leaks(table: Table, columns: Sequence[Column]) -> list[Leak]:
    inputs, found = [column for column in columns if column.role == "input"], []
    if len(inputs) < 2 or table.frame.attrs.get(MADE_UP):  # these are meant to tell the answer
        return []
    for target in variables(table, columns, "target"):
        rows = _sample_of_classes(target) if target.nominal else sample(_known(target), _SAMPLE_ROWS)
        answer = target.take(rows)
        if len(rows) < _FEWEST_ROWS or len(answer.levels) < 2:
            continue
        suspects = set(_suspects(table, inputs, answer.take(slice(_GLANCE_ROWS)), rows[:_GLANCE_ROWS]))
        several = target.nominal and len(answer.levels) > 2
        for column in (column for column in inputs if several or column in suspects):
            clue = variable(table, column, rows)
            if several and _marks_a_class(clue, answer):
                found.append(Leak(column.name, target.column.name))
            elif column in suspects:
                if column.kind == "text":  # such as a reason for leaving, which only those who left have given
                    clue = Variable(column, np.isnan(clue.values).astype(float), True)
                if (
                    _tells_class(clue, answer, target)
                    if target.nominal
                    else _tells_number(clue, answer, table, columns)
                ):
                    found.append(Leak(column.name, target.column.name))
    return found


def _known(variable: Variable) -> np.ndarray:
    return np.flatnonzero(~np.isnan(variable.values))


def _sample_of_classes(target: Variable) -> np.ndarray:
    """Of two classes, every start of the sample holds plenty of the rarer."""
    if len(target.levels) != 2:
        return sample(_known(target), _SAMPLE_ROWS)
    parts = [sample(np.flatnonzero(target.values == level), _SAMPLE_ROWS // 2) for level in target.levels]
    rows, turns = np.concatenate(parts), np.concatenate([np.arange(len(part)) for part in parts])
    early = turns < _GLANCE_ROWS // 2
    return np.concatenate([sample(rows[early], len(rows)), sample(rows[~early], len(rows))])


def _suspects(table: Table, inputs: list[Column], answer: Variable, rows: np.ndarray) -> list[Column]:
    """The inputs in whose order neighbouring rows have like answers; and all text, which may repeat too rarely."""
    y = answer.codes if answer.nominal else ranks(answer.values)
    ordered = y[np.argsort([variable(table, column, rows).values for column in inputs], axis=1)]
    if answer.nominal:
        unlike = np.mean(np.diff(ordered) != 0, 1) / (1 - np.sum(np.square(answer.sizes / len(y))) + 1e-9)
    else:
        unlike = np.mean(np.square(np.diff(ordered)), 1) / (2 * y.var() + 1e-9)
    return [
        column
        for column, share in zip(inputs, unlike, strict=True)
        if share < 0.6 or column.kind in ("category", "text")
    ]


def _tells_class(clue: Variable, answer: Variable, target: Variable) -> bool:
    gaps = np.isnan(clue.values)
    if clue.nominal or len(clue.levels) <= len(answer.levels) + 1:
        return _levels_tell(clue.codes, answer, target)
    # Being filled, or having the usual value such as 0.
    if _levels_tell(np.where(gaps, 2, clue.values == clue.levels[clue.sizes.argmax()]), answer, target):
        return True
    if clue.column.kind == "date" or gaps.mean() > 0.5:
        return False
    classes = answer.codes[~gaps][np.argsort(clue.values[~gaps], kind="stable")]
    if len(answer.levels) == 2 and _threshold_tells(np.sort(clue.values[~gaps]), classes):
        return True
    # Each class has stretches of its own.
    by_chance = len(classes) * (1 - np.sum(np.square(np.bincount(classes) / len(classes))))
    borders = len(answer.levels) - 1
    return bool(by_chance >= 8 + 2 * borders and np.count_nonzero(np.diff(classes)) - borders <= 0.02 * by_chance)


def _marks_a_class(clue: Variable, answer: Variable) -> bool:
    """Whether just one of several classes has a value, or lacks one, as only cancelled orders have a refund."""
    blank = np.isnan(clue.values) | (clue.values == 0) & (not clue.nominal)
    if not blank.any() or len(clue.levels) <= _FEW_LEVELS:  # an honest yes or no may well tell one class
        return False
    marked = np.array([np.bincount(answer.codes[own], minlength=len(answer.sizes)) for own in (blank, ~blank)])
    missed = answer.sizes - 2 * marked + marked.sum(1, keepdims=True)
    fewer = np.minimum(answer.sizes, len(blank) - answer.sizes)
    return bool(np.any((missed <= _NEARLY * fewer) & (fewer >= _FEWEST_ROWS)))


def _levels_tell(codes: np.ndarray, answer: Variable, target: Variable) -> bool:
    """Whether a row's class is nearly always the commonest among the other rows of its level."""
    shared = np.bincount(codes)[codes] > 1
    if shared.mean() < 0.5:
        return False
    codes, classes, count = codes[shared], answer.codes[shared], len(answer.levels)
    counts = np.bincount(codes * count + classes, minlength=(codes.max() + 1) * count).reshape(-1, count)
    sizes = counts.sum(0)
    if sizes.sum() - sizes.max() < 8:
        return False
    # Two classes count equally, or a rule for a rare one would be judged by its few false alarms alone.
    weights = 1 / sizes if count == 2 else np.ones(count)
    votes = counts * weights
    best = votes.argmax(1)
    runner_up = np.partition(votes, -2, axis=1)[:, -2]
    stands = votes.max(1) - weights[best] > runner_up
    right = np.bincount(best, counts[np.arange(len(best)), best] * stands, count)
    missed = sizes - right
    guessing = np.sum(sizes * weights) - np.max(sizes * weights)
    # The rule must also be no worse than always giving the commoner class, in the table's own proportions.
    in_table = count > 2 or np.sum(missed / sizes * target.sizes) <= 1.5 * target.sizes.min()
    return bool(in_table and np.sum(missed * weights) <= _NEARLY * guessing)


def _threshold_tells(values: np.ndarray, classes: np.ndarray) -> bool:
    """For two classes, in the order of the values."""
    sizes = np.bincount(classes, minlength=2)
    if sizes.min() < 8:
        return False
    lead = np.cumsum(np.where(classes, 1 / sizes[1], -1 / sizes[0]))[:-1] * (np.diff(values) > 0)
    cut = int(np.abs(lead).argmax())
    error = 1 - abs(lead[cut])
    wrong = np.flatnonzero((np.arange(len(classes)) <= cut) != (classes == (lead[cut] > 0)))
    if error <= _PERFECTLY or error > _NEARLY:
        return bool(error <= _PERFECTLY)
    # Stray cells lie evenly over their side, at a depth from 0 to 1. Where classes overlap, errors are shallow.
    sides = (cut + 0.5 - wrong[wrong <= cut]) / (cut + 1), (wrong[wrong > cut] - cut - 0.5) / (len(classes) - cut - 1)
    shallow = any(np.sum(0.5 - depths) > 2.3 * np.sqrt(len(depths) / 12) for depths in sides)
    return bool(len(wrong) >= 8 and np.concatenate(sides).mean() > 0.35 and not shallow)


def _tells_number(clue: Variable, answer: Variable, table: Table, columns: Sequence[Column]) -> bool:
    known = _known(clue)
    if len(known) < max(_FEWEST_ROWS, len(clue.values) / 4) or len(clue.levels) < 2:
        return False
    clue, y = clue.take(known), answer.values[known]
    if y.min() == y.max():
        return False
    if clue.nominal or len(clue.levels) <= _FEW_LEVELS:
        return _levels_tell_number(clue, ranks(y))
    if not _same_quantity(clue.values, y):
        return False
    # Whatever grows over time follows a trending target, but not in its steps.
    for clock in clocks(table, columns):
        if clock == clue.column:
            return False
        whole = [variable(table, column).values for column in (clock, clue.column, answer.column)]
        _, x, y = np.array(whole)[:, np.argsort(whole[0], kind="stable")[:_SAMPLE_ROWS]]
        steps = np.diff([x, y])
        steps = steps[:, ~np.isnan(steps).any(0)]
        if _correlation(*steps) < 0.7 and _correlation(*map(ranks, steps)) < 0.7:
            return False
    return True


def _levels_tell_number(clue: Variable, y: np.ndarray) -> bool:
    shared = clue.sizes[clue.codes] > 1
    freedom = len(y) - len(clue.levels)
    residuals = y - (np.bincount(clue.codes, y) / clue.sizes)[clue.codes]
    return bool(shared.mean() >= 0.5 and np.square(residuals).sum() / freedom < (1 - _SAME_QUANTITY**2) * y.var())


def _same_quantity(x: np.ndarray, y: np.ndarray) -> bool:
    """Whether one is the other on another scale, but for small noise everywhere or any noise in a few cells."""
    ranked = np.array([ranks(x), ranks(y)])
    tamed = [values.clip(*np.quantile(values, [0.01, 0.99])) for values in (x, y)]
    if max(_correlation(*ranked), _correlation(*tamed)) >= _SAME_QUANTITY and _correlation(*ranked) > 0.5:
        return True
    apart = np.abs(ranked[0] - np.sign(ranked[0] @ ranked[1]) * ranked[1])
    close = apart <= np.quantile(apart, 0.92)
    return len(x) >= 100 and _correlation(ranks(x[close]), ranks(y[close])) > 0.999


def _correlation(x: np.ndarray, y: np.ndarray) -> float:
    """Without its sign, and 0 if either is constant."""
    x, y = (own / (np.abs(own).max(initial=0) or 1) for own in (x, y))  # so that their squares cannot overflow
    spread = x.std() * y.std() if len(x) else 0
    return float(abs(np.mean((x - x.mean()) * (y - y.mean()))) / spread) if spread else 0.0
