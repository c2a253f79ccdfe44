"""A run's unusual rows as plain data, which a worker can prepare for the page, a spreadsheet or the report."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd

from annstudio.data.labels import as_label
from annstudio.data.quantities import as_numbers
from annstudio.data.table import Table
from annstudio.insight.oddities import standing_out
from annstudio.model.answer_sheet import beside
from annstudio.project.runs import Run
from annstudio.scoring.evaluation import Evaluation
from annstudio.tasks.unusual import UNUSUALNESS, Unusual
from annstudio.ui.pages.results.drawings import Drawing, Series

_FEWEST_LISTED, _MOST_DOTS = 100, 500


@dataclass(frozen=True)
class Ranking:
    """The first rows in order of unusualness: all that are unusual, and at least a screenful."""

    run: Run
    table: Table
    places: np.ndarray  # in the evaluation
    odd: list[list[str]]  # the columns that stand out in each

    @classmethod
    def of(cls, run: Run, table: Table, most: int | None = None) -> "Ranking":
        model, task = run.model, cast(Unusual, run.model.task)
        places = task.worst_first(run.evaluation)[: max(task.count(run.evaluation), _FEWEST_LISTED)][:most]
        rows = run.evaluation.rows[places]
        cells = model.encoder.cells({name: table.series[name].array.take(rows) for name in model.encoder.named})
        return cls(run, table, places, standing_out(model, cells))

    @property
    def unusual(self) -> list[list[str]]:
        """Just those of `odd` that are of unusual rows."""
        return self.odd[: cast(Unusual, self.run.model.task).count(self.run.evaluation)]

    @property
    def frame(self) -> pd.DataFrame:
        rows = self.run.evaluation.rows[self.places]
        found = {
            "Row": self.table.row_numbers(rows),
            "Unusualness": self.run.evaluation.estimates[self.places, UNUSUALNESS],
            "Stands out": [first + f" and {len(others)} more" * bool(others) for first, *others in self.odd],
        }
        return pd.concat([pd.DataFrame(found), self.table.frame.take(rows).reset_index(drop=True)], axis=1)

    def values(self, at: int) -> dict[str, Any]:
        """One of its rows, as a form would give it."""
        row, values = self.run.evaluation.rows[self.places[at]], {}
        for name, column in self.run.model.encoder.named.items():
            cell = self.table.series[name].iloc[[row]]
            values[name] = as_label(cell.iloc[0]) if column.discrete else float(as_numbers(cell.to_numpy())[0])
        return values


def sheet_of(run: Run, table: Table) -> pd.DataFrame:
    """Every ranked row with its cells, the most unusual first."""
    task, judged = cast(Unusual, run.model.task), run.evaluation
    order = task.worst_first(judged)
    rows, unusualness = judged.rows[order], judged.estimates[order, UNUSUALNESS]
    answers = {"row": table.row_numbers(rows), "unusualness": unusualness, "unusual": unusualness > task.threshold}
    if run.model.encoder.columns:
        odd = [", ".join(names) for names in Ranking.of(run, table).unusual]
        answers["stands out"] = odd + [""] * (len(rows) - len(odd))
    return beside(table.frame.take(rows).reset_index(drop=True), pd.DataFrame(answers))


def ranking_drawing(task: Unusual, judged: Evaluation) -> Drawing:
    ordered, count = np.sort(judged.estimates[:, UNUSUALNESS])[::-1], task.count(judged)
    ranks = np.unique(np.geomspace(1, len(ordered), _MOST_DOTS).round().astype(int))
    series = [
        Series(np.log10(own), ordered[own - 1], "dots", tint, name)
        for own, tint, name in (
            (ranks[ranks > count], "accent", "Ordinary"),
            (ranks[ranks <= count], "warning", "Unusual"),
        )
        if len(own)
    ]
    return Drawing(
        "How far they stand out",
        f"Each dot is a {task.noun}. Look at any far above the rest; on a smooth slope, none is special.",
        "Rank",
        "Unusualness",
        [*series, Series([0, np.log10(len(ordered))], [task.threshold] * 2, "guide")],
        lambda place: f"{10**place:,.0f}",
        span_up=(0, max(ordered[0], task.threshold)),
        marks_across=lambda _: {power: f"{10**power:,}" for power in range(len(str(len(ordered))))},
    )
