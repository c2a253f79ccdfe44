"""A line of working, and how each activation and loss is written in one."""

import html
import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QSize

from annstudio.training import losses
from annstudio.ui import theme
from annstudio.ui.neurons.scene import figure

MOST_TERMS = 400
_INLINE = 4  # the terms of a longer sum get a line each
_LETTER = 7.5  # its width
_ROOMY = 420  # the width and height beyond which the formulas grow


class Function(NamedTuple):
    name: str
    formula: str
    slope: str
    by_output: str = ""  # the slope, from the function's own value


FUNCTIONS = {
    "sigmoid": Function("sigmoid", "1 / (1 + exp(−z))", "f(z) × (1 − f(z))", "{0} × (1 − {0})"),
    "tanh": Function("tanh", "2 / (1 + exp(−2z)) − 1", "1 − f(z)²", "1 − {}²"),
    "relu": Function("ReLU", "max(z, 0)", "1 if z > 0, else 0"),
    "leaky_relu": Function("leakyReLU", "max(z, 0.01z)", "1 if z > 0, else 0.01"),
    "elu": Function("ELU", "z if z > 0, else exp(z) − 1", "1 if z > 0, else exp(z)"),
    "silu": Function("SiLU", "z × sigmoid(z)", "f(z) + sigmoid(z) × (1 − f(z))"),
    "sign": Function("sign", "1 if z > 0, else 0", "0"),
    "linear": Function("linear", "z", "1"),
}


class Written(NamedTuple):
    """Of an output and its target."""

    term: str
    slope: str
    averaged: bool = False  # over the outputs


LOSSES: dict[type[losses.Loss], Written] = {
    losses.CrossEntropy: Written("", "{} − {}"),
    losses.PerceptronRule: Written("|{} − {}|", "{} − {}"),
    losses.SquaredError: Written("({} − {})²", "2 × ({} − {})", True),
    losses.HalfSquaredError: Written("½ × ({} − {})²", "{} − {}"),
    losses.AbsoluteError: Written("|{} − {}|", "sgn({} − {})", True),
    losses.Huber: Written("huber({} − {})", "min(max({} − {}, −1), 1)", True),
}


class Symbol(NamedTuple):
    """A number under its name, in which [this] is set low and {this} high."""

    name: str
    value: Any


Product = tuple[Symbol, ...]


class Line(NamedTuple):
    """Reads: the result's name = the template with names in it = the template with numbers in it = the result."""

    result: Symbol
    template: str = ""
    terms: Sequence[Symbol] = ()
    digits: int = 4
    note: str = ""
    sign: str = "="
    begins: bool = False  # a new paragraph

    @property
    def formula(self) -> str:
        names = self.template.replace(" × ", "·").format(*(term.name for term in self.terms))
        return f"{self.result.name} {self.sign} {names}" if names and names != self.result.name else self.result.name

    @property
    def working(self) -> str:
        """Empty if it would only repeat the result."""
        numbers = [figure(term.value, self.digits) for term in self.terms]
        text = self.template.format(*(f"({each})" if each.startswith("−") else each for each in numbers))
        return "" if self.template == "{}" else re.sub(r"\(\((−[^()]*)\)\)", r"(\1)", text)


class Explanation(NamedTuple):
    title: str
    sentence: str
    lines: list[Line]


def summed(
    result: Symbol, products: Sequence[Product], name: str = "Σ", over: int = 1, term: str = "", inline: int = _INLINE
) -> list[Line]:
    """A sum, divided by `over`. Each `term` is a product unless it is given, and a long sum goes by its `name`."""
    templates = [term or " × ".join(["{}"] * len(product)) for product in products]
    if len(products) <= inline:
        whole = " + ".join(templates) or "0"
        whole = f"({whole}) / {over}" if over > 1 else whole
        return [Line(result, whole, [factor for product in products for factor in product])]
    lines = []
    for template, product in zip(templates[:MOST_TERMS], products, strict=False):
        value = math.nan if term else np.prod([factor.value for factor in product])
        title = template.replace(" × ", "·").format(*(factor.name for factor in product))
        lines.append(Line(Symbol(title, value), template, product))
    more = len(products) - MOST_TERMS
    note = f"the {'sum' if over == 1 else 'mean'} of the lines above" + f" and {more:,} more" * (more > 0)
    return [*lines, Line(result, f"({name}) / {over}" if over > 1 else name, note=note)]


def digits_apart(first: float, second: float) -> int:
    """As many as show two digits of the difference, within what float32 holds."""
    ratio = max(abs(first), abs(second)) / abs(first - second) if first != second else 1
    return int(np.clip(math.ceil(math.log10(ratio)) + 2, 4, 7))


def as_html(explanation: Explanation, room: QSize) -> str:
    """Formulas grow with the room, to be read from the back of a class."""
    width = room.width()
    zoom = float(np.clip(min(width, room.height()) / _ROOMY, 1, 1.5))
    text, low, high = (f"font-size: {round(size * zoom)}px" for size in (14, 17, 15))
    accent, muted = (theme.color(tint).name() for tint in ("accent", "muted"))
    parts = [f"<p style='margin: 0; color: {muted}'>{html.escape(explanation.sentence)}</p>"]
    for place, line in enumerate(explanation.lines):
        formula = re.sub(r"\[(.*?)]", rf"<sub style='{low}'>\1</sub>", html.escape(line.formula))
        formula = re.sub(r"{(\d+)}", rf"<sup style='{high}'>(\1)</sup>", formula)
        working = line.working if line.terms else ""
        numbers = f"=&nbsp;{working.replace(' × ', '&nbsp;×&nbsp;')} " * bool(working)
        if not math.isnan(line.result.value):
            digits = 4 if working and line.sign == "=" else line.digits
            numbers += f"=&nbsp;<b>{figure(line.result.value, digits)}</b>"
        letters = len(re.sub(r"\[.*?]", "..", line.formula) + working) + 9
        between = "<br>" if working and letters * _LETTER * zoom > width else " "
        note = f" &nbsp;<span style='color: {muted}'>{html.escape(line.note)}</span>" * bool(line.note)
        note = note.replace("\n", "<br>")
        above = theme.M if line.begins or not place else theme.XS + 1
        parts.append(
            f"<p style='margin: {above}px 0 0 14px; text-indent: -14px; {text}'>"
            f"<span style='color: {accent}'>{formula}</span>{between}{numbers}{note}</p>"
        )
    return "".join(parts).replace(" / ", "&nbsp;/&nbsp;")
