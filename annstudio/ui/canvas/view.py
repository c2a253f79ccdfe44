"""The scene of a document's network, kept up to date and worked with the mouse."""

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QApplication

from annstudio.network.network import INPUT, OUTPUT
from annstudio.ui import theme
from annstudio.ui.canvas.arrangement import arranged
from annstudio.ui.canvas.camera import Camera, way_in
from annstudio.ui.canvas.editor import Editor
from annstudio.ui.canvas.faces import faces, on_cards, thumbnails, with_window, with_word_weights
from annstudio.ui.canvas.gestures import Band, Connect, Gesture, Move, MoveNote, Pan
from annstudio.ui.canvas.glide import Glide
from annstudio.ui.canvas.scene import BORDER
from annstudio.ui.canvas.spoken import Spoken
from annstudio.ui.state.document import Document
from annstudio.ui.widgets.painting import fill_with, write

WIRE_REACH = 7
_EDGE, _FASTEST = 24, 14  # how near the edge a drag scrolls, and by how many pixels a frame at most
_EXTEND = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
_PORTLESS = ((INPUT, False), (OUTPUT, True))


class View(Camera):
    refreshing = Signal()  # the last moment to change the insets
    rename_wanted = Signal()
    note_wanted = Signal(object, QPointF)  # the number of the note to change, or None for a new one, and where

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document, self.editor = document, Editor(document)
        self.gesture: Gesture | None = None
        self._pressed_at: QPoint | None = None  # until the press turns into a drag
        self._space_held = self._has_thumbnails = self._was_on_handle = False
        self.glide, self.spoken = Glide(self), Spoken(self)
        self._dragged_to = QPoint()
        self._edge_timer = QTimer(self, singleShot=True)
        self._edge_timer.timeout.connect(self._scroll_at_edge)
        self.setMouseTracking(True)
        self.setAccessibleName("Network canvas")
        document.opened.connect(self._start_over)
        document.changed.connect(self._show_edit)
        document.selection_changed.connect(self._show_selection)
        document.trainer.snapshot.connect(self._show_weights)
        document.trainer.state_changed.connect(self._count_words)
        theme.changed.connect(self._recolour)

    def refresh(self) -> None:
        document, scene = self.document, self.drawing
        self.set_gesture(None)
        if not self.isVisible():
            return
        self.refreshing.emit()
        if (project := document.project) is None:
            scene.show({}, None, {})
            return
        saw_all = self.following or self.sees(scene.extent)
        area = QRectF(self.rect().adjusted(0, self.insets.top(), 0, 0)).marginsRemoved(BORDER)
        room = (area.width(), area.height())
        shown = faces(project.network, document.analysis, self.editor.ends, len(project.design.inputs))
        shown = with_word_weights(shown, run.model if (run := document.trainer.shown_run) else None)
        if (panel := document.panel) and (ends := self.editor.ends):
            window = with_window(shown[INPUT], panel.history(0)[1][-ends.input_shape[0] :])
            shown[INPUT] = window._replace(summary=f"Last {panel.calendar.counted(ends.input_shape[0])}")
        folded = self.editor.folding
        places = arranged(folded.cards, project.positions, room, bool(folded.open))
        scene.show(on_cards(shown, folded), folded, places, project.notes)
        if saw_all and not self.following:
            self.reveal(scene.extent)
        if self.following or (saw_all and not self.sees(scene.extent)):
            self.fit()
        self._mark_selection()
        self._show_weights()

    def set_gesture(self, gesture: Gesture | None) -> None:
        """Abandons the drag under way, if there is one."""
        self.glide.settle()
        abandoned, self.gesture, self._pressed_at = self.gesture, gesture, None
        if abandoned:
            abandoned.cancel()
            self.viewport().update()

    def drag_to(self, position: QPoint) -> None:
        if self.gesture:
            self.gesture.move(self.mapToScene(position))
            self.viewport().update()
            self._dragged_to = position
            if self._edge_push().isNull():
                self._edge_timer.stop()
            elif not self._edge_timer.isActive():
                self._edge_timer.start(250)  # a drag that only crosses the edge, as from the palette, moves nothing

    def _edge_push(self) -> QPoint:
        """How far to scroll for a drag near or past the edge: the further out, the faster."""
        way = way_in(QRect(self._dragged_to, self._dragged_to), self.rect().adjusted(_EDGE, _EDGE, -_EDGE, -_EDGE))
        return QPoint(*(max(-_FASTEST, min(_FASTEST, round(depth / 2))) for depth in (way.x(), way.y())))

    def _scroll_at_edge(self) -> None:
        if self.gesture and self._pressed_at is None and not isinstance(self.gesture, Pan):
            self.pan(self._edge_push())
            self._edge_timer.start(16)
            self.drag_to(self._dragged_to)

    def let_go(self) -> None:
        gesture, self.gesture = self.gesture, None
        if gesture:
            gesture.click() if self._pressed_at is not None else gesture.finish()
            self._pressed_at = None
            self.viewport().update()

    def _start_over(self) -> None:
        self.set_gesture(None)
        self.drawing.show({}, None, {})
        self.following = True

    def _show_edit(self) -> None:
        self.glide.note_start()
        self.refresh()
        self.glide.begin()

    def _show_selection(self) -> None:
        if self.document.selection:
            self.drawing.light(None)
        self._mark_selection()
        chosen = [card for card in self.drawing.cards.values() if card.chosen]
        if len(chosen) == 1 and not self.gesture and not QApplication.mouseButtons():
            self.reveal(chosen[0].box.marginsAdded(BORDER))

    def _mark_selection(self) -> None:
        """Screen readers hear of it through the canvas's name."""
        self.drawing.choose(self.document.selection)
        spoken = " ".join(card.face.spoken for card in self.drawing.cards.values() if card.chosen)
        self.setAccessibleName(f"Network canvas. {spoken}" if spoken else "Network canvas")

    def _count_words(self) -> None:
        if (ends := self.editor.ends) and ends.texts and not self.gesture:
            self.refresh()

    def _show_weights(self) -> None:
        snapshot = self.document.trainer.latest
        if self.isVisible() and (snapshot or self._has_thumbnails):
            self._has_thumbnails = snapshot is not None
            self.drawing.show_weights(thumbnails(snapshot.graph, snapshot.weights) if snapshot else {})

    def _recolour(self) -> None:
        self.drawing.repaint()
        self._show_weights()
        self.viewport().update()

    def _port_at(self, point: QPointF) -> tuple[int, bool] | None:
        port = self.drawing.port_at(point)
        return None if port in _PORTLESS else port

    def _begun(self, point: QPointF, extend: bool) -> Gesture | None:
        """Selects what is under a press of the left button, and says what dragging from there would do."""
        scene, editor = self.drawing, self.editor
        scene.light(None)
        if (note := scene.note_at(point)) is not None:
            editor.choose([])
            scene.light(None, note)
            return MoveNote(self, editor, point, note)
        if block := scene.handle_at(point):
            self._was_on_handle = True
            editor.fold(block)
            return None
        if port := self._port_at(point):
            return Connect(self, self.editor, *port)
        if (id := scene.card_at(point)) is not None:
            chosen = editor.chosen_cards
            if extend:
                editor.choose([other for other in chosen if other != id] if id in chosen else [*chosen, id])
                return None
            editor.choose(chosen if id in chosen else [id])
            return Move(self, editor, point, [id])
        if link := scene.wire_near(point, WIRE_REACH):
            self.document.select([])
            scene.light(link)
            return None
        if (block := scene.frame_at(point)) and not extend:
            editor.choose(block.layers)
            return Move(self, editor, point, block.layers)
        return Band(self, self.editor, point, extend)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position, left = event.position().toPoint(), event.button() == Qt.MouseButton.LeftButton
        self.set_gesture(None)
        self._was_on_handle = False
        if event.button() == Qt.MouseButton.MiddleButton or (left and self._space_held):
            self.gesture = Pan(self, self.editor, self.mapToScene(position))
        elif left and self.document.project:
            self.gesture = self._begun(self.mapToScene(position), bool(event.modifiers() & _EXTEND))
        self._pressed_at = position

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = event.position().toPoint()
        if not self.gesture:
            on_port = self._port_at(self.mapToScene(position)) and not self._space_held
            resting = Qt.CursorShape.OpenHandCursor if self._space_held else Qt.CursorShape.ArrowCursor
            if self.drawing.handle_at(self.mapToScene(position)):
                resting = Qt.CursorShape.PointingHandCursor
            self.viewport().setCursor(Qt.CursorShape.CrossCursor if on_port else resting)
        elif self._pressed_at is None or (position - self._pressed_at).manhattanLength() > 4:
            self._pressed_at = None
            self.drag_to(position)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.let_go()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Opens what is there: a note, a block or a layer's name. On bare canvas, it starts a note."""
        scene, point = self.drawing, self.mapToScene(event.position().toPoint())
        if event.button() != Qt.MouseButton.LeftButton or event.modifiers() or not self.document.project:
            self.mousePressEvent(event)
        elif self._was_on_handle:  # the first click has done it
            pass
        elif (note := scene.note_at(point)) is not None:
            self.note_wanted.emit(note, scene.notes[note].pos())
        elif (id := scene.card_at(point)) is not None and id not in self.editor.folding.folded:
            self.rename_wanted.emit()
        elif block := scene.frame_at(point) if id is None else self.editor.folding.folded[id]:
            self.editor.fold(block)
        elif not scene.wire_near(point, WIRE_REACH):
            self.note_wanted.emit(None, point)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._space_held = True
            self.viewport().setCursor(Qt.CursorShape.OpenHandCursor)
        else:
            event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self._space_held = False
            self.viewport().unsetCursor()

    def focusInEvent(self, event: QFocusEvent) -> None:
        tabbed = event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        if tabbed and self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange):
            self.document.select(self.document.selection or [INPUT])  # shows where the keyboard has got to

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._space_held = False

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.refresh()

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        self.spoken.refresh_soon()  # whatever changes the canvas has it painted
        if self.gesture and self._pressed_at is None:
            painter.save()
            self.gesture.paint(painter)
            if self.gesture.hint:
                self._paint_hint(painter, self.gesture)
            painter.restore()

    def _paint_hint(self, painter: QPainter, gesture: Gesture) -> None:
        painter.resetTransform()
        painter.setFont(theme.font("small"))
        box = QRect(0, 0, painter.fontMetrics().horizontalAdvance(gesture.hint) + 20, 26)
        below = round(58 * self.zoom) + 10
        centre = self.mapFromScene(gesture.point)
        box.moveCenter(centre + QPoint(0, below if centre.y() + below + 20 < self.clear_area.bottom() else -below))
        box.moveLeft(max(4, min(box.left(), self.width() - box.width() - 4)))
        fill_with(painter, theme.color("danger" if gesture.refused else "text"))
        painter.drawRoundedRect(box, theme.RADIUS, theme.RADIUS)
        write(painter, box, gesture.hint, "surface")
