"""The words that push an answer, going by the weights of the Words layer."""

from dataclasses import dataclass

import numpy as np

from annstudio.data.encodings.text import Text
from annstudio.data.text.tokens import UNSPACED, Tokens, spans_of, written
from annstudio.data.text.vocabulary import is_letter_group
from annstudio.tasks.task import Task

_CANDIDATES = 400


@dataclass(frozen=True)
class Side:
    """One way in which a score can be pushed."""

    title: str  # such as "Towards spam" or "Lower price"
    score: int
    sign: int
    label: int | None  # the place of the class that it leads to


@dataclass(frozen=True)
class Mark:
    start: int
    stop: int
    push: float  # what the word adds to the score


def sides(task: Task, score: int) -> tuple[Side, Side]:
    """Up and down."""
    part, name = next(part for part in task.parts if score < part.outputs.stop), task.head.names[score]
    classes, label = part.task.class_names, score - part.outputs.start
    if not classes:
        return Side(f"Higher {name}", score, 1, None), Side(f"Lower {name}", score, -1, None)
    if part.task.outputs == 1:
        other = name.removesuffix(classes[1]) + classes[0]
        return Side(f"Towards {name}", score, 1, 1), Side(f"Towards {other}", score, -1, 0)
    return Side(f"Towards {name}", score, 1, label), Side(f"Away from {name}", score, -1, None)


def strongest(column: Text, side: Side, most: int) -> dict[str, float]:
    """Words and phrases with their weights, the largest first. A word's weight includes its groups of letters."""
    weights, features = side.sign * column.weight_array[:, side.score], column.vocabulary
    heavy = (place for place in np.argsort(-weights)[: 10 * _CANDIDATES].tolist() if weights[place] > 0)
    places = [place for place in heavy if _is_worth_showing(features[place])][:_CANDIDATES]
    found = column.finder.found(Tokens.of(features[place] for place in places))
    whole = found @ (weights * column.size_array) / column.size_array[places]
    pushes = {
        features[p]: own if features[p].count(" ") == 2 else weights[p] for p, own in zip(places, whole, strict=True)
    }
    chosen: list[str] = []
    for feature in sorted(pushes, key=lambda feature: -pushes[feature]):
        if len(chosen) < most and pushes[feature] > 0 and not any(feature in own or own in feature for own in chosen):
            chosen.append(feature)
    return {written(feature): float(pushes[feature]) for feature in chosen}


def _is_worth_showing(feature: str) -> bool:
    """Half a word is not, nor a phrase that starts or ends with punctuation."""
    tokens = feature.split()
    if is_letter_group(feature) or (
        len(tokens) == 1 and tokens[0][0].isalpha() and (len(tokens[0]) == 1 or UNSPACED.match(tokens[0]))
    ):
        return False
    ends = tokens[0], tokens[-1]
    return len(tokens) == 1 or all(UNSPACED.match(end) or (end[0].isalnum() and len(end) > 1) for end in ends)


def rivals(task: Task, estimates: np.ndarray, target: int) -> tuple[Side, Side]:
    """The two ways in which one row's answer is pushed. Of many classes, they are its own and the next likeliest."""
    own, outputs, subjects, _ = task.part_for(name := task.targets[target])
    estimates = estimates[subjects]
    first = own.explained(estimates, own.targets.index(name)) if own.outputs > 1 else 0
    up, down = sides(task, outputs.start + first)
    if up.label is None or down.label is not None:
        return up, down
    return up, sides(task, outputs.start + next(int(other) for other in np.argsort(-estimates) if other != first))[0]


def marks(column: Text, text: str, up: Side, down: Side) -> list[Mark]:
    """The pushes add up to the lead of one score over the other, or to the one score of both, less any bias.

    A feature's weight is shared among the words in it.
    """
    weights = column.weight_array[:, up.score] - column.weight_array[:, down.score] * (down.sign > 0)
    covered = column.finder.coverage(Tokens.of([text]))
    shares = np.bincount(covered.indices, minlength=len(column.vocabulary))
    sizes = column.size_array * (shares > 0)
    pushes = covered @ (sizes * weights / shares.clip(1)) / (np.linalg.norm(sizes) or 1)
    return [Mark(*span, push) for span, push in zip(spans_of(text), pushes.tolist(), strict=True) if push]
