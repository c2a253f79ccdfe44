"""The two layers that every network has. They follow the data by themselves."""

from typing import Annotated, Literal

from annstudio.engine.activations import Heads, named
from annstudio.engine.graph import Value
from annstudio.engine.operations import Affine
from annstudio.errors import StudioError
from annstudio.network.layers.layer import Builder, Ends, Layer, Weighted
from annstudio.network.layers.rebuilding import compared
from annstudio.settings import setting

OUTPUT_LABELS = {
    "automatic": "Automatic",
    "linear": "Linear",
    "sigmoid": "Sigmoid",
    "relu": "ReLU",
    "sign": "Sign (perceptron)",
}


class UnsuitedOutput(StudioError):
    """The Output layer's activation cannot give the answers that the data asks for."""


class Input(Layer, frozen=True):
    title = "Input"
    help = "Your data, made ready as numbers. In a table, each category gets its own input, and gaps are flagged."
    family = "data"
    icon = "table"

    ramps: Annotated[
        int,
        setting(
            "Ramps per number",
            "Also cuts each column of numbers into this many ranges, so that sharp steps are easy to learn.",
            ge=0,
            le=64,
            term="piecewise-linear bins",
        ),
    ] = 0
    scaled: Annotated[
        bool,
        setting(
            "Scale the numbers",
            "Brings each column of numbers, and a number to predict, to about −2 to 2 (standardisation). Without it, "
            "the weights act on your own numbers, as in a textbook, but large ones make learning hard.",
        ),
    ] = True
    softened: Annotated[
        bool,
        setting(
            "Soften extremes",
            "Draws in scaled numbers that lie more than three standard deviations out (soft clipping), so that a wild "
            "cell cannot swamp the others. In a spectrum that would bend the curve.",
            advanced=True,
        ),
    ] = True

    @classmethod
    def worth(cls, ramps: int) -> "Input":
        """With none, if so few would add more noise than shape."""
        return cls(ramps if ramps >= 4 else 0)

    @property
    def summary(self) -> str:
        return " · ".join([f"{self.ramps} ramps"] * bool(self.ramps) + ["not scaled"] * (not self.scaled))

    def build(self, apply: Builder, *inputs: Value) -> Value:
        return apply.graph.input


class Output(Weighted, Layer, frozen=True):
    title = "Output"
    help = "The answer: one neuron for each number to predict, one for a choice of two classes, or one for each class."
    family = "data"
    icon = "target"

    activation: Annotated[
        Literal["automatic", "linear", "sigmoid", "relu", "sign"],
        setting(
            "Activation",
            "Automatic is sigmoid for two classes, softmax for more, and linear for numbers. "
            "Sign makes the classic perceptron, which learns by its own rule.",
            labels=OUTPUT_LABELS,
        ),
    ] = "automatic"

    @property
    def summary(self) -> str:
        return "" if self.activation == "automatic" else OUTPUT_LABELS[self.activation]

    def function(self, ends: Ends) -> str:
        """The activation that it applies to this data."""
        if self.activation == "automatic":
            return ends.head.activations[0]
        if self.activation not in ends.head.activations:
            sign = "A sign unit can only choose between two classes." * (self.activation == "sign")
            raise UnsuitedOutput(sign or f"A {OUTPUT_LABELS[self.activation]} output cannot give {ends.head.gives}.")
        return self.activation

    def build(self, apply: Builder, *inputs: Value) -> Value:
        function = self.function(apply.ends)
        if apply.ends.head.rebuilt:
            return compared(apply, *inputs)
        sums = apply(Affine(len(apply.ends.head.names), gain=0.5), *inputs)
        parts = tuple((part.activations[0], len(part.names)) for part in apply.ends.head.parts)
        return apply(Heads(parts) if parts else named(function), sums)
