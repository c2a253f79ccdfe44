"""Finding unusual rows or pictures with an autoencoder. There is no truth. The estimates are those of `subjects`.

An autoencoder alone rebuilds an extreme row too well, so a row's misfit is taken together with its cells' rarity.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from annstudio.archive import require, require_array, require_scale
from annstudio.data.columns import Column
from annstudio.data.encodings.encoding import Note
from annstudio.data.shaping.made import Made, are_sound, sources_of, terms_of
from annstudio.data.style import Style
from annstudio.data.table import Table
from annstudio.engine.evaluator import Inputs
from annstudio.engine.graph import Graph, Value
from annstudio.engine.site import Call
from annstudio.engine.terms import Term, term
from annstudio.errors import StudioError
from annstudio.facts import Fact, fact
from annstudio.network.layers.layer import Head
from annstudio.scoring import uncertainty
from annstudio.scoring.evaluation import Evaluation
from annstudio.scoring.findings import Comparison, Findings, Grade
from annstudio.tasks.rarity import Rarity
from annstudio.tasks.task import Answer, Task
from annstudio.training.learner import Objective
from annstudio.training.losses import Loss, SquaredError

UNUSUALNESS, MISFIT, ERROR = range(3)
UNLEARNED = 0.15  # the share of rows, the rarest, that no copy learns from: it would learn to rebuild them

_RARITY_SHARE = 0.3  # of an ordinary row's unusualness, before its root is taken
_ORDINARY = 0.9
_STEADYING = 0.5  # of the mean error, added to each column's, so that none counts without bound
_FENCE, _MOST_UNUSUAL = 3, 0.05
_OF_THE_ODDEST, _OF_THE_ROW = 0.4, 0.15  # the shares that a cell needs to be named beside the oddest one
_LEARNED = 0.9  # of the error on scrambled rows, that real ones must stay under
_COPIED = 0.9  # the share of scrambled rows' variation that only a network which copies can rebuild


class Stretch(Struct, frozen=True):
    """Some of the network's inputs that lie together and come from one column. It gives one output."""

    column: str
    size: int
    weight: float
    usual: float = 1.0  # what its error is divided by, to give its part of the misfit


class Watched(Struct, frozen=True):
    """A column that can make a row odd."""

    name: str
    discrete: bool
    rarity: Rarity


