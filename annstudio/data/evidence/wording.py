"""Finds out whether the wording of texts drifts, so that earlier ones teach less about later ones."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from annstudio.data.columns import Column
from annstudio.data.evidence.probe import PENALTY, features, fit, probed, responses, surely_greater
from annstudio.data.evidence.variables import variable, variables
from annstudio.data.table import Table
from annstudio.data.text.tokens import Tokens

_FEWEST_ROWS, _SAMPLE_ROWS = 100, 1500
_MOST_TEXTS, _CHARACTERS = 3, 600  # columns, and the start of each cell
_CUT = 0.7
_HARDER = 1.2  # times the squared error; less can come from the luck of which rows were swapped


def wording_drifts(table: Table, columns: Sequence[Column], clock: Column, rows: np.ndarray) -> bool:
    """`rows` are in random order.

    Each half of the later rows is predicted from the earlier ones, and again from as many that include the other half.
    """
    texts = [table.series[c.name] for c in columns if c.role == "input" and c.kind == "text"][:_MOST_TEXTS]
    rows = rows[~np.isnan(variable(table, clock, rows).values)][:_SAMPLE_ROWS]
    if not texts or len(rows) < _FEWEST_ROWS:
        return False
    times = variable(table, clock, rows).values
    is_later = times >= np.quantile(times, _CUT)
    earlier, later = np.flatnonzero(~is_later), np.flatnonzero(is_later)
    if len(earlier) < len(later):
        return False
    y = responses(variables(table, columns, "target", rows))
    x = features(variables(table, probed(columns), "input", rows), y)
    y = y - x @ fit(x, y)  # what is left for the words to explain
    kernel = np.sum([_likeness([str(cell)[:_CHARACTERS] for cell in own.iloc[rows]]) for own in texts], 0)

    def errors(known: np.ndarray, asked: np.ndarray) -> np.ndarray:
        weights = np.linalg.solve(kernel[np.ix_(known, known)] + PENALTY * np.eye(len(known)), y[known])
        return np.square(y[asked] - kernel[np.ix_(asked, known)] @ weights).sum(1)

    halves = np.array_split(later, 2)
    mixed = [errors(np.r_[other, earlier[len(other) :]], own) for own, other in (halves, halves[::-1])]
    return surely_greater(errors(earlier, later), np.concatenate(mixed), _HARDER)


def _likeness(texts: list[str]) -> np.ndarray:
    """(texts, texts) cosines of their words, weighted by rarity."""
    tokens = Tokens.of(texts)
    has = sparse.csr_array((np.ones(len(tokens.ids)), (tokens.texts, tokens.ids)), (len(texts), len(tokens.words)))
    has = has.sign()
    weighted = has.multiply(1 + np.log(len(texts) / has.sum(0).clip(1))).tocsr()
    products = (weighted @ weighted.T).toarray()
    lengths = np.sqrt(products.diagonal()) + 1e-9
    return products / lengths / lengths[:, None]
