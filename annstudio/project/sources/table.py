"""The rows of a spreadsheet."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from annstudio.data import reading
from annstudio.data.columns import Column
from annstudio.data.encoder import Encoder
from annstudio.data.encodings import ENCODINGS
from annstudio.data.evidence.groups import joined
from annstudio.data.evidence.leaks import leaks
from annstudio.data.evidence.text_copies import text_copies
from annstudio.data.evidence.wild import wild_cells
from annstudio.data.quantities import as_numbers
from annstudio.data.shaping.made import Made, needed_for
from annstudio.data.shaping.shaped import made_in, shaping_of, with_made
from annstudio.data.stacking import stacked
from annstudio.data.table import Choices, Table
from annstudio.data.table_encoder import TableEncoder
from annstudio.errors import StudioError
from annstudio.facts import Fact, fact
from annstudio.pretrained import e5
from annstudio.progress import Progress
from annstudio.project.evidence import copies_in, evidence_in, examined
from annstudio.project.giveaways import without_giveaways
from annstudio.project.memory import remembered
from annstudio.project.project import Design, Project
from annstudio.project.recipe import recipe
from annstudio.project.sources.source import Examples, Source

FREE_TEXT = "Free text plays no part in finding unusual rows."
_MANY_COPIES = 20


class TableSource(Source):
    kind = "table"
    noun = fact("noun.row")
    too_few = "rows have a value to predict"

    @classmethod
    def suits(cls, project: Project) -> bool:
        return True

    @classmethod
    def opens(cls, path: Path) -> bool:
        return cls is TableSource

    @classmethod
    def read(cls, path: Path, choices: Choices, picture_size: int | None, progress: Progress) -> Table:
        if picture_size:
            raise StudioError("The picture size is only for a folder of pictures.")
        return reading.read(path, choices, progress)

    def reread(self, progress: Progress) -> Table:
        return reading.reread(self.project.data, self.project.data.reading.choices, progress)

    def recommended(self) -> Design:
        return recipe(self.project.data, self.project.design)

    @property
    def release(self) -> str:
        return e5.NAME if self._texts else ""

    @property
    def _texts(self) -> list[str]:
        return [column.name for column in self.project.design.inputs if ENCODINGS[column.kind].field == "text"]

    def examined(self) -> Design:
        table, made = self.project.data, made_in(self.project.data)
        columns = (Column(c.name, c.kind) if c.reason == FREE_TEXT else c for c in self.project.columns)
        design = replace(self.project.design, columns=tuple(columns))
        return without_giveaways(examined(table, without_giveaways(design, made)), made)

    def cautions(self) -> list[Fact]:
        project, found = self.project, list[Fact]()
        if not project.design.targets:
            return found
        if project.settings.holdout or project.test:  # otherwise no score is claimed for unseen rows
            kept = {column.name for column in project.columns if column.kept}
            leaking = remembered(project.data, project.columns, lambda: leaks(project.data, project.columns))
            found += [fact("question.leak", column=c.column, target=c.target) for c in leaking if c.column not in kept]
            found += [] if project.test else self._flatteries(kept)
        for name, rows in self._wild_rows().items():
            value = as_numbers(project.data.series[name].to_numpy())[rows[0]]
            topic, row = f"caution.wild{'s' * (len(rows) > 1)}", project.data.row_numbers(rows)[0]
            found.append(fact(topic, target=name, value=value, row=row, count=len(rows)))
        aside = np.count_nonzero(self._lacks_target(project.data))
        return found + self._left_out() + [fact("caution.unlabelled", count=aside)] * bool(aside)

    def _left_out(self) -> list[Fact]:
        total = len(shaping_of(self.project.data).whole.frame)
        count = total - len(self.project.data.frame)
        return [fact("caution.left_out" if count > 1 else "caution.one_left_out", count=count, total=total)] * bool(
            count
        )

    def decisions(self) -> list[Fact]:
        project, splitting = self.project, self.project.design.splitting
        evidence, found = evidence_in(project.data, project.columns), []
        if evidence.markers and not project.test:
            way = "other" if splitting.by == "group" else "later" if evidence.outweighed(project.design) else "same"
            found.append(fact(f"decided.{way}_subjects", column=evidence.markers[0]))
        return found + [fact("decided.later", column=splitting.column)] * (
            splitting.by == "time" and not (splitting.chosen or project.test)
        )

    def _flatteries(self, kept: set[str]) -> list[Fact]:
        """The harder tests that the evidence calls for, and that the split is not."""
        evidence, splitting = evidence_in(self.project.data, self.project.columns), self.project.design.splitting
        settled, found = splitting.chosen or splitting.by != "random" or kept & set(evidence.markers), []
        topic = "caution" if settled else "question"
        if evidence.markers and splitting.by != "group" and not evidence.outweighed(self.project.design):
            found.append(fact(f"{topic}.subjects", column=evidence.markers[0]))
        if evidence.clock and splitting.by != "time":
            found.append(fact(f"{topic}.later", column=evidence.clock))
        return found

    def _wild_rows(self) -> dict[str, np.ndarray]:
        table = self.project.data
        names = tuple(c.name for c in self.project.design.targets if not (c.kept or ENCODINGS[c.kind].discrete))
        found = remembered(table, names, lambda: {n: wild_cells(as_numbers(table.series[n].to_numpy())) for n in names})
        return {name: rows for name, rows in found.items() if len(rows)}

    def _lacks_target(self, table: Table) -> np.ndarray:
        gaps = [pd.isna(table.series[column.name].array) for column in self.project.design.targets]
        return np.any([np.zeros(len(table.frame), bool), *gaps], 0)

    def labelled(self) -> np.ndarray:
        design = self.project.design
        if not design.inputs:
            raise StudioError("No column is left to predict from. Make at least one column an input.")
        for column in design.targets:
            if not ENCODINGS[column.kind].predictable:
                raise StudioError(
                    f"“{column.name}” holds {column.kind}s, which cannot be predicted. Choose another column."
                )
        labels = {column.name for column in design.inputs if ENCODINGS[column.kind].discrete}
        for made in self._made_for(design.inputs):
            for name in labels.intersection(made.operands):
                raise StudioError(
                    f"“{made.name}” cannot be worked out while “{name}” is treated as a category. Treat that as a "
                    "number, or ignore one of the two."
                )
        names = [column.name for column in design.targets]
        unusable = self._lacks_target(self.project.data)
        for wild in self._wild_rows().values():
            unusable[wild] = True
        rows = np.flatnonzero(~unusable)
        if len(rows) == 0:
            raise StudioError(f"No row has a value for {' and '.join(f'“{name}”' for name in names)}.")
        return rows

    def examples(self) -> Examples:
        project, splitting, rows = self.project, self.project.design.splitting, self.labelled()
        if project.test:
            return Examples(rows, self._test_rows(project.test, rows), fact("tested.file"))
        if splitting.by == "time":
            if project.data.series[splitting.column].dtype.kind not in "iufM":
                raise StudioError(f"The rows cannot be put in time order by “{splitting.column}”, which holds text.")
            return Examples(rows, rows[:0], fact("tested.later"))
        return Examples(
            rows, rows[:0], fact("tested.groups" if splitting.by == "group" else "tested.unseen", noun=self.noun)
        )

    def groups(self) -> np.ndarray:
        project, splitting = self.project, self.project.design.splitting
        if not (project.settings.holdout or project.test or splitting.by != "random" or self._texts):
            return np.arange(len(project.data.frame))
        if splitting.by != "group":
            return self._with_text_copies(self._copies())
        groups, codes = self._copies().copy(), pd.factorize(project.data.series[splitting.column])[0]
        groups[: len(codes)] = np.where(codes < 0, len(groups) + np.arange(len(codes)), codes)  # a gap is on its own
        return groups

    def _copies(self) -> np.ndarray:
        return copies_in(self._with_test_rows(), self.project.columns)

    def text_copies(self, name: str) -> np.ndarray:
        """For every row, the first whose text in this column it is a copy of."""
        cells = self._with_test_rows().series[name]
        return remembered(self.project.data, (name, self.project.test), lambda: text_copies(cells.array))

    def _with_text_copies(self, groups: np.ndarray) -> np.ndarray:
        """A text that fills a large part of the table is a kind of row, and new rows will have it too."""
        for name in self._texts:
            first = self.text_copies(name)
            rows = np.flatnonzero(np.bincount(first)[first] <= max(_MANY_COPIES, len(first) / 20))
            groups = joined(groups, rows, first[rows])
        return groups

    def _test_rows(self, file: Table, learned: np.ndarray) -> np.ndarray:
        test, groups = np.flatnonzero(~self._lacks_target(self._with_test_rows())), self._copies()
        if len(self._texts) == len(self.project.design.inputs):
            groups = self._with_text_copies(groups)
        if not len(test := test[test >= len(self.project.data.frame)]):
            raise StudioError(f"No row of the test file “{file.name}” has a known value to predict.")
        if not len(test := test[~np.isin(groups[test], groups[learned])]):
            raise StudioError(f"Every row of the test file “{file.name}” is also a training row.")
        return test

    def values(self) -> Mapping[str, Any]:
        return {name: cells.array for name, cells in self._with_test_rows().series.items()}

    def encoder(self, rows: np.ndarray) -> Encoder:
        inputs = self.project.design.inputs
        part, made = self.project.data.part(rows, self._with_operands(inputs)), self._made_for(inputs)
        design = self.project.design
        subjects = self.groups()[rows] if design.splitting.by == "group" else None
        first = design.network.input
        encoder = TableEncoder.fit(
            part, inputs, first.ramps, design.clock, made, subjects, first.scaled, first.softened
        )
        if not encoder.names:
            raise StudioError("Each value of the input columns has too few rows to learn from. Add another input.")
        return encoder

    def _with_test_rows(self) -> Table:
        data, test = self.project.data, self.project.test
        if not test:
            return data
        used = [column for column in self.project.columns if column.role != "ignored"]
        made = self._made_for(used)
        own = tuple(name for name in self._with_operands(used) if all(name != each.name for each in made))
        return remembered(data, (test, own, made), lambda: with_made(stacked(data, test, own), made))

    def _made_for(self, columns: list[Column]) -> tuple[Made, ...]:
        return needed_for((column.name for column in columns), made_in(self.project.data))

    def _with_operands(self, columns: list[Column]) -> list[str]:
        """Their names and those of all that they are made from, in the table's order."""
        names = {column.name for column in columns}.union(*(made.operands for made in self._made_for(columns)))
        return [name for name in self.project.data.series if name in names]