class Misfit(Loss):
    """The outputs are squared errors already."""

    name = f"the {SquaredError.name} of its reconstructions"

    def per_row(self, outputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return outputs.mean(-2)

    def start(self, graph: Graph) -> Value:
        return graph.output

    def gradient(self, outputs: np.ndarray, targets: np.ndarray, out: np.ndarray, rows: int) -> Iterator[Call]:
        yield partial(out.fill, 1 / outputs.shape[-2] / rows)


class Unusual(Task, frozen=True):
    """Its source chooses and fits it, so it suits no table by its targets alone."""

    kind = "unusual"
    learns = "rebuild it"
    linear_model = ""

    noun: str  # for one example
    inputs: tuple[str, ...]  # the names of those that are rebuilt, if they have any
    stretches: tuple[Stretch, ...]
    watched: tuple[Watched, ...] = ()
    made: tuple[Made, ...] = ()
    variation: float = 1.0  # the error of rebuilding everything as the average
    scrambled: float = 0.0  # the share of that which it rebuilds when each column or pixel is shuffled
    usual_rarity: float = 1.0
    threshold: float = 2.0  # above this unusualness, a row is called unusual
    by_hand: bool = False

    @classmethod
    def suits(cls, table: Table, targets: Sequence[Column]) -> bool:
        return False

    @cached_property
    def head(self) -> Head:
        stretches = tuple((each.size, each.weight) for each in self.stretches)
        return Head(self.inputs, ("linear",), f"a reconstruction of the {self.noun}", rebuilt=stretches)

    @property
    def outputs(self) -> int:
        return len(self.stretches)

    @property
    def aim(self) -> str:
        return f"find unusual {self.noun}s"

    @property
    def subjects(self) -> list[str]:
        return ["unusualness", "misfit", "error"]

    @property
    def styles(self) -> list[Style]:
        return [Style(2)] * len(self.subjects)

    @property
    def rivals(self) -> dict[str, str]:
        """Any autoencoder rebuilds some of whatever it is given, so its score means little alone."""
        return {"last": f"Scrambled {self.noun}s"}

    @property
    def rule(self) -> str:
        return f"An ordinary {self.noun} has about 1, and one above {self.threshold:.3g} is called unusual."

    @property
    def method(self) -> list[str]:
        rarity = (
            f", weighted {1 - _RARITY_SHARE:g}, plus its rarity, weighted {_RARITY_SHARE:g}. Rarity was the sum over "
            "its cells of the squared logarithm of a two-sided tail share, or of a label’s frequency relative to the "
            "commonest"
        )
        rarest = "of the highest rarity" if self.watched else "furthest from the average one"
        fence = (
            f"The threshold was the median out-of-fold unusualness plus {_FENCE} times its distance to the 84th "
            f"percentile, and at least the {100 - 100 * _MOST_UNUSUAL:g}th percentile."
        )
        return [
            f"A {self.noun}’s unusualness was the square root of its squared reconstruction error"
            f"{rarity * bool(self.watched)}.",
            "Each column’s error was divided by its own mean plus half the mean over all columns." * bool(self.watched),
            f"{'Both were' if self.watched else 'The error was'} first divided by the mean of the lowest "
            f"{_ORDINARY:.0%}.",
            f"The {UNLEARNED:.0%} of {self.noun}s {rarest} were not trained on, unless nothing was left out.",
            *[fence] * (not self.by_hand),
        ]

    @cached_property
    def columns(self) -> set[str]:
        sources = sources_of(self.made)
        return {name for each in self.watched for name in sources.get(each.name, (each.name,))}

    @cached_property
    def rarities(self) -> dict[str, Term]:
        cell = terms_of(self.made)
        surprises = {each.name: each.rarity.surprise(cell(each.name), each.discrete) for each in self.watched}
        return {name: surprise * surprise for name, surprise in surprises.items()}

    @cached_property
    def oddities(self) -> dict[str, Term]:
        """What each column adds to the square of the unusualness."""
        outputs = defaultdict[str, list[Term]](list)
        for index, each in enumerate(self.stretches):
            outputs[each.column].append(term("output", index) / each.usual)
        misfit, rarity = 1 - _RARITY_SHARE, _RARITY_SHARE / self.usual_rarity
        return {name: _total(outputs[name]) * misfit + own * rarity for name, own in self.rarities.items()}

    @cached_property
    def notes(self) -> Sequence[Note]:
        if not (shares := [*self.oddities.values()]):
            return ()
        least = least_named(_paired("maximum", shares), _total(shares))
        unusual = self.estimate_terms[UNUSUALNESS] > self.threshold
        return [(unusual & ~(share < least), f"{name} stands out") for name, share in self.oddities.items()]

    def truth(self, values: Mapping[str, Any]) -> np.ndarray:
        return np.zeros(len(next(iter(values.values()))), np.float32)

    def is_known(self, truth: np.ndarray) -> np.ndarray:
        return np.ones(len(truth), bool)

    def strata(self, truth: np.ndarray) -> np.ndarray:
        return np.zeros(len(truth), int)

    def loss(self, graph: Graph, choice: str) -> Loss:
        if choice not in ("automatic", "squared_error"):
            raise StudioError(
                "An autoencoder learns by the squared error of what it rebuilds. Leave the loss automatic."
            )
        return Misfit()

    def objective(self, graph: Graph, inputs: Inputs, truth: np.ndarray, loss: str = "automatic") -> Objective:
        return Objective(
            graph, inputs, np.broadcast_to(truth[:, None], (len(truth), self.outputs)), self.loss(graph, loss)
        )

    def estimates(self, outputs: list[Term]) -> list[Term]:
        misfit = _total([output / each.usual for output, each in zip(outputs, self.stretches, strict=True)])
        rarity = _total([*self.rarities.values()]) / self.usual_rarity if self.watched else misfit
        square = misfit * (1 - _RARITY_SHARE) + rarity * _RARITY_SHARE
        return [term("exp", term("log", square + 1e-30) / 2), misfit, _total(outputs)]  # no step takes a root

    def answers(self, estimates: list[Term]) -> list[Answer]:
        unusual = term("where", estimates[UNUSUALNESS] > self.threshold, 1, 0)
        return [
            Answer("unusualness", "", estimates[UNUSUALNESS], Style(2)),
            Answer("unusual", "", unusual, labels=(False, True)),
        ]

    def with_threshold(self, threshold: float) -> Self:
        if isinstance(threshold, str) or not 0 < threshold < np.inf:
            raise StudioError(f"The threshold cannot be {threshold!r}. Give an unusualness above 0, such as 2.")
        return replace(self, threshold=float(threshold), by_hand=True)

    def scaled_to(self, outputs: np.ndarray) -> Self:
        """So that an ordinary row has a misfit of 1, in which a column that is usually rebuilt well counts for more."""
        columns = np.unique([each.column for each in self.stretches], return_inverse=True)[1]
        means = np.bincount(columns, outputs.mean(1, dtype=float))
        scales = (means + _STEADYING * means.mean() + 1e-12)[columns]
        scales *= usual((1 / scales).astype(np.float32) @ outputs)
        stretches = (replace(each, usual=own) for each, own in zip(self.stretches, scales.tolist(), strict=True))
        return replace(self, stretches=tuple(stretches))

    def tuned(self, left_out: Evaluation) -> Self:
        """The fence goes by the upper half alone, since unusualness is skewed."""
        middle, upper, least = np.quantile(left_out.estimates[:, UNUSUALNESS], [0.5, 0.84, 1 - _MOST_UNUSUAL])
        fence = max(middle + _FENCE * (upper - middle), least, 1.01)
        return self if self.by_hand else replace(self, threshold=float(np.ceil(100 * fence) / 100))

    def misses(self, truth: np.ndarray, estimates: np.ndarray) -> np.ndarray:
        return estimates[:, ERROR] / self.variation

    def count(self, judged: Evaluation) -> int:
        return int(np.count_nonzero(judged.estimates[:, UNUSUALNESS] > self.threshold))

    def scores(self, judged: Evaluation) -> tuple[dict[str, float], Comparison, float]:
        misses = self.misses(judged.truth, judged.estimates)
        left, (less, more) = float(misses.mean()), uncertainty.mean_factors(misses, judged.groups)
        scores = {"unusual": self.count(judged) / len(misses), "rebuilt": 1 - left}
        return scores, Comparison("rebuilt", 1 - left, 1 - left * more, 1 - left * less, self.scrambled), 0.0

    def judge(self, judged: Evaluation, comparison: Comparison, **stated: Any) -> tuple[Grade, Fact]:
        if self.scrambled > _COPIED:
            return "mixed", fact("unusual.copies", noun=self.noun, **stated)
        if comparison.low > max(0, 1 - _LEARNED * (1 - self.scrambled)):
            return "good", fact("unusual.learned", noun=self.noun, **stated)
        return "mixed", fact("unusual.only_rarity" if self.watched else "unusual.unlearned", noun=self.noun, **stated)

    def assess(self, judged: Evaluation, source: Fact, cautions: tuple[Fact, ...] = ()) -> Findings:
        findings, count = super().assess(judged, source, cautions), self.count(judged)
        title = fact(f"unusual.{('none', 'one', 'several')[min(count, 2)]}", count=count, noun=self.noun)
        return replace(findings, title=title, judgement=(*findings.judgement, fact("unusual.not_wrong")))

    def worst_first(self, judged: Evaluation, target: int = 0) -> np.ndarray:
        return np.argsort(-judged.estimates[:, UNUSUALNESS], kind="stable")

    def check(self, judged: Evaluation | None = None) -> None:
        require(not self.targets and self.noun in ("row", "picture"), "it is of rows or pictures, with no target")
        require(min((each.size for each in self.stretches), default=0) > 0 and are_sound(self.made), "it has inputs")
        rebuilt = {each.column for each in self.stretches}
        require(rebuilt.issuperset(each.name for each in self.watched), "its columns are rebuilt")
        scales = [scale for each in self.stretches for scale in (each.weight, each.usual)]
        for scale in (self.variation, self.usual_rarity, self.threshold, *scales):
            require_scale(scale, self.scrambled)
        for each in self.watched:
            each.rarity.check()
        if judged:
            require_array(judged.truth, judged.rows.shape, "f")


def usual(amounts: np.ndarray) -> float:
    """Their mean without the highest. A median would be nothing where most rows are alike."""
    lowest = np.sort(amounts)[: max(1, round(_ORDINARY * len(amounts)))]
    return float(max(lowest.mean(), amounts.mean() / 100) or 1)


def least_named(oddest: Term, whole: Term) -> Term:
    """What a cell must add to its row's unusualness to be named. The oddest always is."""
    return term("minimum", oddest, term("maximum", oddest * _OF_THE_ODDEST, whole * _OF_THE_ROW))


def _total(terms: Sequence[Term]) -> Term:
    return _paired("add", terms)


def _paired(step: str, terms: Sequence[Term]) -> Term:
    """A long chain would be too deep to translate."""
    half = len(terms) // 2
    return term(step, _paired(step, terms[:half]), _paired(step, terms[half:])) if half else terms[0]
