"""The parameters of one refresh or backfill."""

from pathlib import Path

from pydantic import BaseModel, Field, SecretStr

from pollhouse.errors import UsageError
from pollhouse.sources.catalog import Location
from pollhouse.sources.kinds import require_addable


class Request(BaseModel):
    """The parameters of one refresh or backfill. Prefect's UI shows the descriptions."""

    warehouse: Path = Field(description="The warehouse's DuckDB file.")
    sample: bool = Field(default=False, description="Use synthetic sources.")
    mirror: Path | None = Field(default=None, description="Read sources from this directory, offline.")
    # Prefect stores a run's parameters, and a URL can hold a token.
    add: list[SecretStr] = Field(default=[], description="Sources to add, as KIND=PATH_OR_URL.")
    remove: list[str] = Field(default=[], description="Names of added sources to drop.")
    cycles: list[int] | None = Field(default=None, description="Load only these cycles; retain the others.")
    replace: bool = Field(default=False, description="Let the added files replace more, or better, rows.")
    select: list[str] = Field(default=[], description="Nodes to run again, as NAME, +NAME or NAME+.")

    @property
    def command(self) -> str:
        """The request as meta.runs records it."""
        return "refresh" if self.cycles is None else f"backfill {_format_cycles(self.cycles)}"

    @property
    def additions(self) -> list[tuple[str, Location]]:
        """The kind and location of each source in `add`."""
        return [_parse_addition(addition.get_secret_value()) for addition in self.add]

    def raise_if_invalid(self) -> None:
        """Raise `UsageError` for a mistake that can be found without starting Prefect."""
        if self.sample and self.mirror:
            raise UsageError("--sample and --mirror are mutually exclusive.")
        if self.mirror and not self.mirror.is_dir():
            raise UsageError(f"Invalid --mirror {self.mirror}: no such directory.")
        if self.replace and not self.add:
            raise UsageError("--replace requires --add.")
        for kind, location in self.additions:
            require_addable(kind)
            if location.path and not Path(location.path).is_file():
                raise UsageError(f"Invalid --add {kind}={location.path}: no such file.")


def _parse_addition(text: str) -> tuple[str, Location]:
    kind, _, address = text.partition("=")
    if not address or not kind.isalpha():
        # The value is not shown, since it may be a URL with a token.
        raise UsageError("Invalid --add: expected KIND=PATH_OR_URL, such as results=results-2026.csv.")
    if address.lower().startswith(("http://", "https://")):
        return kind.lower(), Location(url=address)
    return kind.lower(), Location(path=str(Path(address).expanduser().resolve()))


def _format_cycles(cycles: list[int]) -> str:
    distinct_cycles = sorted(set(cycles))
    first_cycle, last_cycle = distinct_cycles[0], distinct_cycles[-1]
    if 1 < len(distinct_cycles) == last_cycle - first_cycle + 1:
        return f"{first_cycle}-{last_cycle}"
    return ",".join(map(str, distinct_cycles))
