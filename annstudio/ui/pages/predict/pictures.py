"""The Predict page for a model of pictures: draw one, or give it files and folders."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from PySide6.QtCore import QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent

from annstudio.data.new_rows import NewRows
from annstudio.data.pictures import FILE, SUFFIXES, PictureEncoder, holds_pictures
from annstudio.data.pictures.encoder import PIXELS
from annstudio.data.pictures.handwriting import PEN_ON_PAPER
from annstudio.model.answer_sheet import beside
from annstudio.model.model import Model
from annstudio.progress import Progress, portion
from annstudio.tasks.unusual import Unusual
from annstudio.ui import theme
from annstudio.ui.desktop import dialogs
from annstudio.ui.desktop.drops import dragged_paths, take_drop
from annstudio.ui.gallery.closeup import Closeup
from annstudio.ui.gallery.grid import PictureGrid, Thumbnail
from annstudio.ui.gallery.pad import Pad
from annstudio.ui.pages.oddities import judged_thumbnail
from annstudio.ui.pages.predict.answer import chance, standing_of
from annstudio.ui.pages.predict.checkup import Checkup
from annstudio.ui.pages.predict.unusual import WORDS, UnusualPicture
from annstudio.ui.state.document import Document
from annstudio.ui.storage.exports import ExportButton, save_answers
from annstudio.ui.widgets import (
    Box,
    Button,
    Card,
    EmptyState,
    Label,
    Notice,
    Segmented,
    column,
    counted,
    row,
    scrolling,
    stack,
)
from annstudio.ui.widgets.bars import Bar, Bars

_MOST_CLASSES = 10
_REDRAW_MS = 60


class Answered(NamedTuple):
    model: Model
    rows: NewRows
    answers: pd.DataFrame

    @classmethod
    def of(cls, model: Model, rows: NewRows, progress: Progress) -> "Answered":
        return cls(model, rows, model.answer(rows, progress))

    def chances(self, place: int) -> tuple[np.ndarray, int]:
        """Each class's probability for one picture, and the class that is chosen."""
        task = self.model.task
        chances = self.answers.iloc[place].filter(regex="^probability ").to_numpy(float)
        return chances, task.explained(chances, 0)

    def thumbnail(self, place: int) -> Thumbnail:
        if isinstance(task := self.model.task, Unusual):
            unusualness, file = self.answers["unusualness"].iloc[place], self.rows.original[FILE].iloc[place]
            return judged_thumbnail(task, self.rows.values[PIXELS][place], unusualness, file)
        (chances, chosen), noted = self.chances(place), self.answers["note"].iloc[place]
        label, file = self.model.task.stated(chosen), self.rows.original[FILE].iloc[place]
        tint = "warning" if noted or chances[chosen] < 0.6 else "muted"
        return Thumbnail(self.rows.values[PIXELS][place], label, chance(chances[chosen]), file, tint)


class PictureAnswer(Card):
    def __init__(self) -> None:
        self.subject, self.figure = Label(tint="muted", wrap=True), Label(style="display", wrap=True)
        self.chances, self.closeup, self.note = Bars("Probabilities", (0, 1)), Closeup(), Notice()
        self.unusual = UnusualPicture()
        self.empty = EmptyState("magic-wand", "The answer appears here", "With the reasons for it.")
        parts = column(self.subject, self.figure, gap=0), self.note, self.chances, self.closeup, self.unusual, None
        self._filled = scrolling(column(*parts, gap=theme.M, margin=(theme.XL, theme.L)))
        super().__init__(column(self._filled, self.empty))
        self.setFixedWidth(380)
        self.clear()

    def clear(self) -> None:
        self.closeup.job.cancel()
        self.figure.clear()
        self._filled.hide()
        self.empty.show()

    def show_answer(self, answered: Answered, place: int = 0, growing: bool = False) -> None:
        model, picture, answers = answered.model, answered.rows.values[PIXELS][place], answered.answers.iloc[place]
        self.subject.setText(answered.rows.original[FILE].iloc[place])
        self.note.say(answers["note"] and f"Take this answer with care: it is {answers['note']}.", "warning")
        for part in (self.chances, self.closeup, self.unusual):
            part.setVisible((part is self.unusual) != bool(model.task.targets))
        if model.task.targets:
            (chances, chosen), stated = answered.chances(place), model.task.stated
            shown = np.sort(np.argsort(-chances, kind="stable")[:_MOST_CLASSES])  # each keeps its place while drawing
            self.chances.set_bars([Bar(stated(at), chances[at], chance(chances[at]), int(at)) for at in shown])
            self.figure.setText(stated(chosen))
            self.closeup.show_picture(model, picture, chosen, growing)
        else:
            self.figure.setText(WORDS[answers["unusual"]])
            self.unusual.show_picture(model, picture, answers["unusualness"])
        self.empty.hide()
        self._filled.show()


