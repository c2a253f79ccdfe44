"""Keeps an error in a method that Qt calls from ending the process.

PySide adds to such an error's message, and takes it for an exception object. Before Python 3.12, an error that was
raised in C, as by `[][0]`, is only a string until something catches it.
"""

import re
import sys
from collections.abc import Callable
from functools import wraps
from types import FunctionType
from typing import Any

from shiboken6 import Shiboken

_CALLED_BY_QT = re.compile(
    r"\w*([eE]vent|[sS]izeHint|[a-z]Data|Changed)|(paint|draw)([A-Z]\w*)?|data|eventFilter|boundingRect|undo|redo"
)


def guard_overrides() -> None:
    """Of the app's classes: those that there are, and those that are imported later."""
    if sys.version_info < (3, 12):
        Shiboken.Object.__init_subclass__ = classmethod(_guard)  # type: ignore[assignment,method-assign]
        _guard(Shiboken.Object)


def _guard(kind: type) -> None:
    if kind.__module__.startswith("annstudio"):
        # No slots: a signal gives each as many arguments as it takes, which a wrapper would hide.
        of_qt = {name for base in kind.mro() if base.__module__.startswith("PySide6") for name in vars(base)}
        for name, method in list(vars(kind).items()):
            if name in of_qt and isinstance(method, FunctionType) and _CALLED_BY_QT.fullmatch(name):
                setattr(kind, name, _catching(method))
    heir: type
    for heir in kind.__subclasses__():
        _guard(heir)


def _catching(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def catching(*arguments: Any, **named: Any) -> Any:
        try:
            return method(*arguments, **named)
        except BaseException:
            raise

    return catching
