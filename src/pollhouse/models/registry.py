"""Discovery of the model families: each subpackage of `pollhouse.models` exports a `ModelSpec` as `MODEL`."""

import pkgutil
from collections.abc import Iterable
from functools import cache
from importlib import import_module

from pollhouse import models
from pollhouse.errors import UsageError
from pollhouse.models.fits import ModelSpec


@cache
def load_models() -> dict[str, ModelSpec]:
    """Return the spec of every model family, by name."""
    packages = pkgutil.iter_modules(models.__path__, f"{models.__name__}.")
    specs: list[ModelSpec] = [import_module(package.name).MODEL for package in packages if package.ispkg]
    return {spec.name: spec for spec in specs}


def select_models(names: Iterable[str] | None) -> list[ModelSpec]:
    """Return the named families, their companions and those whose marts they read. None selects all."""
    models_by_name = load_models()
    producers = {table: model.name for model in models_by_name.values() for table in model.output_tables}
    selected_names: set[str] = set()
    pending_names = list(models_by_name if names is None else names)
    while pending_names:
        name = pending_names.pop()
        if name not in models_by_name:
            raise UsageError(f"Invalid setting models: {name!r} is not one of {', '.join(models_by_name)}.")
        if name not in selected_names:
            selected_names.add(name)
            model = models_by_name[name]
            pending_names += model.companion_models
            pending_names += [producers[table] for table in model.input_tables if table in producers]
    return [model for name, model in models_by_name.items() if name in selected_names]