class PicturePredictor(Box):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._model: Model | None = None
        self._reading, self._guessing = document.latest_job(self), document.latest_job(self)
        self._paths: Sequence[Path] = ()
        self.answered: Answered | None = None
        self._timer = QTimer(self, singleShot=True, interval=_REDRAW_MS)
        self.about, self.mode = Label(tint="muted", wrap=True), Segmented({0: "Pictures", 1: "Draw"}, "Predict")
        self.pad, self.grid, self.answer = Pad(), PictureGrid("Answers"), PictureAnswer()
        self.count, self.notice, self.checkup = Label(style="heading", wrap=True), Notice(), Checkup(document)
        self.save = Button("Save answers…", self._save, "primary", "download-simple")
        self.clear = Button("Clear", self.pad.clear, icon="eraser", help="Or click the pad with the right button")
        self._lay_out()
        self.mode.chosen.connect(self._show_mode)
        self.grid.picked.connect(self._show_answer)
        self.pad.drawn.connect(self._guess_soon)
        self._timer.timeout.connect(self._show_answer)
        document.opened.connect(self._forget)
        self.setAcceptDrops(True)

    def _lay_out(self) -> None:
        about = "Drop pictures here, or whole folders."
        choose = Button("Open a picture…", self._choose, "primary", "image")
        folder = Button("Open a folder…", self._choose_folder, icon="folder-open")
        self._empty = EmptyState("image", "An answer for every picture", about, choose, folder)
        others = Button("Picture…", self._choose), Button("Folder…", self._choose_folder)
        bar = row(self.count, *others, self.save, margin=theme.S, grow=self.count)
        self._filled = Box(column(bar, self.notice, self.grid, margin=theme.S, grow=self.grid))
        hint = Label("Your drawing is centred and sized like the training pictures.", "small", "muted", wrap=True)
        tools = row(hint, Button("Undo", self.pad.undo, icon="arrow-counter-clockwise"), self.clear, grow=hint)
        self._drawing = Box(column(self.pad, tools, gap=theme.M, margin=theme.L, grow=self.pad))
        self._views = stack(self._empty, self._filled, self._drawing)
        names, given = column(Label("Predict", "title"), self.about, gap=2), Card(column(self._views))
        body = row(given, self.answer, gap=theme.M, grow=given)
        head = row(names, self.mode, ExportButton(self._document), gap=theme.M, grow=names)
        self.setLayout(column(head, self.checkup, body, gap=theme.M, margin=(theme.XL, theme.L), grow=body))

    def set_model(self, model: Model | None) -> None:
        """The pictures that are open are answered again, so that what is shown is always the chosen model's."""
        if model is self._model:
            return
        before, paths, self._model, self.answered = self._model, self._paths, model, None
        self._reading.cancel()
        self.checkup.forget()
        if model and isinstance(model.encoder, PictureEncoder):
            self.about.setText("\n".join([standing_of(model), *model.cautions]))
            drawable = model.encoder.handwriting is not None or model.encoder.format.channels == 1
            self.mode.setVisible(drawable)  # a pen makes nothing like a colour photo
            if not (before and drawable):
                self.mode.set_value(int(model.encoder.handwriting is not None))
            if paths:
                self._read(paths)
        self._show_mode()

    def open(self, paths: Sequence[Path]) -> None:
        for path in paths:
            dialogs.protect(path)
        self.mode.set_value(0)
        self._show_mode()
        self._read(paths)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """Whatever is not a picture or a folder goes on to the window, which opens it."""
        event.setAccepted(any(holds_pictures(path) or path.suffix.lower() in SUFFIXES for path in dragged_paths(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        self.open(take_drop(event))

    def _forget(self) -> None:
        self._paths = ()
        self.set_model(None)
        self.pad.clear()

    def _choose(self) -> None:
        if path := dialogs.file_to_open(self, "Open a picture", f"Pictures (*{' *'.join(SUFFIXES)} *.zip)"):
            self.open([path])

    def _choose_folder(self) -> None:
        if path := dialogs.folder_to_open(self, "Open a folder of pictures"):
            self.open([path])

    def _read(self, paths: Sequence[Path]) -> None:
        if model := self._model:
            self._reading.start(partial(_answered_files, model, paths), partial(self._show_files, paths), "Predicting")

    def _show_files(self, paths: Sequence[Path], answered: Answered) -> None:
        self._paths, self.answered = paths, answered
        self.count.setText(f"{counted(len(answered.answers), 'picture')} answered")
        self.notice.say(" ".join(answered.rows.left_out), "warning")
        self.checkup.check(
            answered.model, answered.rows, None, lambda model, progress: model.read(paths, None, progress)
        )
        self.grid.show_pictures(answered.rows.original[FILE].tolist(), answered.thumbnail)
        self._show_mode()

    def _show_mode(self) -> None:
        self._guessing.cancel()
        files = self._filled if self.answered else self._empty
        self._views.setCurrentWidget(self._drawing if self.mode.value() else files)
        self._show_answer()

    def _guess_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _show_answer(self) -> None:
        drawing = self.mode.value()
        if drawing and self._model and self.pad.strokes:
            work = partial(_answered_drawing, self._model, self.pad.strokes)
            self._guessing.start_when_free(work, partial(self.answer.show_answer, growing=True))
        elif self.answered and not drawing:
            self.answer.show_answer(self.answered, max(0, self.grid.currentIndex().row()))
        else:
            self._guessing.cancel()
            self.answer.clear()

    def _save(self) -> None:
        if answered := self.answered:
            save_answers(self._document, self, "Answers", beside(answered.rows.original, answered.answers))


def _answered_files(model: Model, paths: Sequence[Path], progress: Progress) -> Answered:
    return Answered.of(model, model.read(paths, progress=portion(progress, 0, 0.8)), portion(progress, 0.8, 1))


def _answered_drawing(model: Model, strokes: list[list[tuple[float, float]]], progress: Progress) -> Answered:
    encoder = model.encoder
    assert isinstance(encoder, PictureEncoder)
    picture = (encoder.handwriting or PEN_ON_PAPER).drawn(strokes, encoder.format)
    return Answered.of(model, NewRows(pd.DataFrame({FILE: ["Your drawing"]}), {PIXELS: picture[None]}, {}), progress)
