"""The coach: names what ails a run in one sentence, points at the layer, and offers a remedy.

Losses here are shares of what always guessing the average would lose: 1 has learned nothing, and 0 is perfect.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from annstudio.data.table_inputs import TableInputs
from annstudio.facts import Fact, fact
from annstudio.insight import remedies
from annstudio.insight.remedies import Remedy
from annstudio.insight.symptoms import Symptoms, recent
from annstudio.insight.vitals import vitals
from annstudio.network.network import INPUT, OUTPUT, Network
from annstudio.training.learner import ClassObjective, Objective
from annstudio.training.losses import PerceptronRule
from annstudio.training.settings import Settings
from annstudio.training.training import Snapshot

Ailment = Literal["rate_too_high", "rate_too_low", "dead", "unscaled", "vanishing", "overfitting", "underfitting"]

_LEARNED = 0.15  # below this loss, whatever else is odd about a run has done it no harm
_STUCK = 0.7
_GUESSING = 0.97
_LITTLE_LEARNED = 0.85
_L1 = 0.01  # enough to silence the inputs that only help it to memorise
_STILL_FALLING = 0.1
_SETTLING_STEPS = 500  # in fewer, a flat loss may only be the slow start that most networks have
_FEWEST_POINTS = 5
_LARGE = 20  # for a number that goes in or out unscaled
_MANY_DEAD = 0.1  # the share of a layer that is worth a word
_OPEN_ENDED_EPOCHS = 200  # stands in for the plan of a run that goes on until it is stopped


@dataclass(frozen=True)
class Diagnosis:
    ailment: Ailment
    found: Fact
    remedy: Remedy | None
    layer: int | None = None  # None when the trouble lies in the settings

    @property
    def sentence(self) -> str:
        return str(self.found)

    @property
    def advice(self) -> Fact:
        """For where there is no button to press."""
        return fact("advice.with_remedy", diagnosis=self.found, remedy=self.remedy.order) if self.remedy else self.found


def diagnose(symptoms: Symptoms) -> list[Diagnosis]:
    """At most one thing that keeps the run from learning, since the rest follow from it, and then overfitting."""
    if too_early(symptoms):
        return []
    causes = _unscaled, _dead, _rate_too_high, _vanishing, _rate_too_low, _underfitting
    cause = next(filter(None, (look(symptoms) for look in causes if symptoms.loss > _LEARNED)), None)
    return [cause] if cause else list(filter(None, [_overfitting(symptoms)]))


def too_early(symptoms: Symptoms) -> bool:
    """Every run looks ill at first."""
    if symptoms.finished:
        return not len(symptoms.history)
    return len(symptoms.history) < _FEWEST_POINTS or _share_done(symptoms) < 0.25


def reassurance(symptoms: Symptoms, shown: Snapshot) -> str:
    """What to say of a run in which `diagnose` finds nothing. It agrees with the plots of the moment `shown`."""
    if too_early(symptoms):
        return "It is too early to tell how this run will go."
    if shown.kept_epoch is not None and _validation_turned(symptoms):
        epoch = f"{round(shown.kept_epoch, 2):,.10g}"
        return f"It went on to memorise its rows (overfitting) after epoch {epoch}, so early stopping keeps that epoch."
    if not symptoms.finished:
        return "Nothing to mend so far."
    id, count, total = _deadest(vitals(symptoms.objective, shown.weights, symptoms.rows).dead)
    if count > 1 and count >= _MANY_DEAD * total:
        found = _died(symptoms, id, count, total)
        return f"{found} That is common, and seldom costs accuracy while the others learn."
    return "I see nothing to mend in this run."


def diverged(settings: Settings) -> Diagnosis:
    """For a run that raised `Diverged`."""
    return Diagnosis("rate_too_high", fact("diagnosis.diverged"), remedies.lower_rate(settings))


def unscaled(network: Network, objective: Objective) -> Diagnosis | None:
    """The likeliest cause of any trouble, if large numbers are taken as they are."""
    inputs = objective.inputs
    if network.input.scaled or not isinstance(inputs, TableInputs):
        return None
    numbers = inputs.plain, np.zeros(1) if isinstance(objective, ClassObjective) else np.nan_to_num(objective.targets)
    largest = max(float(np.abs(each).max(initial=0)) for each in numbers)
    found = fact("diagnosis.unscaled", largest=float(f"{largest:.2g}"))
    return Diagnosis("unscaled", found, remedies.scaling(), INPUT) if largest > _LARGE else None


def _unscaled(symptoms: Symptoms) -> Diagnosis | None:
    return unscaled(symptoms.network, symptoms.objective) if symptoms.loss > _STUCK else None


def _share_done(symptoms: Symptoms) -> float:
    return symptoms.history["epoch"][-1] / (symptoms.settings.epochs or _OPEN_ENDED_EPOCHS)


def _dead(symptoms: Symptoms) -> Diagnosis | None:
    id, count, total = _deadest(symptoms.vitals.dead)
    if count < total * (0.5 if symptoms.loss > _STUCK or total <= 16 else 0.75):
        return None
    remedy = remedies.other_activation("relu", "leaky_relu")
    if symptoms.haste > 3:  # it was the large steps that killed them
        remedy = remedies.together(remedy, remedies.lower_rate(symptoms.settings))
    return Diagnosis("dead", _died(symptoms, id, count, total), remedy, id)


def _deadest(dead: dict[int, np.ndarray]) -> tuple[int, int, int]:
    """The layer with the largest share of dead neurons, how many they are, and of how many."""
    counts = [(id, int(marks.sum()), len(marks)) for id, marks in dead.items()]
    return max(counts, key=lambda each: each[1] / each[2], default=(OUTPUT, 0, 1))


def _died(symptoms: Symptoms, id: int, count: int, total: int) -> Fact:
    share = "only" if total == 1 else "all" if count == total else "one" if count == 1 else "some"
    return fact(f"diagnosis.{share}_dead", count=count, total=total, layer=symptoms.network[id].name)


def _rate_too_high(symptoms: Symptoms) -> Diagnosis | None:
    if (
        isinstance(symptoms.objective.loss, PerceptronRule) or symptoms.haste <= 1
    ):  # a perceptron's rate only scales its weights
        return None
    saturated = symptoms.vitals.saturated
    id = max(saturated, key=lambda id: saturated[id].mean(), default=None)
    lost_ground = symptoms.loss > 1.1 or symptoms.loss > symptoms.training.min() + _LEARNED
    if (
        symptoms.jumpiness > 0.04
        or (symptoms.haste > 3 and lost_ground)
        or (symptoms.haste >= 10 and symptoms.jumpiness > 0.015)
    ):
        return Diagnosis("rate_too_high", fact("diagnosis.jumps"), remedies.lower_rate(symptoms.settings))
    if id is not None and symptoms.haste >= 10 and saturated[id].mean() >= 0.5:
        found = fact("diagnosis.saturated", layer=symptoms.network[id].name)
        return Diagnosis("rate_too_high", found, remedies.lower_rate(symptoms.settings), id)
    return None


def _vanishing(symptoms: Symptoms) -> Diagnosis | None:
    if symptoms.loss < _STUCK:
        return None
    gradients = symptoms.vitals.gradients
    squashing = [
        id for id in symptoms.vitals.saturated if getattr(symptoms.network[id].layer, "activation", "") == "sigmoid"
    ]
    first = next(iter(gradients))
    weaker = gradients[OUTPUT] / max(gradients[first], 1e-30)
    if len(squashing) < 2 or weaker < 30:
        return None
    times = fact("diagnosis.times", count=float(f"{weaker:.1g}")) if weaker < 1e6 else fact("diagnosis.countless")
    found = fact(
        "diagnosis.vanishing", times=times, first=symptoms.network[first].name, last=symptoms.network[OUTPUT].name
    )
    return Diagnosis("vanishing", found, remedies.other_activation("sigmoid", "relu"), first)


def _rate_too_low(symptoms: Symptoms) -> Diagnosis | None:
    if isinstance(symptoms.objective.loss, PerceptronRule) or symptoms.haste > 0.11:
        return None
    creeping = (
        symptoms.progress > (_STILL_FALLING if symptoms.haste > 0.02 else 0.01)
        or symptoms.loss > _GUESSING
        or symptoms.misses_a_pattern
    )
    if not creeping or _validation_turned(symptoms) or (symptoms.progress > 0.3 and not symptoms.finished):
        return None
    return Diagnosis("rate_too_low", fact("diagnosis.creeps"), remedies.usual_rate(symptoms.settings))


def _underfitting(symptoms: Symptoms) -> Diagnosis | None:
    settings, layers = symptoms.settings, remedies.dense_layers(symptoms.network)
    falling = symptoms.progress > _STILL_FALLING or len(symptoms.history) < _FEWEST_POINTS
    unsettled = falling or symptoms.steps < _SETTLING_STEPS
    if (not symptoms.finished and (unsettled or _share_done(symptoms) < 0.5)) or recent(
        symptoms.validation
    ) > 1.5 * symptoms.loss:
        return None
    if (
        symptoms.haste > 1 and symptoms.jumpiness > 0.02 * symptoms.loss
    ):  # weights that jitter leave a pattern in the errors too
        return None
    # A perceptron's line wanders on noisy data, which leaves a pattern in its errors even when a line is right.
    misses = (
        symptoms.loss > _STUCK if isinstance(symptoms.objective.loss, PerceptronRule) else symptoms.misses_a_pattern
    )
    if max(10 * settings.l1, settings.l2, settings.weight_decay / 50) > 0.01 and (misses or symptoms.loss > _GUESSING):
        found = fact("diagnosis.held_back")
        weaker = {name: getattr(settings, name) / 100 for name in ("l1", "l2", "weight_decay")}
        return Diagnosis("underfitting", found, remedies.setting("regularise_less", **weaker))
    if not misses:
        return None
    bends = {getattr(node.layer, "activation", "linear") for node in symptoms.network.nodes if node.id != OUTPUT} - {
        "linear"
    }
    if settings.epochs and (unsettled if bends else falling):
        return Diagnosis("underfitting", fact("diagnosis.ended_early"), remedies.more_epochs(settings.epochs))
    if not bends:
        found = fact("diagnosis.straight")
        if layers:
            return Diagnosis("underfitting", found, remedies.other_activation("linear", "tanh"), next(iter(layers)))
        return Diagnosis("underfitting", found, remedies.hidden_layer(), OUTPUT)
    found = fact("diagnosis.too_simple")
    if not layers:
        return Diagnosis("underfitting", found, remedies.hidden_layer(), OUTPUT)
    narrowest = min(layers, key=lambda id: layers[id].neurons)
    return Diagnosis("underfitting", found, remedies.more_neurons(symptoms.network), narrowest)


def _validation_turned(symptoms: Symptoms) -> bool:
    """Whether the loss on the rows left out has risen from its best, while training's is far lower."""
    now, best = recent(symptoms.validation), symptoms.validation.min()
    risen = now > 1.2 * best + 0.1 or (now > 1.05 * best and now > 3 * symptoms.loss + 0.3)
    return bool(risen and now > symptoms.loss + 0.2)


def _best_epoch(symptoms: Symptoms) -> float:
    return np.ceil(symptoms.history["epoch"][symptoms.validation.argmin()])


def _overfitting(symptoms: Symptoms) -> Diagnosis | None:
    matrices = symptoms.objective.graph.matrices(symptoms.weights)
    largest = max(matrices, key=lambda id: matrices[id].size)
    if _validation_turned(symptoms) and not symptoms.settings.early_stopping:
        found = fact("diagnosis.turned", epoch=_best_epoch(symptoms))
        return Diagnosis("overfitting", found, remedies.setting("early_stopping", early_stopping=True), largest)
    if not (symptoms.validation.min() > _LITTLE_LEARNED and symptoms.loss < 2 * _LEARNED):
        return None
    found = fact("diagnosis.memorises")
    remedy = remedies.setting("l1", l1=_L1) if symptoms.settings.l1 < _L1 else None
    return Diagnosis("overfitting", found, remedy, largest)
