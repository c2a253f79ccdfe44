"""What turns examples into a network's inputs, the same way in training and ever after.

what is given -> values (`read`) -> cells (`cells`) -> inputs (`inputs`), and notes
"""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from msgspec import Struct, structs

from annstudio.archive import require
from annstudio.data.encodings.encoding import Encoding, Note
from annstudio.data.encodings.text import Text
from annstudio.data.new_rows import NewRows
from annstudio.engine.evaluator import Inputs
from annstudio.engine.graph import Graph
from annstudio.engine.shapes import Shape
from annstudio.facts import Fact, fact
from annstudio.pretrained import e5
from annstudio.progress import Progress, silent

Cells = Mapping[str, np.ndarray]


class Encoder(Struct, frozen=True, dict=True, tag=True):
    kind: ClassVar[str]  # by which the window and the exports choose how to ask for an example
    keys: ClassVar[tuple[str, ...]] = ()  # the columns that `Model.predict` adds to say which example is which
    strange: ClassVar[str]  # the note for an example that is unlike all that were learned from
    noun: ClassVar[Fact] = fact("noun.row")
    question: ClassVar[str] = "Predict {targets}"
    even: ClassVar[bool] = False  # whether the plain distance between two examples' inputs tells how alike they are
    rivalled: ClassVar[bool] = True  # whether a linear model of its inputs tells anything about a network

    @property
    def shape(self) -> Shape:
        raise NotImplementedError

    @property
    def given_shape(self) -> Shape:
        """Of an example, before any pretrained network has seen it."""
        return self.shape

    @property
    def releases(self) -> Sequence[str]:
        """The names of the pretrained networks that it runs."""
        return [e5.NAME] * any(text.pretrained for text in self.texts)

    @property
    def columns(self) -> Sequence[Encoding]:
        """Those that a person gives, and that an answer can be explained by."""
        return ()

    @property
    def encodings(self) -> Sequence[Encoding]:
        """Those that give the network its inputs. Some may be of columns that are made from the given ones."""
        return self.columns

    @property
    def texts(self) -> list[Text]:
        return [column for column in self.columns if isinstance(column, Text)]

    def with_texts(self, texts: Sequence[Text]) -> "Encoder":
        """With these in the place of its own."""
        named = {text.name: text for text in texts}
        return structs.replace(self, columns=tuple(named.get(c.name, c) for c in self.columns)) if texts else self

    @property
    def standardised(self) -> "Encoder":
        """With every number scaled, as a linear model needs them if it is to be a fair rival."""
        return self

    @property
    def operands(self) -> Collection[str]:
        """The given columns that others are made from."""
        return ()

    @property
    def formulas(self) -> dict[str, str]:
        """Of the made columns, by name."""
        return {}

    @cached_property
    def named(self) -> dict[str, Encoding]:
        return {column.name: column for column in self.columns}

    @property
    def names(self) -> list[str]:
        """Of the network's inputs, if they have any."""
        return []

    @property
    def owners(self) -> list[str]:
        """The column that each named input comes from."""
        return []

    @property
    def takes(self) -> str:
        """Such as "3 columns"."""
        raise NotImplementedError

    @property
    def notes(self) -> Sequence[Note]:
        raise NotImplementedError

    @property
    def batch_width(self) -> int:
        """How many numbers a step holds for each row, however large its batch."""
        return 0

    def taught(self, values: Mapping[str, Any], training: list[np.ndarray], progress: Progress) -> "Encoder":
        """After whatever part of its fitting is too slow to do at each edit. `training` has each member's rows."""
        return self

    def read(self, given: Any, mapping: Mapping[str, str] | None = None, progress: Progress = silent) -> NewRows:
        raise NotImplementedError

    def labels_in(self, rows: NewRows, targets: Sequence[str]) -> pd.DataFrame:
        """Where the true answers for new examples would be, in columns that are named as the targets are."""
        return rows.original

    def cells(self, values: Mapping[str, Any], progress: Progress = silent) -> Cells:
        raise NotImplementedError

    def inputs(self, cells: Cells, progress: Progress = silent) -> Inputs:
        raise NotImplementedError

    def encode(self, values: Mapping[str, Any], progress: Progress = silent) -> Inputs:
        return self.inputs(self.cells(values, progress), progress)

    def telling_features(self, graph: Graph) -> tuple[int, np.ndarray]:
        """Where an unfamiliar example shows: a value of the graph, and places in it. By default, what Output takes."""
        last = graph.steps[-2].inputs[0]
        return last.index, np.arange(last.shape.channels)

    def familiar_features(self, graph: Graph, even: bool) -> tuple[int, np.ndarray]:
        """Those, or all of its inputs if they are to be compared as they are."""
        require(self.even or not even, "its inputs can be compared")
        return (0, np.arange(self.shape.channels)) if even else self.telling_features(graph)

    def check(self) -> None:
        """Raises ValueError if, as read from a file, it could not have been fitted."""
        raise NotImplementedError
