"""Shows the view that suits the data."""

from PySide6.QtWidgets import QWidget

from annstudio.ui.pages.data.pictures import PictureGallery
from annstudio.ui.pages.data.table_view import TableView
from annstudio.ui.pages.page import Page
from annstudio.ui.state.document import Document
from annstudio.ui.widgets import column, stack
from annstudio.ui.widgets.layout import fill


class DataPage(Page):
    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(document, parent)
        self.table, self.pictures = TableView(document), PictureGallery(document)
        self._views = stack()
        self.setLayout(column(self._views))
        fill(self._views, self.table, self.pictures)

    def refresh(self) -> None:
        if self.document.project:
            views: dict[str, TableView | PictureGallery] = {"pictures": self.pictures}
            view = views.get(self.document.views.examples, self.table)
            self._views.setCurrentWidget(view)
            view.refresh()
