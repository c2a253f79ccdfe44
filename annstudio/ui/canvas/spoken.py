"""The canvas for screen readers, which know of widgets but of nothing in a scene."""

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QLabel

from annstudio.ui.canvas.camera import Camera

_DELAY_MS = 300  # so that a drag or an edit never waits for it


class Spoken(QObject):
    """Keeps an empty label, named in words, over each card and note."""

    def __init__(self, view: Camera) -> None:
        super().__init__(view)
        self._view, self._labels = view, list[QLabel]()
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self.refresh)

    def refresh_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def refresh(self) -> None:
        view, scene = self._view, self._view.drawing
        feeds = {id: list[str]() for id in scene.cards}
        for source, target in scene.wires:
            feeds[source].append(scene.cards[target].face.name)
        cards = sorted(scene.cards.items(), key=lambda each: each[1].place[::-1])
        parts = [
            (card.box, card.face.spoken + f" Leads to {' and '.join(feeds[id])}." * bool(feeds[id]))
            for id, card in cards
        ]
        parts += [(item.box, f"Note: {item.note.text}") for item in scene.notes]
        while len(self._labels) > len(parts):
            self._labels.pop().deleteLater()
        while len(self._labels) < len(parts):
            self._labels.append(label := QLabel(view.viewport()))
            label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            label.show()
        for label, (box, words) in zip(self._labels, parts, strict=True):
            label.setGeometry(view.mapFromScene(box).boundingRect())
            label.setAccessibleName(words)
