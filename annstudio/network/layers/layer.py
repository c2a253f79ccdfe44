"""What every layer is: settings that describe themselves, and a recipe over the engine's operations."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

from msgspec import Struct

from annstudio.engine.activations import Activate
from annstudio.engine.graph import Graph, Operation, Value
from annstudio.engine.shapes import Shape
from annstudio.settings import setting

Family = Literal["data", "neurons", "regularisation", "pictures", "sequences", "joins"]

ACTIVATION_LABELS = {
    "relu": "ReLU",
    "leaky_relu": "Leaky ReLU",
    "elu": "ELU",
    "silu": "SiLU",
    "tanh": "Tanh",
    "sigmoid": "Sigmoid",
    "sign": "Sign (0 or 1)",
    "linear": "Linear (none)",
}
ActivationName = Annotated[
    Literal["relu", "leaky_relu", "elu", "silu", "tanh", "sigmoid", "sign", "linear"],
    setting(
        "Activation",
        "The bend applied to each neuron's sum. Without one, a network can only draw straight lines.",
        labels=ACTIVATION_LABELS,
    ),
]


@dataclass(frozen=True)
class Head:
    """What a task asks of the Output layer."""

    names: tuple[str, ...]  # one for each neuron
    activations: tuple[str, ...]  # those that suit; the first is the automatic one
    gives: str


@dataclass(frozen=True)
class Ends:
    """What the data asks of a network."""

    input_shape: Shape
    head: Head
    texts: int = 0  # columns, which need a Words layer
    given: Shape | None = None  # what Input takes, where a pretrained network turns that into something else
    frozen: str = ""  # the title of that pretrained network


@dataclass(frozen=True)
class Builder:
    """Handed to a layer's `build`: calling it applies an operation on that layer's behalf."""

    graph: Graph
    ends: Ends
    owner: int

    def __call__(self, operation: Operation, *inputs: Value) -> Value:
        return self.graph.apply(operation, *inputs, owner=self.owner)

    def activate(self, function: str, x: Value) -> Value:
        return x if function == "linear" else self(Activate(function), x)


class Layer(Struct, frozen=True, tag_field="layer", tag=True):
    """Subclass it in a file of this package, and the palette, the inspector and saved files all know the new layer."""

    title: ClassVar[str]
    help: ClassVar[str]
    family: ClassVar[Family]
    icon: ClassVar[str]  # a Material Design icon's name
    takes: ClassVar[tuple[str, ...]] = ("features", "picture", "sequence")  # the kinds of shape that suit it
    joins: ClassVar[bool] = False  # takes two or more inputs
    prepares: ClassVar[bool] = False  # its work is the encoder's, so nothing but its like may come before it

    @property
    def summary(self) -> str:
        """Its main setting, in a few words."""
        return ""

    def build(self, apply: Builder, *inputs: Value) -> Value:
        raise NotImplementedError


def gain(activation: str) -> float:
    """How large starting weights must be for a signal to keep its size through this activation."""
    return 1.0 if activation in ("linear", "tanh", "sigmoid", "sign") else 2**0.5
