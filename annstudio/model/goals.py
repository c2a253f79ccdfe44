"""What the search for the best inputs aims at, and how near each made-up row comes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from annstudio.data.labels import Lookup
from annstudio.data.reading.cells import quoted
from annstudio.errors import StudioError
from annstudio.model.ensemble import Estimates
from annstudio.model.space import read_value

if TYPE_CHECKING:
    from annstudio.model.model import Model

_SUREST = 0.999
_EXACTNESS = 8  # missing a given value is this many times as bad as falling as far short of the highest
_LEEWAY = 0.25  # standard deviations beyond the most extreme value that was seen
_WAYS = {"max": "max", "highest": "max", "min": "min", "lowest": "min"}


@dataclass(frozen=True)
class Goal:
    way: Literal["max", "min", "value", "class"]
    target: str
    subject: int  # among the task's estimates
    size: float = 1.0  # the target's standard deviation
    value: float = 0.0  # for the highest or the lowest, the most extreme that was seen

    def gain(self, found: Estimates) -> np.ndarray:
        """(rows,), with no unit, and less whatever the members disagree on."""
        values, doubt = found.values[:, self.subject], found.disagreement[:, self.subject]
        if self.way == "class":  # log odds, so that there is a slope to follow where the class is unlikely
            share = (values**2 / (values + doubt + 1e-12)).clip(1e-12, _SUREST)
            return np.log(share / (1 - share)) / 2
        if self.way == "value":
            return -_EXACTNESS * (np.abs(values - self.value) + doubt / _EXACTNESS) / self.size
        # A record is believed at the heart of the data. At its edge, it comes of adding up effects never seen together.
        sign = 1 if self.way == "max" else -1
        record = np.fmax(sign * (values - self.value) - _LEEWAY * self.size, 0)
        return (sign * values - doubt - record * np.minimum(found.strangeness, 1)) / self.size


def goals_of(model: "Model", wanted: Any) -> list[Goal]:
    """From "max", "min", a number or a class; or a dict of those by target."""
    task = model.task
    if not isinstance(wanted, Mapping):
        if len(task.targets) > 1 and _way(wanted) is None:
            raise StudioError(f"Say which of {quoted(task.targets)} should be {wanted}.")
        wanted = dict.fromkeys(task.targets, wanted)
    for name in wanted or [""]:
        if name not in task.targets:
            raise StudioError(f"Give a goal for {quoted(task.targets)}: the model predicts nothing else.")
    return [_goal(model, name, own) for name, own in wanted.items()]


def _way(wanted: Any) -> Any:
    return _WAYS.get(wanted.strip().lower()) if isinstance(wanted, str) else None


def _goal(model: "Model", name: str, wanted: Any) -> Goal:
    part = model.task.part_for(name)
    task, which = part.task, part.subject_of(name)
    if labels := next(answer.labels for answer in task.answer_terms if answer.name == f"predicted {name}"):
        if (place := Lookup(labels)([wanted])[0]) < 0:
            raise StudioError(f"The goal for “{name}” must be one of its classes: {quoted(map(str, labels), 12)}.")
        return Goal("class", name, which + int(place))
    size = task.spreads[task.targets.index(name)]
    if way := _way(wanted):
        return Goal(way, name, which, size, model.census.extremes.get(name, (np.nan, np.nan))[way == "max"])
    try:
        value = float(read_value(model.expected_targets[model.task.targets.index(name)], wanted)[0])
    except StudioError:
        value = np.nan
    if not np.isfinite(value):
        raise StudioError(f"The goal for “{name}” must be “max”, “min” or a number, and “{wanted}” is none of those.")
    return Goal("value", name, which, size, value)
