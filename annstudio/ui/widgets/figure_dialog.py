"""Sets a figure's size and words beside a preview, and saves it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRectF, QSize, QSizeF, Qt, QTimer
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QDialog, QFormLayout, QLineEdit, QPushButton, QWidget

from annstudio.errors import StudioError
from annstudio.ui import theme
from annstudio.ui.desktop import dialogs, preferences
from annstudio.ui.widgets.buttons import Button, Segmented
from annstudio.ui.widgets.fields import NumberField
from annstudio.ui.widgets.layout import Divider, Panel, column, row
from annstudio.ui.widgets.notices import Notice
from annstudio.ui.widgets.paper import INCH, Paper, Proof
from annstudio.ui.widgets.saving import Saving
from annstudio.ui.widgets.text import Label

_KINDS = {".png": "PNG picture", ".svg": "SVG drawing", ".pdf": "PDF document"}
_UNITS = {"cm": 1.0, "inches": INCH}
_SMALLEST, _LARGEST = 4.0, 100.0  # cm
_SETTLE_MS = 120


class Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.proof: Proof | None = None
        self._image = QImage()
        self.setAccessibleName("Preview")
        self.setMinimumSize(420, 340)

    def show_proof(self, proof: Proof) -> None:
        self.proof, self._image = proof, QImage()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.proof:
            return
        sheet = QRectF(self.rect())
        sheet.setSize(QSizeF(self.proof.paper.room).scaled(sheet.size() * 0.94, Qt.AspectRatioMode.KeepAspectRatio))
        sheet.moveCenter(QRectF(self.rect()).center())
        place = sheet.toRect()
        if self._image.size() != (pixels := place.size() * self.devicePixelRatio()):
            self._image = self.proof.image(pixels)
        with QPainter(self) as painter:
            painter.fillRect(place.adjusted(-1, -1, 1, 1), theme.color("outline"))
            painter.drawImage(place, self._image)


class FigureDialog(QDialog):
    """It starts from `paper`, at the width that was last used, so that the figures of one paper match."""

    def __init__(self, parent: QWidget, name: str, paper: Paper, draw: Callable[[Paper], Proof]) -> None:
        super().__init__(parent)
        self._name, self._draw = name, draw
        self.setWindowTitle("Save figure")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.words = {name: QLineEdit(getattr(paper, name), maxLength=200) for name in ("title", "across", "up")}
        self.sizes = {name: NumberField(0) for name in ("width", "height")}
        self.text, self.dpi = NumberField(5, 24), NumberField(72, 1200, whole=True)
        self.unit = Segmented({unit: unit for unit in _UNITS}, "Unit")
        self.kind = Segmented({suffix: suffix[1:].upper() for suffix in _KINDS}, "Format")
        self.preview, self.notice, self.about = Preview(), Notice(), Label(style="small", tint="muted", wrap=True)
        self.save = Button("Save…", self._save, "primary")
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self.paper = self._remembered(paper)
        self._lay_out()

        for name, words in self.words.items():
            words.setCursorPosition(0)
            words.textEdited.connect(partial(self._set, name))
        for name, size in self.sizes.items():
            size.edited.connect(partial(self._resize, name))
        self.text.edited.connect(partial(self._set, "text"))
        self.dpi.edited.connect(partial(self._set, "dpi"))
        self.unit.chosen.connect(self._show_sizes)
        self.kind.chosen.connect(self._describe)
        self._settle.timeout.connect(self._proof)
        self.text.set_value(self.paper.text)
        self.dpi.set_value(self.paper.dpi)
        self._show_sizes()
        self._describe()
        self._proof()

    def _lay_out(self) -> None:
        self._form = form = QFormLayout(horizontalSpacing=theme.M, verticalSpacing=theme.S)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        fields: dict[str, QWidget] = {
            "Title": self.words["title"],
            "Label across (x)": self.words["across"],
            "Label up (y)": self.words["up"],
            "Width": self.sizes["width"],
            "Height": self.sizes["height"],
            "Measured in": self.unit,
            "Text size (points)": self.text,
            "Format": self.kind,
            "Dots per inch": self.dpi,
        }
        for title, field in fields.items():
            field.setAccessibleName(title)
            form.addRow(Label(title, tint="muted"), field)
        buttons = row(Button("Copy", self._copy, icon="copy"), None, Button("Close", self.close), self.save)
        side = Panel(column(form, self.about, None, self.notice, buttons, gap=theme.M, margin=theme.L))
        side.setFixedWidth(360)
        self.setLayout(row(self.preview, Divider(upright=True), side, gap=0, grow=self.preview))
        for button in self.findChildren(QPushButton):
            button.setAutoDefault(False)  # Enter belongs to the fields
        self.resize(QSize(1020, 540).boundedTo(self.screen().availableSize() * 0.95))

    def _remembered(self, paper: Paper) -> Paper:
        with suppress(ValueError, KeyError):  # nothing is stored at first
            unit, kind, width, dpi, text = str(preferences.store().value("figure")).split()
            self.unit.set_value(unit)
            self.kind.set_value(kind)
            paper = _widened(replace(paper, dpi=int(dpi), text=float(text)), float(width))
        return _widened(paper, round(paper.width, 2))

    def _set(self, name: str, value: object) -> None:
        self.paper = replace(self.paper, **{name: value})  # type: ignore[arg-type]
        self._describe()
        self._settle.start()

    def _resize(self, name: str, size: float) -> None:
        self._set(name, _within(size * _UNITS[self.unit.value()]))
        self._show_sizes()

    def _show_sizes(self) -> None:
        for name, field in self.sizes.items():
            if (size := round(getattr(self.paper, name) / _UNITS[self.unit.value()], 2)) != field.value():
                field.set_value(size)

    def _describe(self) -> None:
        paper, dotted = self.paper, self.kind.value() == ".png"
        self._form.setRowVisible(self.dpi, dotted)
        pixels = f"{paper.pixels.width():,} × {paper.pixels.height():,} pixels."
        self.about.setText(pixels if dotted else "Lines and words stay sharp at any size (vector graphics).")
        self.notice.say("")

    def _final_proof(self) -> Proof:
        for field in (*self.sizes.values(), self.text, self.dpi):
            field.editingFinished.emit()  # a number that is still being typed counts
        return self._proof()

    def _proof(self) -> Proof:
        self._settle.stop()
        if not (proof := self.preview.proof) or proof.paper != self.paper:
            self.preview.show_proof(proof := self._draw(self.paper))
        return proof

    def _copy(self) -> None:
        try:
            QApplication.clipboard().setImage(self._final_proof().image())
            self.notice.say("Copied as a picture.", "good")
        except StudioError as error:
            self.notice.say(str(error), "danger")

    def _save(self) -> None:
        proof, kind = self._final_proof(), self.kind.value()
        name = proof.paper.title[:80].strip() or self._name
        if path := dialogs.file_to_save(self, "Save figure", name, {kind: _KINDS[kind]} | _KINDS):
            settings = self.unit.value(), kind, proof.paper.width, proof.paper.dpi, proof.paper.text
            preferences.store().setValue("figure", " ".join(map(str, settings)))
            Saving(self, path, lambda file: file.write(proof.encoded(path.suffix)), self._finish)
            self.save.setEnabled(False)
            self.notice.say("Saving…")

    def _finish(self, outcome: Callable[[], None]) -> None:
        self.save.setEnabled(True)
        try:
            outcome()
            self.accept()
        except StudioError as error:
            self.notice.say(str(error), "danger")

    def reject(self) -> None:
        if self.save.isEnabled():  # or a save could fail unseen
            super().reject()


def _widened(paper: Paper, width: float) -> Paper:
    return replace(paper, width=_within(width), height=_within(round(paper.height * width / paper.width, 1)))


def _within(size: float) -> float:
    return min(max(size, _SMALLEST), _LARGEST)
