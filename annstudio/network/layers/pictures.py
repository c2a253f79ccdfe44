"""The layers in the palette that work on pictures."""

from typing import Annotated, Literal

from annstudio.engine import operations, pictures
from annstudio.engine.graph import Value
from annstudio.engine.pictures import shapes
from annstudio.network.layers.layer import ACTIVATION_LABELS, ActivationName, Builder, Ends, Layer, Weighted, gain
from annstudio.settings import setting


class Convolution(Weighted, Layer, frozen=True):
    title = "Convolution"
    help = "Slides small filters over the picture. Each learns to find one pattern, such as an edge, wherever it is."
    family = "pictures"
    icon = "grid"
    takes = ("picture",)

    filters: Annotated[
        int, setting("Filters", "How many patterns it looks for. Each makes one feature map.", ge=1, le=1024)
    ] = 16
    kernel: Annotated[int, setting("Kernel size", "The width and height of each filter, in pixels.", ge=1, le=11)] = 3
    activation: ActivationName = "relu"
    stride: Annotated[
        int,
        setting("Stride", "How many pixels a filter moves at a time. 2 halves the picture.", ge=1, le=4, advanced=True),
    ] = 1
    padding: Annotated[
        Literal["same", "even", "none"],
        setting(
            "Padding",
            "A border of zeros lets the filters reach the edges. Without it, the picture shrinks a little. With all "
            "sides padded alike, a kernel of even size takes one pixel off.",
            labels={"same": "Pad the edges", "even": "Pad all sides alike", "none": "None"},
            advanced=True,
        ),
    ] = "same"

    @property
    def summary(self) -> str:
        bend = "" if self.activation == "linear" else f" · {ACTIVATION_LABELS[self.activation]}"
        return f"{self.filters:,} of {self.kernel} × {self.kernel}{bend}"

    def build(self, apply: Builder, *inputs: Value) -> Value:
        padding, extra = (0, 0) if self.padding == "none" else divmod(self.kernel - 1, 2)
        extra *= self.padding == "same"
        sums = apply(
            pictures.Convolve(self.filters, self.kernel, self.stride, padding, gain(self.activation), extra), *inputs
        )
        return apply.activate(self.activation, sums)


class Pooling(Layer, frozen=True):
    title = "Pooling"
    help = "Shrinks the picture by keeping the largest value (max pooling), or the average, of each small square."
    family = "pictures"
    icon = "arrow-collapse-all"
    takes = ("picture",)

    keeps: Annotated[
        Literal["max", "average"],
        setting(
            "Keeps",
            "The largest value says whether a pattern is there at all; the average, how much of it there is.",
            labels={"max": "Largest (max)", "average": "Average"},
        ),
    ] = "max"
    size: Annotated[
        int, setting("Square size", "2 halves the picture's width and height.", ge=2, le=8, term="pool size")
    ] = 2

    @property
    def summary(self) -> str:
        return f"{self.keeps.capitalize()} of {self.size} × {self.size}"

    def build(self, apply: Builder, *inputs: Value) -> Value:
        return apply(pictures.Pool(self.keeps, self.size), *inputs)


class Upsampling(Layer, frozen=True):
    title = "Upsampling"
    help = "Enlarges the picture by repeating each value over a small square. It restores the size that Pooling took."
    family = "pictures"
    icon = "arrow-expand-all"
    takes = ("picture",)

    size: Annotated[int, setting("Square size", "2 doubles the picture's width and height.", ge=2, le=8)] = 2

    @property
    def summary(self) -> str:
        return f"{self.size} times as wide"

    def build(self, apply: Builder, *inputs: Value) -> Value:
        return apply(pictures.Enlarge(self.size), *inputs)


class Reshape(Layer, frozen=True):
    title = "Reshape"
    help = "Neurons that are laid out as a small picture (Dense, then reshape), for Upsampling to bring to full size."
    family = "pictures"
    icon = "view-grid-plus-outline"
    takes = ("picture",)

    smaller: Annotated[
        int, setting("Times smaller", "Than the pictures. 4 takes two Upsampling layers to undo.", ge=1, le=64)
    ] = 2
    channels: Annotated[int, setting("Channels", "The neurons at each place of the picture.", ge=1, le=512)] = 8
    activation: ActivationName = "relu"

    @property
    def summary(self) -> str:
        return f"1/{self.smaller} size"

    @classmethod
    def suits(cls, ends: Ends) -> bool:
        return bool(ends.head.rebuilt) and not ends.given

    def build(self, apply: Builder, *inputs: Value) -> Value:
        whole = shapes.picture(apply.ends.given or apply.ends.input_shape)
        height, width = -(-whole.height // self.smaller), -(-whole.width // self.smaller)
        sums = apply(operations.Affine(height * self.channels * width, gain(self.activation)), *inputs)
        return apply.activate(self.activation, apply(shapes.Unflatten(height, width), sums))


class GlobalAverage(Layer, frozen=True):
    title = "Global average"
    help = "Global average pooling turns each feature map into one number: how much of its pattern there is, anywhere."
    family = "pictures"
    icon = "image-filter-center-focus"
    takes = ("picture",)

    def build(self, apply: Builder, *inputs: Value) -> Value:
        return apply(pictures.Average(), *inputs)


class Flatten(Layer, frozen=True):
    title = "Flatten"
    help = "Lays all the values that it is given out in one long list, which Dense layers and Output can take."
    family = "pictures"
    icon = "view-sequential-outline"
    takes = ("picture", "sequence")

    def build(self, apply: Builder, *inputs: Value) -> Value:
        return apply(pictures.Flatten(), *inputs)


class Augment(Layer, frozen=True):
    title = "Augment"
    help = (
        "Changes each picture a little every time it is trained on, so that the network cannot memorise it (overfit)."
    )
    family = "pictures"
    icon = "image-multiple-outline"
    takes = ("picture",)

    shift: Annotated[int, setting("Shift", "Moves each picture by up to this many pixels.", ge=0, le=32)] = 2
    flip: Annotated[
        bool, setting("Flip", "Mirrors half of the pictures. Leave it off if left and right matter, as in writing.")
    ] = False
    brightness: Annotated[
        float,
        setting("Brightness", "Changes brightness and contrast by up to this much.", ge=0, le=0.9, percent=True),
    ] = 0.0
    rotation: Annotated[
        int, setting("Rotation", "Turns each picture by up to this many degrees, either way.", ge=0, le=180)
    ] = 0
    zoom: Annotated[float, setting("Zoom", "Zooms in or out by up to this much.", ge=0, le=1, percent=True)] = 0.0

    @property
    def summary(self) -> str:
        changes = {"shift": self.shift, "flip": self.flip, "light": self.brightness, "turn": self.rotation}
        used = [name for name, amount in (changes | {"zoom": self.zoom}).items() if amount]
        return f"{len(used)} kinds of change" if len(used) > 3 else ", ".join(used).capitalize() or "No change"

    @property
    def operation(self) -> pictures.Augment:
        return pictures.Augment(self.shift, self.flip, self.brightness, self.rotation, self.zoom)

    def build(self, apply: Builder, *inputs: Value) -> Value:
        return apply(self.operation, *inputs)
