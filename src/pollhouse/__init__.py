"""How wrong US election polls are, and why.

Public names are imported on first use, so importing the package is fast. None imports Prefect or GX.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pollhouse.api.export import export
    from pollhouse.api.margin import margin
    from pollhouse.api.score import score, score_poll
    from pollhouse.api.simulate import simulate
    from pollhouse.errors import PollhouseError
    from pollhouse.warehouse.published import Warehouse

__all__ = ["PollhouseError", "Warehouse", "export", "margin", "score", "score_poll", "simulate"]

_MODULE_BY_NAME = {
    "PollhouseError": "errors",
    "Warehouse": "warehouse.published",
    "export": "api.export",
    "margin": "api.margin",
    "score": "api.score",
    "score_poll": "api.score",
    "simulate": "api.simulate",
}


def __getattr__(name: str) -> object:
    if name not in _MODULE_BY_NAME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_BY_NAME[name]}"), name)


def __dir__() -> list[str]:
    return __all__
