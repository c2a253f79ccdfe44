"""From a weight's gradient to its new value, term by term, as textbooks write each optimiser."""

from typing import NamedTuple

import numpy as np

from annstudio.insight.trace import Trace
from annstudio.training.optimisers import EPSILON, MOMENTUM, SQUARES
from annstudio.ui.neurons.formulas import Line, Product, Symbol, digits_apart

_MEMORIES = {
    "sgd": "",
    "momentum": " The velocity v remembers the gradients before (momentum).",
    "rmsprop": " RMSprop divides it by its recent size, √s.",
    "adam": " Adam steps along its recent mean m over its recent size √s, both corrected for having begun at 0.",
}


class Learned(NamedTuple):
    weight: Symbol
    place: int  # among all the weights
    products: list[Product]  # whose sum is its gradient for one row


def about_descent(trace: Trace) -> str:
    settings, rows = trace.settings, len(trace.rows)
    mean = f", averaged over the {rows} rows" * (rows > 1)
    rate = f"The learning rate η is {settings.learning_rate:g}."
    return f"Each weight moves against its gradient{mean}.{_MEMORIES[settings.optimizer]} {rate}"


def descent(trace: Trace, weight: Symbol, place: int, gradient: Symbol) -> list[Line]:
    """The engine keeps its moments as decaying sums, and a textbook as decaying means."""
    settings, name, lines = trace.settings, trace.settings.optimizer, []
    shrinks, rate = trace.regularised[place], Symbol("η", settings.learning_rate)
    if shrinks and (settings.l1 or settings.l2):
        value = gradient.value + settings.l1 * np.sign(weight.value) + settings.l2 * weight.value
        template = "{0}" + " + {2} × sgn({1})" * bool(settings.l1) + " + {3} × {1}" * bool(settings.l2)
        terms = gradient, weight, Symbol("L1", settings.l1), Symbol("L2", settings.l2)
        lines.append(Line(gradient := Symbol("g", value), template, terms))

    def moment(letter: str, array: str, kept: float, taken: float, term: str) -> Symbol:
        before, after = (Symbol(letter, taken * s.arrays[array][0, place]) for s in (trace.before, trace.after))
        lines.append(
            Line(after, f"{kept:g} × {{}} + {f'{taken:g} × ' * (taken < 1)}{term}", (before, gradient), sign="←")
        )
        return after

    step = gradient
    if name in ("momentum", "adam"):
        step = moment("m" if name == "adam" else "v", "velocity", MOMENTUM, 1 - MOMENTUM * (name == "adam"), "{}")
    if name in SQUARES:
        size, time = moment("s", "squares", SQUARES[name], 1 - SQUARES[name], "({})²"), trace.after.position.step + 1
        first, second = (1 - MOMENTUM**time, 1 - SQUARES[name] ** time) if name == "adam" else (1, 1)
        value = step.value / first / ((size.value / second) ** 0.5 + EPSILON)
        corrections = Symbol(f"(1 − {MOMENTUM}^t)", first), Symbol(f"(1 − {SQUARES[name]}^t)", second)
        template = "{0} / {3} / (√({1} / {4}) + {2})" if name == "adam" else "{0} / (√({1}) + {2})"
        parts = step, size, Symbol("ε", EPSILON), *corrections
        lines.append(Line(step := Symbol("step", value), template, parts, note=f"t = {time:,}" * (name == "adam")))
    new = Symbol(weight.name, trace.after.weights[0, place])
    decay = Symbol("decay", min(settings.weight_decay, 1 / settings.learning_rate) * shrinks)
    template = "{0} − {1} × {2}" + " − {1} × {3} × {0}" * bool(decay.value)
    return [*lines, Line(new, template, (weight, rate, step, decay), digits_apart(weight.value, new.value), sign="←")]
