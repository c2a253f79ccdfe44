"""Numbers such as -999 that stand for a gap."""

import re

import numpy as np

from annstudio.data.reading.weighing import CLOSE, FEW_LEVELS, UNLIKELY, Fit, Weighed, weigh

MOST_CODES = 3  # at each end, as in 97, 98 and 99 for three reasons not to answer
REPEATED = 3  # cells; fewer may hold any number by chance
SPIKE = 5  # times as many cells as the nearest other value has
# How far codes lie from the other values, in ranges of those:
APART, FAR, REMOTE = 0.25, 3, 10

_NINES = re.compile(
    r"-?(9+(\.9{0,2})?[6-9]|7{3,}|8{3,}|3276[78]|65535|214748364[78]|[\d.]+e\+(20|3\d))|-88|-77|-999\.25"
)
_ROUND = re.compile(r"-[1-9]0+|-[12789]|[89]|-?(?:(\d)\1{2,}|\d999+|999+0)|255|10{6,}|-273\.15")
_GAPS, _DOUBTFUL_GAPS, _DOUBTFUL_NUMBERS = 1 / UNLIKELY, 1.0, CLOSE  # priors of reading them as gaps


def weigh_gap_codes(values: np.ndarray) -> tuple[tuple[float, ...], Weighed[bool]] | None:
    """The values at the ends of a column that look like codes, and whether they are gaps."""
    if not len(values) or not any(_looks_coded(end.reduce(values)) for end in (np.fmin, np.fmax)):
        return None
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    # Nines at one end are no part of the range by which the other end is judged.
    inner = slice(int(_is_nines(levels[0])), len(levels) - _is_nines(levels[-1]))
    priors = _at_start(levels[: inner.stop], counts[: inner.stop])
    priors |= _at_start(levels[inner.start :][::-1], counts[inner.start :][::-1])
    if not priors:
        return None
    codes = tuple(sorted(priors))
    count = counts[np.isin(levels, codes)].sum()
    return codes, weigh({True: Fit(count, prior=min(priors.values())), False: Fit(count)})


def without_codes(values: np.ndarray, codes: tuple[float, ...]) -> np.ndarray:
    """Codes are compared in the values' own precision, since float32 cannot hold -99.9."""
    if not codes:
        return values
    coded = np.isin(values, np.array(codes, values.dtype if values.dtype.kind == "f" else float))
    return np.where(coded, np.nan, values.astype(float, copy=False))


def _at_start(levels: np.ndarray, counts: np.ndarray) -> dict[float, float]:
    """The first few of some sorted values, if they seem to be codes, each with the prior of that."""
    found: dict[float, float] = {}
    for taken in range(1, min(MOST_CODES, len(levels) - 2) + 1):
        if not _looks_coded(levels[taken - 1]):
            break
        prior = _prior(levels[taken - 1], counts[:taken], levels[taken:], counts[taken])
        if prior and (not found or counts[taken - 1] >= REPEATED or _is_nines(levels[taken - 1])):
            found = dict.fromkeys(levels[:taken].tolist(), prior)
    return found


def _prior(code: float, counts: np.ndarray, others: np.ndarray, nearest_count: int) -> float:
    """`code` is the innermost of the codes, which `counts` are of, and `others` start with the nearest."""
    count = counts.sum() if code < 0 <= others[0] and counts.min() > 1 else counts.max()  # as -7, -8, -9
    step, many, repeated = abs(others[0] - code), len(others) > FEW_LEVELS, count >= REPEATED
    distance, only_negative = step / abs(others[-1] - others[0]), code < 0 <= others[0]
    spike = many and count >= SPIKE * nearest_count
    if _is_nines(code):
        if (only_negative and repeated) or (distance > REMOTE and (repeated or code < 0)):
            return _GAPS
        if (
            distance > FAR
            or (many and repeated and distance > APART and "9" in str(code))
            or (only_negative and code <= -99)
        ):
            return _DOUBTFUL_GAPS
        return _DOUBTFUL_NUMBERS * (spike and step > abs(others[1] - others[0]))
    if not repeated:
        return _DOUBTFUL_NUMBERS * (many and code <= -100 and (distance > FAR or (only_negative and distance > APART)))
    if code > 9:
        return _DOUBTFUL_NUMBERS * (many and distance > FAR)
    if code > 0:  # 9, or 8 and 9, after the answers 1 to 5
        answers = code + len(counts) == 10 and (np.diff(others) == -1).all()
        return _DOUBTFUL_NUMBERS * (answers and step > 2 and distance > 0.5)
    if many and code <= -9 and (only_negative or distance > 1):
        return _DOUBTFUL_GAPS
    stands_out = spike or (code > -10 and step > 1 and len(others) > 2)
    return _DOUBTFUL_NUMBERS * (only_negative and stands_out)


def _is_nines(value: float) -> bool:
    return bool(_NINES.fullmatch(f"{value:.12g}")) and abs(value) > 9.9


def _looks_coded(value: float) -> bool:
    return _is_nines(value) or bool(_ROUND.fullmatch(f"{value:.12g}"))
