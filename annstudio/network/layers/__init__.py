"""Every kind of layer. Each subclass of `Layer` in this package's modules is one."""

from typing import TYPE_CHECKING

from annstudio.kinds import any_of, kinds_in
from annstudio.network.layers.ends import Input, Output
from annstudio.network.layers.features import (
    Activation,
    Add,
    BatchNorm,
    Concatenate,
    Dense,
    Dropout,
    Focus,
    LayerNorm,
    Multiply,
    Noise,
)
from annstudio.network.layers.layer import Ends, Layer
from annstudio.network.layers.pictures import Augment, Convolution, Flatten, GlobalAverage, Pooling, Reshape, Upsampling
from annstudio.network.layers.pretrained import Pretrained
from annstudio.network.layers.sequences import GRU, LSTM, Attention, CausalConvolution, LastStep, StepAverage
from annstudio.network.layers.solved import Decorrelate, Linear
from annstudio.network.layers.tables import Embedding, SelectColumns
from annstudio.network.layers.text import Words

KINDS: list[type[Layer]] = kinds_in(__name__, Layer)
PALETTE = [kind for kind in KINDS if kind not in (Input, Output)]

if TYPE_CHECKING:
    AnyLayer = Layer
else:
    AnyLayer = any_of(KINDS)

__all__ = [
    "GRU",
    "LSTM",
    "Activation",
    "Add",
    "Attention",
    "Augment",
    "BatchNorm",
    "CausalConvolution",
    "Concatenate",
    "Convolution",
    "Decorrelate",
    "Dense",
    "Dropout",
    "Embedding",
    "Ends",
    "Flatten",
    "Focus",
    "GlobalAverage",
    "Input",
    "LastStep",
    "Layer",
    "LayerNorm",
    "Linear",
    "Multiply",
    "Noise",
    "Output",
    "Pooling",
    "Pretrained",
    "Reshape",
    "SelectColumns",
    "StepAverage",
    "Upsampling",
    "Words",
]
