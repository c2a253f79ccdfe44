"""The way back from an autoencoder's narrow middle to what it was given."""

from math import prod

from annstudio.engine.compare import Compare
from annstudio.engine.graph import Value
from annstudio.engine.operations import Affine
from annstudio.engine.pictures.compare import ComparePictures
from annstudio.engine.pictures.convolve import Convolve
from annstudio.engine.pictures.shapes import Flatten
from annstudio.engine.shapes import Picture
from annstudio.errors import StudioError
from annstudio.network.layers.layer import Builder

_SLACK = 1 / 4  # of a side, that halving and doubling an odd size may lose or add


def compared(apply: Builder, x: Value) -> Value:
    """An autoencoder's reconstruction, by filters if it is given a picture. The graph ends with how far off it is."""
    given = apply.graph.input
    if isinstance(x.shape, Picture) and isinstance(given.shape, Picture):
        return _compared_pictures(apply, x, x.shape, given.shape)
    flat = given if given.shape.kind == "features" else apply(Flatten(), given)
    rebuilt = apply(Affine(prod(given.shape), gain=0.5), x)
    apply(Compare(*zip(*apply.ends.head.rebuilt, strict=True)), rebuilt, flat)
    return rebuilt


def _compared_pictures(apply: Builder, x: Value, made: Picture, whole: Picture) -> Value:
    sides = (made.height, whole.height), (made.width, whole.width)
    if any(abs(own - wanted) > _SLACK * wanted for own, wanted in sides):
        remedy = "Add Upsampling" if made.width < whole.width else "Take away an Upsampling"
        raise StudioError(
            f"It is to rebuild pictures of {whole.width} × {whole.height}, but is given {made.width} × {made.height}. "
            f"{remedy} before it."
        )
    rebuilt = apply(Convolve(whole.channels, 3, 1, 1, gain=0.5), x)
    apply(ComparePictures(*map(min, sides)), rebuilt, apply.graph.input)
    return rebuilt
