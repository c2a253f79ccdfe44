"""What is known about a trained model. It is plain data, and holds no rows."""

from typing import Literal

from msgspec import Struct

from annstudio.data.style import Style
from annstudio.facts import Fact, fact

Grade = Literal["good", "mixed", "poor"]
"""Poor is no better than guessing. Mixed has a catch, which the verdict names."""


class Comparison(Struct, frozen=True):
    """The main score with its 95% interval, beside the scores of two simpler ways to answer."""

    measure: str  # a key of the sentences' topics `score`, `headline` and `measure`
    score: float
    low: float
    high: float
    guess: float  # always the commonest class, or the average
    linear: float | None = None
    before: float | None = None  # for later rows, always the same as just before them
    style: Style | None = None  # for a score in the target's units

    def stated(self, score: float) -> Fact:
        if style := self.style:
            return fact(
                "score.styled", value=100 * score if style.percent else score, before=style.before, after=style.after
            )
        return fact(f"score.{self.measure}", value=score)

    @property
    def headline(self) -> Fact:
        return fact(f"headline.{self.measure}", score=self.stated(self.score))

    def written(self, score: float) -> str:
        return str(self.stated(score))


class Findings(Struct, frozen=True):
    scores: dict[str, float]
    comparison: Comparison
    grade: Grade
    unseen: bool  # false when the scores come from rows that were trained on
    rows: int  # how many the scores come from
    source: Fact  # which rows those are
    judgement: tuple[Fact, ...]
    advice: tuple[Fact, ...] = ()
    cautions: tuple[Fact, ...] = ()
    title: Fact | None = None  # what it found, where that says more than its score

    @property
    def headline(self) -> str:
        """The main score in a few words and in the target's units, such as "97% right"."""
        return str(self.title or self.comparison.headline)

    @property
    def summary(self) -> str:
        """The headline, for where there is no room for the cautions themselves."""
        return self.headline + ", with cautions" * bool(self.cautions)

    @property
    def questions(self) -> list[Fact]:
        """The cautions that the person has still to answer."""
        return [each for each in self.cautions if each.key.startswith("question.")]

    def check(self) -> None:
        """Raises if, as read from a file, it cannot be put in words."""
        for each in (self.headline, self.source, *self.judgement, *self.advice, *self.cautions):
            str(each)

    @property
    def verdict(self) -> str:
        return " ".join(map(str, self.judgement))
