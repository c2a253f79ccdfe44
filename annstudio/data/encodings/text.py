"""A column of free text. A cell has a part for each score, and one for the share of its words that are known."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self
from unicodedata import normalize

import numpy as np
import pandas as pd
from msgspec.structs import replace
from scipy import sparse

from annstudio.archive import require
from annstudio.data.encodings.encoding import Budget, Encoding, Input, Note, OneHot
from annstudio.data.labels import GAP, UNSEEN
from annstudio.data.reading.cells import text_of, tidied
from annstudio.data.table import ColumnFormat, Content
from annstudio.data.text.prose import is_prose
from annstudio.data.text.ridge import cross_fitted
from annstudio.data.text.tokens import Tokens, batches
from annstudio.data.text.vocabulary import FEWEST_SOURCES, LONGEST_PHRASE, Vocabulary, common_features, is_letter_group
from annstudio.engine.terms import Term, part, term
from annstudio.pretrained.e5 import WIDTH
from annstudio.pretrained.texts import features as meanings_of
from annstudio.progress import Progress, portion, silent

KNOWN = "known"
_GROUP_SIZE = 0.5  # of a group of letters beside a word, which has several
_MEANING_SIZE = 1.5  # of a pretrained network's features beside the words: most of their length is alike in all texts
_MOST_FEATURES, _MOST_WEIGHTS = 100_000, 2_000_000
_MOST_TOKENS = 9_000_000  # that are learned from, which keeps it within 1 GB
_CLEAR = {False: 3.0, True: 1.0}  # standard errors: where there are other inputs, a doubtful score could harm them
_RARELY = 0.01
_READING = "Reading the words"


class Lesson(NamedTuple):
    """What the words are to be learned from, a row at a time."""

    wanted: np.ndarray  # (rows, scores)
    groups: np.ndarray  # whole numbers, shared by the rows of one subject and by copies
    sources: np.ndarray  # whole numbers, shared by the texts that count as one; -1 for the later copies of a text
    longest: int = LONGEST_PHRASE
    letters: bool = True
    alone: bool = False  # there is no other input


class Text(Encoding, frozen=True):
    """Its inputs are scores: weighted sums of the features in a text (TF-IDF). They are 0 until it is taught."""

    kind = field = "text"
    title = "Text"
    help = "The Words layer learns which of its words, phrases and groups of letters matter."
    icon = "text-align-left"
    discrete = True
    predictable = False

    gaps: bool
    scores: tuple[str, ...] = ("score",)  # the output that each is for
    vocabulary: tuple[str, ...] = ()
    sizes: bytes = b""  # float32 (features,): larger for the rarer ones
    weights: bytes = b""  # float32 (features, scores)
    biases: tuple[float, ...] = ()  # none until it is taught
    few: float = 0.0  # ordinary texts have a larger share of known words
    pretrained: bool = False  # whether a pretrained network's features join the words
    meanings: bytes = b""  # float32 (those features, scores): their weights, if they were of use

    @classmethod
    def suits(cls, cells: pd.Series, format: ColumnFormat) -> bool:
        return is_prose(cells)

    @classmethod
    def accepts(cls, cells: pd.Series, format: ColumnFormat) -> bool:
        return bool(cells.dtype == "category")

    @classmethod
    def fit(cls, name: str, cells: pd.Series, format: ColumnFormat, budget: Budget) -> Self:
        return cls(name, format, bool(cells.isna().any()))

    @classmethod
    def written(cls, value: Any, format: ColumnFormat) -> str:
        return "" if value is None else text_of(value)

    def taught(self, values: Any, rows: np.ndarray, lesson: Lesson, progress: Progress) -> tuple[Self, np.ndarray]:
        """From some `rows`. Also gives the cells of all the values, none scored by weights that it helped to fit."""
        texts, cells = _texts(values), np.zeros(len(values), self._parts)
        chosen = _affordable(texts[rows], lesson.groups)
        blank = replace(
            self, vocabulary=(), sizes=b"", weights=b"", meanings=b"", biases=(0.0,) * len(self.scores), few=0.0
        )
        rows, taught = rows[chosen], blank
        groups = np.unique(lesson.groups[chosen], return_inverse=True)[1]
        sources = lesson.sources[chosen]
        meanings = []
        if self.pretrained:  # which takes most of the time
            meanings = [_MEANING_SIZE * meanings_of(texts, portion(progress, 0, 0.9))[rows]]
            progress = portion(progress, 0.9, 1)
        tokens = Tokens.of(_reporting(texts[rows], portion(progress, 0, 0.2)))
        most = min(_MOST_FEATURES, _MOST_WEIGHTS // len(self.scores))
        features = common_features(tokens, sources, lesson.longest, lesson.letters, most, portion(progress, 0.2, 0.4))
        del tokens
        if features or (self.pretrained and len(rows)):
            known, found = _found(Vocabulary(features), texts[rows], portion(progress, 0.4, 0.6))
            rarity = 1 + np.log(len(rows) / sum(np.bincount(own.indices, minlength=len(features)) for own in found))
            sizes = (rarity * np.where([*map(is_letter_group, features)], _GROUP_SIZE, 1)).round(1).astype("<f4")
            counted = replace(blank, vocabulary=features, sizes=sizes.tobytes())
            blocks = [counted.features(found), *meanings]
            fitted = cross_fitted(
                blocks, lesson.wanted[chosen], groups, _CLEAR[lesson.alone], portion(progress, 0.6, 0.95)
            )
            if fitted.weights.any():  # useless words are not kept
                few = round(max(0.8 * float(np.quantile(np.nan_to_num(known), _RARELY)), _RARELY), 3) + 1e-4
                words, rest = np.split(fitted.weights.astype("<f4"), [len(features)])
                taught = replace(counted, weights=words.tobytes(), meanings=(_MEANING_SIZE * rest).tobytes())
                taught = replace(taught, biases=tuple(fitted.biases.tolist()), few=few * bool(features))
                cells[rows] = self._cells(known, fitted.unseen)
        others = np.delete(np.arange(len(texts)), rows) if taught.is_used else np.arange(len(texts))
        cells[others] = taught.read(texts[others], portion(progress, 0.95, 1))
        return taught, cells

    def features(self, found: list[sparse.csr_array]) -> sparse.csr_array:
        """(texts, features), whose rows have length 1. It uses up `found`, which is large."""
        matrix = sparse.vstack(found, "csr")
        found.clear()
        matrix.data = np.empty(matrix.nnz, np.float32)
        for start in range(0, matrix.shape[0], 1024):
            ends = matrix.indptr[start : start + 1025]
            sizes, rows = (
                self.size_array[matrix.indices[ends[0] : ends[-1]]],
                np.arange(len(ends) - 1).repeat(np.diff(ends)),
            )
            matrix.data[ends[0] : ends[-1]] = sizes / np.sqrt(np.bincount(rows, sizes * sizes))[rows]
        return matrix

    @property
    def is_used(self) -> bool:
        return bool(self.vocabulary or self.meanings)

    @property
    def content(self) -> Content:
        return "text"

    @property
    def typical(self) -> None:
        return None

    @property
    def disclosure(self) -> str:
        if not self.vocabulary:
            return "no word"
        return (
            f"{len(self.vocabulary):,} words, phrases and starts or ends of words, each found in at least "
            f"{FEWEST_SOURCES} different texts, with about how common each is and which way it pushes the answer"
        )

    @property
    def remark(self) -> str:
        return f"A word is kept only if {FEWEST_SOURCES} different texts have it."

    @property
    def method(self) -> list[str]:
        return [
            "texts were coded by their common words and parts of words (TF-IDF) and reduced to a score for each output "
            "by cross-fitted ridge regression",
            *["missing values were flagged"] * self.gaps,
        ]

    def read(self, values: Any, progress: Progress = silent) -> np.ndarray:
        if isinstance(values, np.ndarray) and values.dtype.names:  # they are cells already
            return values
        codes, texts = pd.factorize(_texts(values))
        parts = []
        for some in batches(texts):
            progress(some.start / max(1, len(texts)), _READING)
            known, found = _found(self.finder, texts[some], silent)
            scores = self.features(found) @ self.weight_array + (self.biases or 0)
            if self.meanings:
                own = portion(progress, some.start / len(texts), some.stop / len(texts)) if len(texts) else silent
                scores += meanings_of(texts[some], own) @ self.meaning_array
            parts.append(self._cells(known, scores))
        return np.concatenate(parts)[codes]

    def average(self, count: int) -> np.ndarray:
        """The cells of texts that lean no way."""
        return self._cells(np.ones(count), np.zeros((count, len(self.scores))))

    def inputs(self, x: Term) -> Sequence[Input | OneHot]:
        inputs = [Input(f"{self.name}: {score}", part(x, str(place))) for place, score in enumerate(self.scores)]
        if self.gaps:
            inputs.append(Input(f"{self.name} is missing", term("where", term("gap", part(x, KNOWN)), 1, 0), tier=1))
        return inputs

    def notes(self, x: Term) -> Sequence[Note]:
        return [
            (term("gap", part(x, KNOWN)), f"{self.name} is missing"),
            (part(x, KNOWN) < self.few, f"few of the words in {self.name} are known from training"),
        ]

    def gist(self, cells: np.ndarray) -> np.ndarray:
        return cells[KNOWN]

    def tallied(self, cells: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(cells[KNOWN]), GAP, np.where(cells[KNOWN] < self.few, UNSEEN, 0))

    def tour(self, cells: pd.Series) -> list[Any]:
        return []

    def check(self) -> None:
        count, scores = len(self.vocabulary), len(self.scores)
        require(scores and len(self.biases) in (scores, scores * bool(count)), "scores have biases")
        require(len(set(self.vocabulary)) == count, "no word is repeated")
        require(self.size_array.shape == (count,) and len(self.weight_array) == count, "words have weights")
        require(all(0 < len(each.split()) <= LONGEST_PHRASE for each in self.vocabulary), "phrases are short")
        require(len(self.meaning_array) in (0, WIDTH * self.pretrained), "features have weights")
        numbers = self.size_array, self.weight_array, self.meaning_array, self.biases, self.few
        require(all(np.isfinite(own).all() for own in numbers) and (self.size_array > 0).all(), "weights are finite")

    @cached_property
    def finder(self) -> Vocabulary:
        return Vocabulary(self.vocabulary)

    @property
    def size_array(self) -> np.ndarray:
        return np.frombuffer(self.sizes, "<f4")

    @property
    def weight_array(self) -> np.ndarray:
        return np.frombuffer(self.weights, "<f4").reshape(-1, len(self.scores))

    @property
    def meaning_array(self) -> np.ndarray:
        return np.frombuffer(self.meanings, "<f4").reshape(-1, len(self.scores))

    @property
    def _parts(self) -> np.dtype:
        return np.dtype([(name, np.float32) for name in (KNOWN, *map(str, range(len(self.scores))))])

    def _cells(self, known: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """A gap gets the average scores, which are 0."""
        numbers = np.column_stack([known, np.where(np.isnan(known)[:, None], 0, scores)])
        return np.ascontiguousarray(numbers, np.float32).view(self._parts)[:, 0]


def _texts(values: Any) -> np.ndarray:
    """Tidied as a file's are, wherever they come from. A gap is an empty text. Accents get their standard order."""
    codes, found = pd.factorize(np.array(values, object) if isinstance(values, list) else values)
    return np.array([*(normalize("NFD", tidied(text_of(each))) for each in found), ""], object)[codes]


def _reporting(texts: np.ndarray, progress: Progress) -> Any:
    for some in batches(texts):
        progress(some.start / max(1, len(texts)), _READING)
        yield from texts[some]


def _found(vocabulary: Vocabulary, texts: np.ndarray, progress: Progress) -> tuple[np.ndarray, list[sparse.csr_array]]:
    known, found = [], []
    for some in batches(texts):
        progress(some.start / max(1, len(texts)), _READING)
        tokens = Tokens.of(texts[some])
        known.append(vocabulary.known(tokens))
        found.append(vocabulary.found(tokens))
    return np.concatenate(known), found


def _affordable(texts: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The rows that have a text; or, if there is too much of it, those of some groups."""
    lengths, some = np.array([*map(len, texts)]), slice(None, None, 1 + len(texts) // 500)
    density = len(Tokens.of(texts[some]).ids) / max(1, lengths[some].sum())
    order = np.argsort(np.random.default_rng(0).permutation(groups.max() + 1)[groups], kind="stable")
    chosen = np.sort(order[density * lengths[order].cumsum() <= _MOST_TOKENS])
    return chosen[lengths[chosen] > 0]
