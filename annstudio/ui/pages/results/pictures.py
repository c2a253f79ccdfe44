"""The gallery of mistakes, where the network looked in each, and the mending of their labels."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtWidgets import QSizePolicy

from annstudio.data.pictures import PictureEncoder, Pictures
from annstudio.data.pictures.decoding import resized
from annstudio.project.runs import Run
from annstudio.project.sorting import rows_of
from annstudio.ui import theme
from annstudio.ui.gallery.closeup import Closeup, PictureView
from annstudio.ui.gallery.editor import SetEditor
from annstudio.ui.gallery.grid import PictureGrid, Thumbnail
from annstudio.ui.gallery.selection import SelectionBar
from annstudio.ui.pages.results.confusion import Cell
from annstudio.ui.pages.results.section import Figure
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import Button, Label, column, counted, row
from annstudio.ui.widgets.painting import as_image

_CLOSEST = 30


@dataclass(frozen=True)
class _Listed:
    """Some pictures that a run was scored on, as the set now holds them."""

    run: Run
    pictures: Pictures
    places: np.ndarray  # in its evaluation
    rows: np.ndarray  # in the set

    def truth(self, at: int) -> str:
        return self.run.model.task.stated(self.run.evaluation.truth[self.places[at]])

    def said(self, at: int) -> int:
        return self.run.model.task.explained(self.run.evaluation.estimates[self.places[at]], 0)

    def is_mended(self, at: int) -> bool:
        """Whether it has left the class that it was scored by."""
        now, then = self.pictures.labels[self.rows[at]], self.truth(at)
        return not now or now not in (then, self.pictures.sorting.renamed.get(then))

    def mended_last(self) -> "_Listed":
        """So the next to look at takes the place of one that has been seen to."""
        order = np.argsort([self.is_mended(at) for at in range(len(self.rows))], kind="stable")
        return _Listed(self.run, self.pictures, self.places[order], self.rows[order])

    def thumbnail(self, at: int) -> Thumbnail:
        row, truth, said = self.rows[at], self.truth(at), self.run.model.task.stated(self.said(at))
        pixels, file, now = self.pictures.pixels[row], self.pictures.files[row], self.pictures.labels[row]
        if self.is_mended(at):
            return Thumbnail(pixels, now or "Removed", f"was {truth}", file, faded=True)
        return Thumbnail(pixels, truth, f"said {said}", file, "good" if said == truth else "danger")


class MistakesGallery(Figure):
    """The worst pictures of a run, or those in one cell of its confusion matrix."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._shown: _Listed | None = None
        self.grid, self.back = PictureGrid("Mistakes", 72), Button("Show the worst", kind="link")
        self.closeup, self.verdict = Closeup(96), Label(style="strong", wrap=True)
        self.file = Label(style="small", tint="muted", wrap=True)
        self.bar = SelectionBar(SetEditor(document), self.grid, "Wrong label, or a bad picture?")
        self.photo = PictureView("The photo", 116)
        words = column(self.verdict, self.file, gap=2)
        parts = self.grid, self.bar, words, row(self.photo, self.closeup, None, gap=theme.M)
        super().__init__("", "", *parts, controls=[self.back])
        self.grid.setMinimumHeight(150)
        self.grid.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.grid.picked.connect(self._show_one)
        document.closing.connect(self._forget)

    def show_run(self, run: Run, cell: Cell | None = None) -> None:
        project, task = self._document.project, run.model.task
        places = cell.places(run) if cell else task.worst_first(run.evaluation)
        title, caption = "The worst mistakes", "Those that it was surest of come first. Their labels may be wrong."
        if cell:
            title, caption = cell.title, f"{counted(len(places), 'picture')}, the worst first."
        elif not len(places):
            title, caption = "The closest calls", "It made no mistakes. Those that it was least sure of come first."
            places = np.argsort(run.evaluation.estimates.max(1), kind="stable")[:_CLOSEST]
        if project and isinstance(pictures := project.data, Pictures):
            rows = (run.evaluation.rows if run.has_data_of(project) else rows_of(run, pictures))[places]
            self._list(_Listed(run, pictures, places[rows >= 0], rows[rows >= 0]).mended_last())
        else:  # a lesson's step, or an undo, can put a table in their place
            self._forget()
        if gone := len(places) - self.grid.count():
            caption += f" {counted(gone, 'picture is', 'pictures are')} no longer in the project."
        self.title.setText(title)
        self.caption.setText(caption)
        self.back.setVisible(bool(cell))
        self.photo.setVisible(self.grid.count() > 0 and bool(self.photo.images))
        for part in (self.closeup, self.verdict, self.file, self.bar):
            part.setVisible(self.grid.count() > 0)

    def _forget(self) -> None:
        self._shown = None
        self.grid.empty()

    def _list(self, listed: _Listed) -> None:
        before, self._shown, at = self._shown, listed, min(self.grid.selected(), default=0)
        self.bar.rows, files = listed.rows, listed.pictures.files[listed.rows].tolist()
        if before and before.run is listed.run and set(before.places) == set(listed.places):
            self.grid.update_pictures(files, listed.thumbnail)
            self.grid.pick(at)
        else:
            self.grid.show_pictures(files, listed.thumbnail)

    def _show_one(self, at: int) -> None:
        assert self._shown
        listed, model, thumbnail = self._shown, self._shown.run.model, self.grid.thumbnail(at)
        said, chances = listed.said(at), listed.run.evaluation.estimates[listed.places[at]]
        sure, verb = f"{min(chances[said], 0.99):.0%} sure", "was scored as" if thumbnail.faded else "is"
        self.verdict.setText(f"It {verb} “{listed.truth(at)}”. The network said “{model.task.stated(said)}”, {sure}.")
        self.file.setText(thumbnail.file)
        sharper = listed.pictures.sharper(listed.rows[at])  # a label is hard to judge at the working size
        self.photo.set_images(*(as_image(photo.mT) for photo in sharper if not model.encoder.releases))
        self.photo.setVisible(bool(self.photo.images))
        assert isinstance(model.encoder, PictureEncoder)
        seen = sharper[0] if len(sharper) and model.encoder.releases else thumbnail.picture
        self.closeup.show_picture(model, resized(seen, model.encoder.format), said)
