"""Arithmetic on windows, as terms that the app works out with NumPy and that each export translates.

A term here is (windows, steps) or (windows, 1), with the oldest step first. Missing history is a gap like any other.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from annstudio.engine import terms
from annstudio.engine.cores import computing
from annstudio.engine.terms import Term, term

TINY = 1e-12
_FAINTEST = 1e-100  # a weight that still counts where all later values are gaps


def _average(x: np.ndarray, weights: np.ndarray) -> np.ndarray:
    known = np.isfinite(x)
    if known.all():
        return x @ weights / weights.sum(0)
    return np.where(known, x, 0) @ weights / (known.astype(float) @ weights)


STEPS: dict[str, Callable[..., np.ndarray]] = {
    "take": lambda x, places: x.take(places, 1),
    "average": _average,  # for each column of the weights (steps, results), leaving out gaps
}


def evaluator(cells: Mapping[str, np.ndarray]) -> Callable[[Term], np.ndarray]:
    """A function that works out terms. The cells may be added to between calls."""
    translate = terms.translator(terms.STEPS | STEPS | {"cell": cells.__getitem__})

    def value(given: Term) -> np.ndarray:
        with computing(), np.errstate(all="ignore"):
            return translate(given)

    return value


def take(x: Term, places: Any) -> Term:
    return term("take", x, np.asarray(places, np.int64))


def average(x: Term, weights: np.ndarray) -> Term:
    return term("average", x, np.asarray(weights, float).reshape(len(weights), -1))


def fading(memory: float, ages: np.ndarray) -> np.ndarray:
    """Weights that keep this share with each unit of age."""
    return np.maximum(memory**ages, _FAINTEST)


def filled(x: Term, otherwise: Term | float = 0) -> Term:
    return term("where", term("gap", x), otherwise, x)


def present(x: Term) -> Term:
    return term("where", term("gap", x), 0, 1)


def size(x: Term) -> Term:
    return term("maximum", x, x * -1)


def power(x: Term, exponent: float) -> Term:
    return term("exp", term("log", x) * exponent)


def clipped(x: Term, low: float, high: float) -> Term:
    return term("minimum", term("maximum", x, low), high)


def tamed(x: Term, usual: Term, weights: np.ndarray, slack: float) -> Term:
    """Pulled in to at most `slack` times its mean distance from what is usual, so that a wild value does little."""
    apart = x - usual
    most = filled(average(size(apart), weights)) * slack
    return term("minimum", term("maximum", apart, most * -1), most) + usual
