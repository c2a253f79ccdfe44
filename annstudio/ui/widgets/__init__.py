"""The small kit that every page is built from."""

from annstudio.ui.widgets.buttons import Button, Fold, MenuButton, Segmented, Tile, popup
from annstudio.ui.widgets.fields import Choice, NumberField, Slider, Tabs, Tick
from annstudio.ui.widgets.layout import Box, Card, Divider, Panel, Spare, Wrapping, clear, column, row, scrolling, stack
from annstudio.ui.widgets.notices import EmptyState, Notice, Offers, Tone
from annstudio.ui.widgets.numbers import counted, duration, number, percent
from annstudio.ui.widgets.table import FrameModel, FrameView
from annstudio.ui.widgets.text import Glyph, Label, literal, restyle, tip

__all__ = [
    "Box", "Button", "Card", "Choice", "Divider", "EmptyState", "Fold", "FrameModel", "FrameView", "Glyph", "Label",
    "MenuButton", "Notice", "NumberField", "Offers", "Panel", "Segmented", "Slider", "Spare", "Tabs", "Tick", "Tile",
    "Tone", "Wrapping", "clear", "column", "counted", "duration", "literal", "number", "percent", "popup", "restyle",
    "row", "scrolling", "stack", "tip",
]  # fmt: skip
