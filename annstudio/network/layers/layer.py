"""What every layer is: settings that describe themselves, and a recipe over the engine's operations."""

from dataclasses import dataclass, field
from typing import Annotated, ClassVar, Literal

from msgspec import Struct

from annstudio.engine.activations import Activate
from annstudio.engine.graph import Graph, Operation, Value
from annstudio.engine.shapes import Features, Shape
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
        "The bend (non-linearity) applied to each neuron's sum. Without one, a network can only draw straight lines.",
        labels=ACTIVATION_LABELS,
    ),
]

NOTHING = Value(-1, Features(0))  # what flows down a branch that no column takes


@dataclass(frozen=True)
class Head:
    """What a task asks of the Output layer."""

    names: tuple[str, ...]  # one for each neuron
    activations: tuple[str, ...]  # those that suit; the first is the automatic one
    gives: str
    parts: tuple["Head", ...] = ()  # stretches of its neurons, if each has an activation of its own
    rebuilt: tuple[tuple[int, float], ...] = ()  # for an autoencoder, the size and weight of each stretch of its inputs


@dataclass(frozen=True)
class Ends:
    """What the data asks of a network."""

    input_shape: Shape
    head: Head
    texts: int = 0  # columns, which need a Words layer
    given: Shape | None = None  # what Input takes, where a pretrained network turns that into something else
    frozen: str = ""  # the title of that pretrained network
    owners: tuple[str, ...] = ()  # the column that each input comes from
    fields: tuple[tuple[str, str], ...] = ()  # each of those columns, with its encoding's field


@dataclass(frozen=True)
class Builder:
    """Handed to a layer's `build`: calling it applies an operation on that layer's behalf."""

    graph: Graph
    ends: Ends
    owner: int
    frozen: bool = False
    start: str = "automatic"
    warnings: list[str] = field(default_factory=list)  # of what does not keep the network from training

    def __call__(self, operation: Operation, *inputs: Value) -> Value:
        return self.graph.apply(operation, *inputs, owner=self.owner, frozen=self.frozen, start=self.start)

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

    @classmethod
    def suits(cls, ends: Ends) -> bool:
        """Whether it is worth offering for data of a shape that it takes."""
        return True

    @classmethod
    def following(cls, before: "Layer", ends: Ends) -> "Layer":
        """A new one, to go straight after another."""
        return cls()

    @property
    def summary(self) -> str:
        """Its main setting, in a few words."""
        return ""

    def build(self, apply: Builder, *inputs: Value) -> Value:
        raise NotImplementedError


class Freezable(Struct, frozen=True, kw_only=True):
    """Mixed into a layer that learns."""

    frozen: Annotated[
        bool,
        setting(
            "Frozen",
            "Training leaves its weights as they are.",
            advanced=True,
        ),
    ] = False


class Weighted(Freezable, frozen=True, kw_only=True):
    """Mixed into a layer that learns a matrix of weights."""

    start: Annotated[
        Literal["automatic", "glorot", "he", "small", "large", "zeros"],
        setting(
            "Starting weights",
            "How widely the random weights are spread at first (initialisation). Automatic suits the activation. "
            "Neurons that all start at zero learn alike, or not at all.",
            labels={"glorot": "Glorot (Xavier)", "small": "Small (0.01)", "large": "Large (1)", "zeros": "All zero"},
            advanced=True,
        ),
    ] = "automatic"


def gain(activation: str) -> float:
    """How large starting weights must be for a signal to keep its size through this activation."""
    return 1.0 if activation in ("linear", "tanh", "sigmoid", "sign") else 2**0.5
