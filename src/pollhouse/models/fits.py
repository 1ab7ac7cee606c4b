"""The interface between a model family and the graph that runs it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

# Rows by qualified table name, such as "marts.race_bias".
type Tables = dict[str, pl.DataFrame]

# Returns a whole table by qualified name, in key order.
type ReadTable = Callable[[str], pl.DataFrame]


@dataclass(frozen=True)
class FitSettings:
    """The settings that models read. The defaults are those of a refresh on real data."""

    seed: int = 2016
    trees: int = 500
    draws: int = 1000


@dataclass(frozen=True)
class Fit:
    """One unit of model work, which runs on one core.

    The cache key covers `arguments` and the code of `function`, so pass only the data that it reads. A fit
    may run in another process: `function` must be defined at module level, and `arguments` must be frames,
    scalars, tuples or frozen dataclasses. `function` raises `InsufficientDataError` if it has no result.
    """

    name: str
    function: Callable[..., Tables]
    arguments: Mapping[str, object]
    # Approximate CPU seconds on the real data. Fits start in descending order of cost.
    cost: float = 1.0

    def run(self) -> Tables:
        """Call `function` with `arguments`, and return its tables."""
        return self.function(**self.arguments)


@dataclass(frozen=True)
class ModelSpec:
    """The declaration of a model family, which its package exports as `MODEL`.

    Every refresh imports every family's package, so `plan_fits` should defer its numerical imports.
    """

    name: str
    # The only tables that `plan_fits` may read. Another family's mart is allowed.
    input_tables: tuple[str, ...]
    # The only tables that the fits may return. Each has a description in `sql/marts/`.
    output_tables: tuple[str, ...]
    plan_fits: Callable[[ReadTable, FitSettings], Iterable[Fit]]
    # Families that are enabled with this one, besides those whose marts it reads.
    companion_models: tuple[str, ...] = ()
