"""Starting from nothing: an empty canvas, on a toy problem, a sample or a file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QMenu

from annstudio.data.samples import SAMPLES, Sample
from annstudio.data.toys import TOYS, Toy
from annstudio.progress import Progress
from annstudio.ui.desktop import dialogs
from annstudio.ui.state.document import precomputed
from annstudio.ui.storage.files import Opened, read_data, read_sample
from annstudio.ui.widgets import literal

Data = Toy | Sample | Path
_SAFE_RATE = 0.01  # for Adam: the recommended design may bear a rate at which most of a plain ReLU layer would die


def start_network(window: Any, data: Data = TOYS[0]) -> None:
    def offer_others() -> None:
        page = window.page("build")
        if window.document.views.first == "neurons":
            page.show_view("layers")
        page.canvas.starter.offer(data.name if isinstance(data, Path) else data.title, partial(_fill, window))

    window.files.read("Starting an empty network", partial(_emptied, data), "build", offer_others)


def _fill(window: Any, menu: QMenu) -> None:
    for title, choices in (("Toy problems", TOYS), ("Samples", SAMPLES)):
        inner = menu.addMenu(title)
        inner.setToolTipsVisible(True)
        for data in choices:
            inner.addAction(literal(data.title), partial(start_network, window, data)).setToolTip(data.description)
    menu.addAction("A file of your own…", partial(_choose, window, dialogs.file_to_open))
    menu.addAction("A folder of pictures…", partial(_choose, window, dialogs.folder_to_open))


def _choose(window: Any, ask: Callable[[Any, str], Path | None]) -> None:
    if path := ask(window, "Open data for the empty network"):
        start_network(window, path)


def _emptied(data: Data, progress: Progress) -> Opened:
    """A column of text keeps the layer that reads it. Pictures are learned from scratch."""
    from annstudio.data.pictures import Pictures
    from annstudio.project.edits import with_network, with_settings
    from annstudio.project.teaching.toys import toy_project
    from annstudio.search.trial import learning

    if isinstance(data, Toy):
        project = toy_project(data.name)
    else:
        opened = read_sample(data, progress) if isinstance(data, Sample) else read_data(None, data, progress)
        assert opened.project
        project = opened.project
        if isinstance(project.data, Pictures) and project.network.is_pretrained:
            project = learning(project, False)
        settings = project.settings
        rate = min(settings.learning_rate, _SAFE_RATE) if settings.optimizer == "adam" else settings.learning_rate
        project = with_settings(project, settings.updated(learning_rate=rate))
    network = project.network
    hidden = [node.id for node in network.nodes if not node.layer.prepares]
    return Opened(precomputed(with_network(project, network.removed(hidden))))
