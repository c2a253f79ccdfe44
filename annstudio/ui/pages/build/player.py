"""Replay: rewinding a run along its learning curve, playing it again, and saving that as an animation."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QMenu, QWidget

from annstudio.archive import replacing
from annstudio.progress import Progress
from annstudio.training.training import Snapshot
from annstudio.ui import theme
from annstudio.ui.desktop import dialogs
from annstudio.ui.plots import Curves
from annstudio.ui.state.document import Document
from annstudio.ui.state.jobs import LatestJob
from annstudio.ui.widgets import MenuButton, number, tip
from annstudio.ui.widgets.paper import Proof
from annstudio.ui.widgets.sharing import Offer

_FRAMES, _FRAME_MS, _LAST_MS = 60, 90, 2000
_DPI = 115
_ABOUT = {
    True: "Replay this run, or save it as an animation. Drag along the curves to rewind it.",
    False: "Replay is for the latest runs that were trained since this project was opened.",
}


class Player(MenuButton):
    """An animation is made of the figures that are in view on the `stage`."""

    def __init__(self, document: Document, curves: Curves) -> None:
        super().__init__("Replay", self._fill_menu, "icon", "clock-counter-clockwise")
        self._document, self._trainer, self._curves = document, document.trainer, curves
        self.stage: QWidget = curves
        self._to_come: list[float] = []  # epochs
        self._frames: list[list[Proof]] = []
        self._path: Path | None = None
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._advance)
        curves.dragged.connect(self._drag)
        curves.nudged.connect(self._nudge)
        self._trainer.state_changed.connect(self.follow)
        self.follow()

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def play(self, path: Path | None = None) -> None:
        """From the start. It is saved if there is a `path`."""
        self.halt()
        moments = self._trainer.moments
        if len(moments) > 1:
            # Most of the learning is early, so it starts slowly.
            places = (round((frame / _FRAMES) ** 1.6 * (len(moments) - 1)) for frame in range(_FRAMES + 1))
            first, *self._to_come = (moments[place].epoch for place in dict.fromkeys(places))
            self._trainer.rewind(first)
            self._path = path
            self._timer.start(10 if path else _FRAME_MS)
            if path:
                self._document.say("Recording the animation…", "info", {"Cancel": partial(self._drag, None)})

    def halt(self) -> None:
        if self._path:
            self._document.say("The animation was not saved, since its recording was interrupted.")
        self._timer.stop()
        self._path, self._frames = None, []

    def hideEvent(self, event: QHideEvent) -> None:
        self.halt()

    def _fill_menu(self, menu: QMenu) -> None:
        if self.playing:
            menu.addAction(theme.icon("pause"), "Pause the replay", self.halt)
        else:
            menu.addAction(theme.icon("play"), "Replay this run", lambda: self.play())
        if self._trainer.rewound:
            menu.addAction(theme.icon("skip-forward"), "Back to its end", partial(self._drag, None))
        menu.addAction(theme.icon("film-strip"), "Save as an animation…", self.save)

    def save(self) -> None:
        if path := dialogs.file_to_save(self, "Save as an animation", self._document.name, {".gif": "Animated GIF"}):
            self.play(path)

    def follow(self) -> None:
        trainer, shown = self._trainer, self._trainer.latest
        self.setEnabled(len(trainer.moments) > 1)
        self.setToolTip(tip(_ABOUT[self.isEnabled()]))
        self._curves.set_playhead(shown.epoch if shown and self.isEnabled() else None, trainer.rewound)
        if self.playing and not trainer.rewound:
            self.halt()

    def _drag(self, epoch: float | None) -> None:
        """Past the run's end, it shows the present again."""
        self.halt()
        present = self._trainer.present
        self._trainer.rewind(epoch if present and epoch is not None and epoch < present.epoch else None)

    def _nudge(self, way: int) -> None:
        if shown := self._trainer.latest:
            beyond = [moment.epoch for moment in self._trainer.moments[::way] if way * (moment.epoch - shown.epoch) > 0]
            self._drag(beyond[0] if beyond else 0 if way < 0 else None)

    def _advance(self) -> None:
        if any(job.active for job in self.stage.findChildren(LatestJob)):  # a view has still to catch up
            return
        if self._path and self._trainer.latest:
            self._frames.append(self._figures(self._trainer.latest))
        if self._to_come:
            self._trainer.rewind(self._to_come.pop(0))
            return
        path, frames, self._path = self._path, self._frames, None
        self._drag(None)
        if path:
            self._document.say("")
            done = partial(self._document.say, f"The animation was saved as “{path.name}”.", "good")
            self._document.work("Saving the animation", partial(_save, frames, path), lambda _: done())

    def _figures(self, shown: Snapshot) -> list[Proof]:
        proofs = []
        for offer in self.stage.findChildren(Offer):
            if offer.widget.isVisible():
                picture = offer.widget.picture()
                name = f"Epoch {number(shown.epoch)}" if offer.widget is self._curves else offer.title() or picture.name
                proofs.append(picture.proof(replace(replace(picture, name=name).paper(), dpi=_DPI)))
        return proofs


def _save(frames: list[list[Proof]], path: Path, progress: Progress) -> None:
    """Each frame's figures stand side by side."""
    width = max(sum(proof.paper.pixels.width() for proof in frame) for frame in frames)
    height = max(proof.paper.pixels.height() for frame in frames for proof in frame)
    pages = []
    for done, frame in enumerate(frames):
        progress(done / len(frames), "Saving the animation")
        page, left = Image.new("RGB", (width, height), "white"), 0
        for image in map(Proof.image, frame):
            pixels = Image.frombytes("RGB", (image.width(), image.height()), bytes(image.constBits()), "raw", "BGRX")
            page.paste(pixels, (left, (height - image.height()) // 2))
            left += image.width()
        pages.append(page.quantize(method=Image.Quantize.FASTOCTREE))
    with replacing(path) as file:
        lengths = [_FRAME_MS] * (len(pages) - 1) + [_LAST_MS]
        pages[0].save(file, "GIF", save_all=True, append_images=pages[1:], duration=lengths, loop=0)
