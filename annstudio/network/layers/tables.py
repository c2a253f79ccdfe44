"""The layers that know which of a table's columns each of their inputs comes from."""

from collections.abc import Iterable
from typing import Annotated, Literal

from annstudio.engine.columns import Embed, Take
from annstudio.engine.graph import MADE, Value
from annstudio.errors import StudioError
from annstudio.network.layers.layer import NOTHING, Builder, Ends, Layer, Weighted
from annstudio.settings import setting

GROUPS = {"number": "numbers", "date": "numbers", "time": "numbers", "label": "categories", "text": "text"}  # by field


class SelectColumns(Layer, frozen=True):
    title = "Select columns"
    help = "Sends some of the columns down a branch. Concatenate joins branches again."
    family = "joins"
    icon = "table-column"
    takes = ("features",)

    group: Annotated[
        Literal["numbers", "categories", "text", "chosen"],
        setting(
            "Takes",
            "A kind of column follows your data as it changes. Dates and times count as numbers.",
            labels={"chosen": "Those ticked"},
        ),
    ] = "numbers"
    columns: tuple[str, ...] = ()  # one that is no input now stays here, for when it is one again

    @classmethod
    def suits(cls, ends: Ends) -> bool:
        return len(ends.fields) > 1 and ends.input_shape.kind == "features"

    @property
    def summary(self) -> str:
        if self.group != "chosen":
            return f"All {self.group}"
        return self.columns[0] if len(self.columns) == 1 else f"{len(self.columns):,} columns"

    def selected(self, fields: Iterable[tuple[str, str]]) -> set[str]:
        """Of columns, each given with its field."""
        if self.group == "chosen":
            return {name for name, _ in fields}.intersection(self.columns)
        return {name for name, field in fields if GROUPS[field] == self.group}

    def build(self, apply: Builder, *inputs: Value) -> Value:
        origins, ends = apply.graph.origins(inputs[0]), apply.ends
        if MADE in origins or not ends.owners or inputs[0].shape.kind != "features":
            raise StudioError("It takes a table’s columns, so it must come before any layer that mixes them.")
        wanted = self.selected(ends.fields)
        if places := tuple(place for place, origin in enumerate(origins) if ends.owners[origin] in wanted):
            return apply(Take(places), *inputs)
        apply.warnings.append("None of its columns is an input now, so its branch takes no part.")
        return NOTHING


class Embedding(Weighted, Layer, frozen=True):
    title = "Embedding"
    help = "Learns a few numbers for each category. Other columns pass straight through."
    family = "neurons"
    icon = "scatter-plot-outline"
    takes = ("features",)

    size: Annotated[int, setting("Size", "How many numbers stand for each category.", ge=1, le=256)] = 4

    @classmethod
    def suits(cls, ends: Ends) -> bool:
        return any(field == "label" for _, field in ends.fields) and ends.input_shape.kind == "features"

    @property
    def summary(self) -> str:
        return f"{self.size} per category"

    def build(self, apply: Builder, *inputs: Value) -> Value:
        x, owners, fields = inputs[0], apply.ends.owners, dict(apply.ends.fields)
        passed, labels = list[int](), dict[str, list[int]]()
        for place, origin in enumerate(apply.graph.origins(x) if owners and x.shape.kind == "features" else ()):
            is_label = origin != MADE and fields[owners[origin]] == "label"
            (labels.setdefault(owners[origin], []) if is_label else passed).append(place)
        if not labels:
            apply.warnings.append("No column of categories reaches it unmixed, so it takes no part.")
            return x
        if (order := sum(labels.values(), passed)) != sorted(order):
            x = apply(Take(tuple(order)), x)
        return apply(Embed(self.size, tuple(map(len, labels.values())), len(passed)), x)
