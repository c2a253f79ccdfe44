"""Text as categories: which spellings are one, and which words mean a gap."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from annstudio.data.reading.cells import Cells, spread, text_of, tidied
from annstudio.data.reading.weighing import FEW_LOST, Fit, Weighed, weigh
from annstudio.data.reading.yes_no import TRUTHS, are_answers

SLIP = 0.2  # a spelling with under this share of the cells of the usual one is a slip of the hand

_ERRORS = "#n/a #div/0! #value! #ref! #name? #num! #null! #spill! #calc! #error! #nv #wert! #zahl! #valeur! #n/d #n/b"
_WORDS = r"na n/a n.a. n.a n/d n.d. nan nat <na> null (null) \N (blank) none nil missing unknown k.a."
GAP_MARKS = frozenset(f"{_WORDS} {_ERRORS} ? ?? : - -- --- – — . .. ... …".lower().split())
_USUALLY_CATEGORIES = {"none", "nil", "missing", "unknown", "nat"}
_LONGEST_MARK = max(map(len, GAP_MARKS))
_INITIALS = frozenset("ynmftu")  # of yes, no, male, female, true and unknown
_ALLELES = re.compile(r"(?:([a-z])/?\1[ /;-]?)+", re.IGNORECASE)
_PREFIXED = re.compile(r"\b[a-z][A-Z]\b")  # as mW is, beside MW
_PADDED = re.compile(r"0\d+")
_NUMERAL = re.compile(r"(-?)0*(\d+)(?:\.0*|([.]\d*?[1-9])0*)?")


def category_key(value: Any, match_case: bool = False) -> str:
    """What a category is matched by. Case, spaces and a full stop are folded, and 3, 3.0 and "3" agree.

    With `match_case`, letters and digits stay as they are written.
    """
    key = " ".join(tidied(text_of(value)).split())
    key = key if match_case else key.casefold()
    if key.endswith(".") and key[-2:-1].isalpha():
        return key[:-1]
    numeral = _NUMERAL.fullmatch(key) if key[:1] <= "9" and not match_case else None
    return "".join(numeral.groups("")) if numeral else key


def marks_among(words: np.ndarray) -> np.ndarray:
    """(words,) whether each is one of the stock marks for a gap."""
    return np.array([len(word) <= _LONGEST_MARK and word.lower() in GAP_MARKS for word in words], bool)


def likely_gap_marks(cells: Cells, marks: np.ndarray) -> set[str]:
    """Those of a text column's `marks` that mean a gap. "NA" beside "EU" is a place, and "-" beside "+" a result."""
    others = set(cells.words[~marks][:300])
    gaps = {word.lower() for word in cells.words[marks]} - _USUALLY_CATEGORIES
    codes = [word for word in others if 2 <= len(word) <= 5 and word.isalpha() and word.isupper()]
    answers = {"YES", "NO", "TRUE", "FALSE", "MALE", "LOW", "HIGH", "POS", "NEG", "PASS", "FAIL"}
    among_codes = len(codes) > 0.7 * len(others) and min(map(len, codes)) <= 3 and not answers & others
    if among_codes or ("Na" in cells.words[marks] and "NA" not in cells.words[marks]):
        gaps.discard("na")
    if "+" in others:
        gaps -= {"-", "--", "---"}
    return gaps


def weigh_case(cells: Cells, respelled: dict[str, str]) -> Weighed[bool] | None:
    """Whether spelling matters, going by the words that ignoring it would merge."""
    recased = {rare: usual for rare, usual in respelled.items() if rare.lower() == usual.lower()}
    counts = dict(zip(cells.words, cells.counts.tolist(), strict=True))
    # A spreadsheet drops the zeros of codes that had one length, so beside 0170, 011 and 11 were written apart.
    padded = [rare for rare, usual in respelled.items() if _PADDED.fullmatch(rare) or _PADDED.fullmatch(usual)]
    if padded and len({len(word) for word in cells.words if _PADDED.fullmatch(word)}) > 1:
        count = sum(counts[rare] for rare in padded)
        return weigh({True: Fit(count), False: Fit(count)})
    initials = all(word.lower() in _INITIALS for word in cells.words)
    # One allele in each case, as in Aa, tells genotypes from codes such as AA that were typed carelessly.
    if recased and all(map(_ALLELES.fullmatch, cells.words)) and any(map(_is_mixed, cells.words)):
        return weigh({True: Fit(sum(counts[rare] for rare in recased))})
    # Careless typing touches most words, gives Rome, ROME and rome, and does not give both CcDEe and ccDEe.
    deliberate = any(_is_odd(rare) and _is_odd(usual) for rare, usual in recased.items())
    steady = counts.keys() - recased.keys() - set(recased.values())
    symbols = all(_is_symbol(rare) or _is_symbol(usual) for rare, usual in recased.items())
    careful = symbols and (len(recased) <= max(1, len(steady)) or not any(map(str.islower, cells.words)))
    styles = {_style(word) for word in steady if _is_symbol(word)}
    answers = len({TRUTHS.get(word.lower()) for word in cells.words} - {None}) > 1
    apart = merged = 0
    for rare, usual in recased.items():
        usual_too = counts[rare] > max(FEW_LOST, SLIP * counts[usual])
        symbol = not initials and (
            len(rare) == 1
            or _PREFIXED.search(f"{rare} {usual}") is not None
            or (careful and not (answers and rare.lower() in TRUTHS))
        )
        styled = symbol and careful and {_style(rare), _style(usual)} <= styles  # as Co and CO are beside Fe and NO
        apart += counts[rare] * (styled or (usual_too and (deliberate or symbol)))
        merged += counts[rare] * (styled or usual_too)
    return weigh({True: Fit(apart), False: Fit(merged)}) if apart else None


def _is_symbol(word: str) -> bool:
    """Such as Co, mW, Sox2 or NaCl, in which another case may be another thing."""
    return word.isalnum() and (len(word) <= 2 or (len(word) <= 6 and (_is_odd(word) or not word.isalpha())))


def _style(word: str) -> tuple[bool, bool]:
    return word.isupper(), word.islower()


def _is_odd(word: str) -> bool:
    return word.isalnum() and _is_mixed(word) and word != word.capitalize()


def _is_mixed(word: str) -> bool:
    return not (word.isupper() or word.islower())


@dataclass(frozen=True, eq=False)
class Categories:
    values: pd.Categorical
    respelled: dict[str, str]  # each rarer spelling, and the one that it became


def read_categories(cells: Cells, match_case: bool = False, answers: bool = True) -> Categories:
    """Each category takes its most common spelling. With `answers`, Yes, Y and 1 may be spellings of one."""
    words = cells.words
    groups, keys = pd.factorize(np.array([category_key(word, match_case) for word in words], object))
    if answers and not match_case and are_answers(keys.tolist()):
        groups = pd.factorize(np.array([TRUTHS[key] for key in keys]))[0][groups]
    by_count = np.argsort(-cells.counts, kind="stable")
    spellings = words[by_count[np.unique(groups[by_count], return_index=True)[1]]]
    rarer = np.flatnonzero(words != spellings[groups])
    respelled = dict(zip(words[rarer], spellings[groups[rarer]], strict=True))
    if len(spellings) <= 50_000:  # more are identifiers, whose order is not worth the time
        order = np.argsort(spellings)
        spellings, groups = spellings[order], np.argsort(order)[groups]
    dtype = pd.CategoricalDtype(pd.Index(spellings, dtype="str"))
    return Categories(pd.Categorical.from_codes(spread(groups, cells.codes, -1), dtype=dtype), respelled)
