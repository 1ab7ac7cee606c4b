"""Running a model family's fits directly from a warehouse, without the graph's cache."""

from contextlib import suppress
from functools import cache
from pathlib import Path

from pollhouse.errors import InsufficientDataError
from pollhouse.models.fits import FitSettings
from pollhouse.models.registry import load_models
from pollhouse.warehouse.published import Warehouse


def run_family(warehouse_path: Path, model_name: str) -> None:
    """Plan and run every fit of one family, and discard the results."""
    with Warehouse(warehouse_path) as warehouse:
        fits = list(load_models()[model_name].plan_fits(cache(warehouse.read), FitSettings()))
    for fit in fits:
        with suppress(InsufficientDataError):
            fit.run()
