"""The layers whose weights are solved exactly before training begins, in `training/solving.py`."""

from dataclasses import replace
from typing import Annotated, Literal

from annstudio.engine.graph import Value
from annstudio.engine.operations import Affine
from annstudio.errors import StudioError
from annstudio.network.layers.layer import Builder, Ends, Layer
from annstudio.settings import setting

_PENALTIES = {"either": "Ridge or lasso", "ridge": "Ridge", "lasso": "Lasso"}
_MANY_INPUTS = 20


class Linear(Layer, frozen=True):
    title = "Linear model"
    help = (
        "The best straight-line answer (least squares), solved exactly when you press Train. Join it to a branch of "
        "other layers just before Output, and they learn only what it misses."
    )
    family = "neurons"
    icon = "slope-uphill"
    takes = ("features",)

    penalty: Annotated[
        Literal["either", "ridge", "lasso"],
        setting(
            "Penalty",
            "Ridge keeps every input, with small weights. The lasso chooses a few and drops the rest. The strength, "
            "and the choice between them, are whatever does best on rows left out one at a time.",
            labels=_PENALTIES,
        ),
    ] = "either"

    @property
    def summary(self) -> str:
        return _PENALTIES[self.penalty]

    @classmethod
    def suits(cls, ends: Ends) -> bool:
        return not ends.head.rebuilt

    def build(self, apply: Builder, *inputs: Value) -> Value:
        if not self.suits(apply.ends):
            raise StudioError("It is solved for a target, and an autoencoder has none. Remove it.")
        return replace(apply, frozen=True, start=self.penalty)(Affine(len(apply.ends.head.names)), *inputs)


class Decorrelate(Layer, frozen=True):
    title = "Decorrelate"
    help = (
        "Turns inputs that move together, as in a spectrum, into a few that do not, all of one size (whitened "
        "principal components). It is solved exactly when you press Train."
    )
    family = "data"
    icon = "axis-arrow"
    takes = ("features",)

    components: Annotated[
        int, setting("Components", "How many are kept, from the one that varies most.", ge=1, le=1024)
    ] = 16

    @classmethod
    def suits(cls, ends: Ends) -> bool:
        return len(ends.fields) >= _MANY_INPUTS

    @property
    def summary(self) -> str:
        return f"{self.components:,} components"

    def build(self, apply: Builder, *inputs: Value) -> Value:
        return replace(apply, frozen=True, start="whitening")(Affine(self.components), *inputs)
