"""The layers in the palette that work on any data."""

from typing import Annotated

from annstudio.engine import operations
from annstudio.engine.graph import Value
from annstudio.engine.normalise import Normalise, Standardise
from annstudio.network.layers.layer import (
    ACTIVATION_LABELS,
    ActivationName,
    Builder,
    Ends,
    Freezable,
    Layer,
    Weighted,
    gain,
)
from annstudio.network.layers.pictures import Flatten
from annstudio.settings import setting


class Dense(Weighted, Layer, frozen=True):
    title = "Dense"
    help = "Neurons that each weigh all of their inputs, add a bias, and bend the sum (fully connected)."
    family = "neurons"
    icon = "graph-outline"

    neurons: Annotated[
        int,
        setting("Neurons", "More neurons can learn finer patterns, but are slower and may memorise.", ge=1, le=65_536),
    ] = 32
    activation: ActivationName = "relu"

    @classmethod
    def following(cls, before: Layer, ends: Ends) -> "Dense":
        """An autoencoder's code is linear: fed by thousands of positive values, ReLUs all die in the first steps."""
        return cls(activation="linear") if ends.head.rebuilt and isinstance(before, Flatten) else cls()

    @property
    def summary(self) -> str:
        return f"{self.neurons:,} · {ACTIVATION_LABELS[self.activation]}"

    def build(self, apply: Builder, *inputs: Value) -> Value:
        return apply.activate(self.activation, apply(operations.Affine(self.neurons, gain(self.activation)), *inputs))


class Activation(Layer, frozen=True):
    title = "Activation"
    help = (
        "Bends each value by itself (an activation function). Use it after a layer that has no activation of its own."
    )
    family = "neurons"
    icon = "chart-bell-curve-cumulative"

    activation: ActivationName = "relu"

    @property
    def summary(self) -> str:
        return ACTIVATION_LABELS[self.activation]

    def build(self, apply: Builder, *inputs: Value) -> Value:
        return apply.activate(self.activation, *inputs)


class Dropout(Layer, frozen=True):
    title = "Dropout"
    help = "Silences random neurons during training, so that the network cannot memorise its rows (overfit)."
    family = "regularisation"
    icon = "blur"

    share: Annotated[
        float,
        setting(
            "Share silenced",
            "How many of the values are silenced at each step.",
            ge=0,
            le=0.9,
            percent=True,
            term="dropout rate",
        ),
    ] = 0.2

    @property
    def summary(self) -> str:
        return f"{self.share:.0%} silenced"

    def build(self, apply: Builder, *inputs: Value) -> Value:
        return apply(operations.Drop(self.share), *inputs)


class Noise(Layer, frozen=True):
    title = "Noise"
    help = "Adds random (Gaussian) noise to each value in training, so that the network cannot lean on fine detail."
    family = "regularisation"
    icon = "grain"

    spread: Annotated[
        float, setting("Amount", "The noise’s standard deviation. Input’s numbers have one of about 1.", ge=0, le=10)
    ] = 0.1

    @property
    def summary(self) -> str:
        return f"± {self.spread:g}"

    def build(self, apply: Builder, *inputs: Value) -> Value:
        return apply(operations.Jitter(self.spread), *inputs)


class Focus(Freezable, Layer, frozen=True):
    title = "Focus"
    help = "Learns a factor for each input (a scaling layer), turning the useful ones up and the rest down."
    family = "regularisation"
    icon = "tune-vertical"

    pace: Annotated[
        float,
        setting(
            "Pace",
            "How many times faster than the other weights these factors change.",
            ge=0.1,
            le=100,
            log=True,
            term="learning-rate multiplier",
        ),
    ] = 8.0

    @property
    def summary(self) -> str:
        return f"scaling · rate × {self.pace:g}"

    def build(self, apply: Builder, *inputs: Value) -> Value:
        return apply(operations.Scale(self.pace), *inputs)


class Normalising(Freezable, frozen=True):
    activation: ActivationName = "linear"

    @property
    def summary(self) -> str:
        return "" if self.activation == "linear" else f"then {ACTIVATION_LABELS[self.activation]}"


class BatchNorm(Normalising, Layer, frozen=True):
    title = "Batch norm"
    help = "Batch normalisation keeps values centred and of a steady size, which helps deep networks to learn."
    family = "regularisation"
    icon = "scale-balance"

    def build(self, apply: Builder, *inputs: Value) -> Value:
        return apply.activate(self.activation, apply(Normalise(), *inputs))


class LayerNorm(Normalising, Layer, frozen=True):
    title = "Layer norm"
    help = "Layer normalisation centres and scales each row’s values among themselves, whatever else is in the batch."
    family = "regularisation"
    icon = "align-vertical-center"

    def build(self, apply: Builder, *inputs: Value) -> Value:
        return apply.activate(self.activation, apply(Standardise(), *inputs))


class Add(Layer, frozen=True):
    title = "Add"
    help = "Adds branches of the same size. A wire that jumps over layers into it is a skip connection."
    family = "joins"
    icon = "plus-circle-outline"
    joins = True

    def build(self, apply: Builder, *inputs: Value) -> Value:
        return apply(operations.Add(), *inputs)


class Multiply(Layer, frozen=True):
    title = "Multiply"
    help = "Multiplies branches of the same size, value by value. One that ends in a sigmoid is a gate for the other."
    family = "joins"
    icon = "close-circle-outline"
    joins = True

    def build(self, apply: Builder, *inputs: Value) -> Value:
        return apply(operations.Multiply(), *inputs)


class Concatenate(Layer, frozen=True):
    title = "Concatenate"
    help = "Lays branches side by side, so that the next layer sees them all."
    family = "joins"
    icon = "call-merge"
    joins = True

    def build(self, apply: Builder, *inputs: Value) -> Value:
        return apply(operations.Join(), *inputs)
