"""A file's answers, and the order and the part of them that is shown and saved."""

from dataclasses import dataclass, field
from math import ceil
from pathlib import Path

import numpy as np
import pandas as pd

from annstudio.data.new_rows import MissingColumns, NewRows, align
from annstudio.data.reading import from_frame
from annstudio.data.sheets import Styles
from annstudio.data.table import AUTOMATIC, Choices, Origin
from annstudio.data.table_encoder import TableEncoder
from annstudio.model.answer_sheet import beside, styles_in
from annstudio.model.model import Model
from annstudio.progress import Progress, portion
from annstudio.ui.pages.predict.answer import chance

NOTED = "noted"


@dataclass(frozen=True)
class Question:
    source: Origin
    choices: Choices = AUTOMATIC
    mapping: dict[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return Path(self.source.path).name or "Pasted rows"

    def rows_for(self, model: Model, progress: Progress) -> NewRows:
        assert isinstance(model.encoder, TableEncoder)
        return align(self.source, model.encoder.expected, self.mapping, progress, self.choices)


@dataclass(frozen=True)
class Answers:
    model: Model
    rows: NewRows
    answers: pd.DataFrame
    saved: pd.DataFrame  # the original columns and then the answers
    noted: np.ndarray  # the numbers of the rows that have a note


def answered(model: Model, question: Question, progress: Progress) -> Answers | MissingColumns:
    try:
        rows = question.rows_for(model, portion(progress, 0, 0.7))
    except MissingColumns as lack:
        return lack
    answers = model.answer(rows, portion(progress, 0.7, 1))
    return Answers(model, rows, answers, beside(rows.original, answers), np.flatnonzero(answers["note"] != ""))


@dataclass(frozen=True)
class Listing:
    places: np.ndarray  # of its rows among the answers
    shown: pd.DataFrame  # the answers first, rounded for reading
    tints: dict[str, str]
    styles: Styles


def listed(found: Answers, subject: int, part: float | str | None, order: tuple[str, bool] | None) -> Listing:
    """`part` is a top share by the `subject`, or NOTED. `order` is a shown column, and whether it falls."""
    task, answers, original = found.model.task, found.answers, found.rows.original
    estimate = task.estimate_answers[subject]
    ranking, is_chance = estimate.name, estimate.role == "probability"
    decimals = {
        a.name: a.style.decimals + 1 + 2 * a.style.percent for a in task.answer_terms if a.role != "probability"
    }
    names = [*decimals, *[ranking] * is_chance, *["note"] * bool(len(found.noted))]
    exact = beside(original, answers[names])
    added = dict(zip(names, exact.columns[-len(names) :], strict=True))
    places = found.noted if part == NOTED else np.arange(len(answers))
    if isinstance(part, float):
        places = np.argsort(-answers[ranking].to_numpy(), kind="stable")[: ceil(part * len(places) - 1e-9)]
    if order and order[0] in exact:
        key = _sort_key(exact[order[0]]).take(places)
        places = places[key.reset_index(drop=True).sort_values(ascending=not order[1], kind="stable").index]
    shown = exact[[*added.values(), *exact.columns[: -len(names)]]].take(places)
    shown = shown.round({added[name]: digits for name, digits in decimals.items()})
    if is_chance:
        words = [chance(n / 1000) for n in range(1001)]
        shown[added[ranking]] = pd.Categorical.from_codes(np.rint(1000 * shown[added[ranking]]).astype(int), words)
    if part or order:
        shown.insert(0, "row", places + 1, allow_duplicates=True)
    tints = {own: "warning" if name == "note" else "accent" for name, own in added.items()}
    return Listing(places, shown, tints, styles_in(found.saved, task))


def _sort_key(cells: pd.Series) -> pd.Series:
    """Cells are kept as they were written, so 9 would come after 10 unless they were read."""
    read = cells if cells.dtype.kind in "iufM" else from_frame(cells.to_frame("key")).frame["key"]
    return read if read.dtype.kind in "iufM" and len(read) == len(cells) else cells.astype("str").str.casefold()
