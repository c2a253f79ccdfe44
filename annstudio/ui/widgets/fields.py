"""Controls that hold one value. Each has `value`, `set_value`, and `edited` for the person's own changes."""

import math
import re
from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QCheckBox,
    QComboBox,
    QSizePolicy,
    QSlider,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStylePainter,
    QTabBar,
)

_HANDLE = 16
_GROUPED = re.compile(r"([-+]?[1-9]\d{0,2}([.,'’])\d{3}(?:\2\d{3})*)((?!\2)[.,]\d*)?")


class Tabs(QTabBar):
    def setTabVisible(self, index: int, visible: bool) -> None:
        if visible != self.isTabVisible(index):  # a call that changes nothing makes Qt forget to lay out earlier ones
            super().setTabVisible(index, visible)
            self.updateGeometry()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # so that the page scrolls, and the tab stays


class Choice(QComboBox):
    edited = Signal(object)

    def __init__(self, labels: Mapping[Any, str] | None = None, name: str = "", widest: int = 0) -> None:
        """Given `widest`, it follows the width of its words up to that."""
        super().__init__()
        if widest:
            self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToContents)
            self.setMaximumWidth(widest)
            self.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Fixed)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setItemDelegate(QStyledItemDelegate(self))  # the default one ignores the stylesheet
        self.setMaxVisibleItems(16)
        self.set_choices(labels or {})
        self.activated.connect(self._choose)

    def set_choices(self, labels: Mapping[Any, str]) -> None:
        self._values = list(labels)
        self.clear()
        self.addItems(list(labels.values()))

    def value(self) -> Any:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def set_value(self, value: Any) -> None:
        self.setCurrentIndex(self._values.index(value) if value in self._values else -1)

    def _choose(self) -> None:
        self.edited.emit(self.value())

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would cut a long name off in the middle of a letter."""
        if self.currentIndex() < 0:
            super().paintEvent(event)
            return
        self.initStyleOption(option := QStyleOptionComboBox())
        whole, field = QStyle.ComplexControl.CC_ComboBox, QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(whole, option, field, self).width() + 1
        option.currentText = self.fontMetrics().elidedText(option.currentText, Qt.TextElideMode.ElideRight, room)
        with (painter := QStylePainter(self)):
            painter.drawComplexControl(whole, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 600))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class Tick(QCheckBox):
    edited = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self.clicked.connect(self.edited)

    def value(self) -> bool:
        return self.isChecked()

    def set_value(self, value: bool) -> None:
        self.setChecked(value)


class Slider(QSlider):
    edited = Signal(int)

    def __init__(self, name: str, low: int, high: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setRange(low, high)
        self.setAccessibleName(name)
        self.valueChanged.connect(self.edited)

    def set_value(self, value: int) -> None:
        with QSignalBlocker(self):
            self.setValue(value)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """The handle comes to the mouse; Qt would move it only a little way there."""
        ends = self.minimum(), self.maximum()
        x, track = round(event.position().x()) - _HANDLE // 2, self.width() - _HANDLE
        if abs(x - QStyle.sliderPositionFromValue(*ends, self.value(), track)) > _HANDLE // 2:
            self.setValue(QStyle.sliderValueFromPosition(*ends, x, track))
        super().mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # so that the page scrolls, and the value stays


class NumberField(QAbstractSpinBox):
    """A number to type or step. Given words for `empty`, it may also be cleared, and its value is then None."""

    edited = Signal(object)

    def __init__(
        self,
        low: float = -math.inf,
        high: float = math.inf,
        *,
        whole: bool = False,
        log: bool = False,
        percent: bool = False,
        empty: str = "",
    ) -> None:
        super().__init__()
        self._low, self._high, self._whole, self._log, self._percent = low, high, whole, log, percent
        self._value: float | None = None
        self._empty = empty
        self.lineEdit().setPlaceholderText(empty)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.editingFinished.connect(self._read)

    def value(self) -> float | None:
        return self._value

    def set_value(self, value: float | None) -> None:
        self._value = value
        self.lineEdit().setText(self._written(value))

    def _written(self, value: float | None) -> str:
        if value is None:
            return ""
        return f"{value * 100:g}%" if self._percent else str(value) if self._whole else f"{value:g}"

    def _read(self) -> None:
        if self.text() == self._written(self._value):
            return
        text = "".join(self.text().split()).removesuffix("%").replace("−", "-")
        # 1.000 is a thousand only where it cannot be a number with decimals.
        if (grouped := _GROUPED.fullmatch(text)) and (self._whole or not re.fullmatch(r"[-+]?\d+[.,]\d+", text)):
            text = grouped[1].replace(grouped[2], "") + (grouped[3] or "")
        try:
            value = float(text.replace(",", ".")) / (100 if self._percent else 1)
        except ValueError:
            value = math.nan
        self._take(value if math.isfinite(value) else None if self._empty and not text else self._value)

    def _take(self, value: float | None) -> None:
        before = self._value
        if value is not None:
            value = min(max(value, self._low), self._high)
            value = round(value) if self._whole else float(f"{value:.12g}")
        self.set_value(value)
        if value != before:
            self.edited.emit(value)

    def stepBy(self, steps: int) -> None:
        self._read()
        value = self._value
        if value is None:
            value, steps = max(self._low, 0), 0
        for _ in range(abs(steps)):
            value = self._next(value, 1 if steps > 0 else -1)
        self._take(value)

    def _next(self, value: float, way: int) -> float:
        if not self._log:
            return value + way * (1 if self._whole or self._high - self._low > 10 else 0.05)
        powers, tens = [2.0**n for n in range(31)], [float(f"{m}e{n}") for n in range(-6, 7) for m in (1, 3)]
        beyond = [rung for rung in (0, *(powers if self._whole else tens)) if (rung - value) * way > 0]
        return min(beyond, key=lambda rung: abs(rung - value), default=value)

    def stepEnabled(self) -> QAbstractSpinBox.StepEnabledFlag:
        return self.StepEnabledFlag.StepUpEnabled | self.StepEnabledFlag.StepDownEnabled

    def sizeHint(self) -> QSize:
        return QSize(96, 28)

    def minimumSizeHint(self) -> QSize:
        return QSize(64, 28)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()
