"""The filters of a network as it learns, and what each layer makes of a chosen picture."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent

from annstudio.data.pictures import Pictures
from annstudio.data.pictures.encoder import PIXELS
from annstudio.insight.looking import Seen, feature_maps
from annstudio.ui import theme
from annstudio.ui.gallery.closeup import PictureView
from annstudio.ui.pages.build.kernel import EnlargedMap
from annstudio.ui.pages.build.sheet import Sheet, strongest_channel
from annstudio.ui.pages.page import Page
from annstudio.ui.state.document import Document
from annstudio.ui.state.jobs import LatestJob
from annstudio.ui.widgets import Box, Button, Choice, Divider, EmptyState, Label, Panel, column, row, scrolling, stack
from annstudio.ui.widgets.painting import as_image
from annstudio.ui.widgets.sharing import FigureButton

_FRAME_MS = 300
_ABOUT = "Press Train to watch the filters form, and to see what each layer makes of a picture."
_KEY = "Small squares are filters, and large ones what they find (blue above zero). Click one to see how it is made."
_COLOURS = {1: ["The picture, scaled"], 3: ["Red", "Green", "Blue"]}
_FROZEN = "The pretrained network’s filters are frozen. To watch filters form, choose the template “From scratch”."


class FeatureMaps(Page):
    """Follows the trainer while it is in view."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._pictures: Pictures | None = None
        self._turn = 0  # which of the class's pictures is shown
        self._job = LatestJob(self)
        self._timer = QTimer(self, singleShot=True, interval=_FRAME_MS)
        self.picture, self.label, self.sheet = (
            PictureView("Picture", 60),
            Choice(name="Class", widest=180),
            Sheet(document),
        )
        self.another = Button("Another picture of this class", self._next, "icon", "shuffle")
        self.enlarged, self.channel = EnlargedMap(), Choice(name="Input that is worked out", widest=130)
        self.back = Button("All maps", self._close, "quiet", "arrow-left")
        self._open: tuple[int, int] | None = None  # the layer and the map that are enlarged
        controls = row(self.label, self.another, None, FigureButton(self.sheet, self.enlarged))
        words = column(controls, row(self.back, self.channel, None), gap=theme.XS)
        head = row(self.picture, words, gap=theme.M, margin=(theme.M, theme.S), grow=words)
        margin = (theme.M, theme.XS)
        self._key = key = Label(_KEY, "small", "muted", wrap=True)
        faces = column(key, self.sheet, gap=0, margin=margin, grow=self.sheet), column(self.enlarged, margin=margin)
        self._body = body = stack(*map(scrolling, faces))
        self._filled = Box(column(head, Divider(), body, gap=0, grow=body))
        self.empty = EmptyState("squares-four", "", _ABOUT)
        self.setLayout(column(Panel(column(self._filled, self.empty))))
        self.label.edited.connect(self._look)
        self.sheet.opened.connect(self.enlarge)
        self.channel.edited.connect(self._show_open)
        document.opened.connect(self._forget)
        self._timer.timeout.connect(self.refresh)
        document.trainer.snapshot.connect(self._look_soon)

    def refresh(self) -> None:
        project = self.document.project
        pictures = project.data if project and isinstance(project.data, Pictures) else None
        if pictures is not self._pictures:
            self._pictures, self._turn = pictures, 0
            self.label.set_choices({name: name for name in pictures.classes} if pictures else {})
        self._look()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def enlarge(self, layer: int = -1, index: int = 0) -> None:
        """By default, the first layer's first map, as soon as there is one."""
        self._open = layer, index
        self.channel.set_choices({})
        self._show_open()
        self.enlarged.setFocus()

    def _forget(self) -> None:
        self._pictures = None
        self._close()

    def _close(self) -> None:
        self._open = None
        self._show_open()

    def _show(self, layers: list[Seen]) -> None:
        self._key.setText(_KEY if layers else "This network has no filters. Add a Convolution layer to see some.")
        self.sheet.set_layers(layers)
        self._show_open()

    def _show_open(self) -> None:
        (layer, index), project = self._open or (None, 0), self.document.project
        seen = next((each for each in self.sheet.layers if layer in (each.layer, -1) and index < len(each.maps)), None)
        seen = seen if seen and project and seen.layer in project.network.ids else None
        self._body.setCurrentIndex(seen is not None)
        self.back.setVisible(seen is not None)
        self.channel.setVisible(bool(seen and seen.filters is not None and seen.filters.shape[-1] > 1))
        if seen is None or project is None:
            return
        channels, first = len(seen.window.given) if seen.window else 0, seen is self.sheet.layers[0]
        names = _COLOURS[channels] if first and channels in _COLOURS else [f"Input {n + 1}" for n in range(channels)]
        if seen.filters is not None and self.channel.count() != channels:
            self.channel.set_choices(dict(enumerate(names)))
            self.channel.set_value(strongest_channel(seen.filters[index]))
        channel = index if seen.filters is None else self.channel.value()
        titles = names[channel] if names else "", f"{project.network[seen.layer].name}, map {index + 1}"
        self.enlarged.show_map(seen, index, channel, titles)

    def _next(self) -> None:
        self._turn += 1
        self._look()

    def _look_soon(self) -> None:
        if self.isVisible() and not self._timer.isActive():
            # A snapshot can come before the news that the pictures have changed.
            at_once = self._filled.isHidden() or self.document.trainer.state != "training"
            self.refresh() if at_once else self._timer.start()

    def _look(self) -> None:
        snapshot, preprocessing, pictures = self.document.trainer.latest, self.document.preprocessing, self._pictures
        frozen = bool(preprocessing and preprocessing.encoder.releases)
        self.empty.title.setText("No filters to learn" if frozen else "Nothing learned yet")
        self.empty.text.setText(_FROZEN if frozen else _ABOUT)
        self._filled.setVisible(bool(snapshot and pictures and not frozen))
        self.empty.setVisible(self._filled.isHidden())
        if frozen or not (snapshot and pictures and preprocessing):
            self._job.cancel()
            self.sheet.set_layers([])
            self._show_open()
        else:
            rows = pictures.classes[self.label.value()]
            picture = pictures.pixels[rows[self._turn % len(rows)]]
            self.picture.set_images(as_image(picture.mT))
            work = partial(
                feature_maps, snapshot.graph, snapshot.weights, preprocessing.encoder.encode({PIXELS: picture[None]})
            )
            self._job.start_when_free(lambda _: work(), self._show)
