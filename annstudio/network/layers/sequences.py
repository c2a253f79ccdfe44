"""The layers in the palette that work on sequences of steps."""

from typing import Annotated, ClassVar, Literal

from annstudio.engine import operations, sequences
from annstudio.engine.graph import Value
from annstudio.network.layers.layer import ACTIVATION_LABELS, ActivationName, Builder, Layer, Weighted, gain
from annstudio.settings import setting


class CausalConvolution(Weighted, Layer, frozen=True):
    title = "1-D convolution"
    help = "Slides small filters along the steps. Each finds one pattern, and looks only backwards (it is causal)."
    family = "sequences"
    icon = "waveform"
    takes = ("sequence",)

    filters: Annotated[int, setting("Filters", "How many patterns it looks for.", ge=1, le=1024)] = 16
    kernel: Annotated[int, setting("Kernel size", "How many steps each filter weighs.", ge=1, le=64)] = 3
    dilation: Annotated[
        int,
        setting("Dilation", "How far apart those steps are. Layers with 1, 2, 4 and 8 see far back.", ge=1, le=512),
    ] = 1
    activation: ActivationName = "relu"

    @property
    def summary(self) -> str:
        apart = f", {self.dilation} apart" if self.dilation > 1 else ""
        bend = "" if self.activation == "linear" else f" · {ACTIVATION_LABELS[self.activation]}"
        return f"{self.filters:,} of {self.kernel}{apart}{bend}"

    def build(self, apply: Builder, *inputs: Value) -> Value:
        convolve = sequences.ConvolveSteps(self.filters, self.kernel, self.dilation, gain(self.activation))
        return apply.activate(self.activation, apply(convolve, *inputs))


class Recurrent(Weighted, frozen=True):
    cell: ClassVar[Literal["gru", "lstm"]]

    units: Annotated[
        int, setting("Units", "How many numbers it remembers from one step to the next.", ge=1, le=1024)
    ] = 32
    every_step: Annotated[
        bool,
        setting(
            "Pass on every step",
            "Gives its state after each step, which another sequence layer can take. Otherwise it gives only the last.",
        ),
    ] = False

    @property
    def summary(self) -> str:
        return f"{self.units:,} · {'every' if self.every_step else 'last'} step"

    def build(self, apply: Builder, *inputs: Value) -> Value:
        return apply(sequences.Recur(self.cell, self.units, self.every_step), *inputs)


class GRU(Recurrent, Layer, frozen=True):
    title = "GRU"
    help = "A gated recurrent unit reads the steps in order, and learns what to remember of them and what to replace."
    family = "sequences"
    icon = "autorenew"
    cell = "gru"
    takes = ("sequence",)


class LSTM(Recurrent, Layer, frozen=True):
    title = "LSTM"
    help = "Long short-term memory reads the steps in order. Its gates learn what to store, to forget and to pass on."
    family = "sequences"
    icon = "memory"
    cell = "lstm"
    takes = ("sequence",)


class Attention(Weighted, Layer, frozen=True):
    title = "Attention"
    help = "Each step learns which other steps to look at, however far away, and adds what it finds (self-attention)."
    family = "sequences"
    icon = "eye-outline"
    takes = ("sequence",)

    heads: Annotated[int, setting("Heads", "How many things each step can look for at once.", ge=1, le=16)] = 2
    width: Annotated[int, setting("Width of a head", "How many numbers each head passes on.", ge=1, le=256)] = 8

    @property
    def summary(self) -> str:
        return f"{self.heads} head{'s' * (self.heads > 1)} of {self.width}"

    def build(self, apply: Builder, *inputs: Value) -> Value:
        channels = self.heads * self.width
        placed = apply(sequences.Position(), apply(sequences.ConvolveSteps(channels), *inputs))
        found = apply(sequences.Attend(self.heads), apply(sequences.ConvolveSteps(3 * channels), placed))
        return apply(operations.Add(), placed, found)


class LastStep(Layer, frozen=True):
    title = "Last step"
    help = "Keeps only the latest step, as a list of numbers that Dense layers and Output can take."
    family = "sequences"
    icon = "page-last"
    takes = ("sequence",)

    def build(self, apply: Builder, *inputs: Value) -> Value:
        return apply(sequences.TakeLast(), *inputs)


class StepAverage(Layer, frozen=True):
    title = "Step average"
    help = "Turns each channel into one number, its average over all the steps (global average pooling)."
    family = "sequences"
    icon = "approximately-equal"
    takes = ("sequence",)

    def build(self, apply: Builder, *inputs: Value) -> Value:
        return apply(sequences.AverageSteps(), *inputs)
