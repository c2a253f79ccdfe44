"""Weighs the ways to read some cells, and says when the cells do not settle which is right."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")

CLOSE = 0.9  # a reading with at least this share of the best one's weight is its rival
UNLIKELY = 0.5  # the prior of a reading that is possible but seldom meant: it wins only by explaining twice as much
FEW_LOST = 2  # a reading may lose this many cells without a question,
SHARE_LOST = 0.05  # or this share of them
FEW_LEVELS = 10  # a column with no more different values than this may hold levels rather than amounts


class Fit(NamedTuple):
    """How well one reading accounts for the cells."""

    explained: float  # cells that it makes sense of
    lost: float = 0  # cells that it drops, empties or makes the same as others
    prior: float = 1  # how likely it is on other grounds, such as a column's name

    @property
    def weight(self) -> float:
        return self.explained * self.prior

    @property
    def loses_many(self) -> bool:
        return self.lost > max(FEW_LOST, SHARE_LOST * (self.explained + self.lost))


@dataclass(frozen=True)
class Weighed(Generic[T]):
    best: T
    fit: Fit  # of the best
    rivals: tuple[T, ...]  # the readings that come close to it, the closest first

    @property
    def doubtful(self) -> bool:
        """Whether the person should be asked."""
        return bool(self.rivals or self.fit.loses_many)


def weigh(fits: Mapping[T, Fit]) -> Weighed[T]:
    """The heaviest reading, or the first of equals. Give only readings that differ in what they make of the cells."""
    best, *others = sorted(fits, key=lambda reading: -fits[reading].weight)
    least = CLOSE * fits[best].weight
    return Weighed(best, fits[best], tuple(other for other in others if fits[other].weight >= least > 0))
