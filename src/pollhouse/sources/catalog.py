"""The source catalog: what each source is, who publishes it and where to fetch it.

The built-in entries are in `entries/`. Field names are stored in warehouses and written in pollhouse.toml,
so they must not change.
"""

import tomllib
from datetime import date
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

DATAVERSE_SERVER = "https://dataverse.harvard.edu"
CIVICAPI_SERVER = "https://civicapi.org"

_ENTRIES_DIRECTORY = Path(__file__).parent / "entries"
# The `path` of a built-in entry is relative to this.
_PACKAGE_DIRECTORY = Path(__file__).parents[1]


class RaceSearch(BaseModel):
    """A civicAPI search for the races of one type from `start` to `end`."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    type: str
    start: date
    end: date
    # From this date to `end`, an empty result is an error.
    due: date | None = None


class Location(BaseModel):
    """Where to fetch a source: a URL, a local path, a file of a Dataverse dataset, or a civicAPI search."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    url: str | None = None
    path: str | None = None
    doi: str | None = None
    # A glob on the file name, which changes with each version of a dataset.
    file: str | None = None
    version: str = ":latest-published"
    search: RaceSearch | None = None
    # Overrides the default server of `doi` or `search`.
    server: str | None = None
    # Only for a file that never changes. It overrides the checksum that Dataverse publishes.
    sha256: str | None = Field(default=None, pattern="^[0-9a-f]{64}$")
    # Set by pollhouse on a user's `url`, of which it then shows only the host and this label.
    label: str | None = None

    @model_validator(mode="after")
    def _validate_field_combination(self) -> Self:
        if sum(value is not None for value in (self.url, self.path, self.doi, self.search)) != 1:
            raise ValueError("a location must have exactly one of url, path, doi and search")
        if (self.doi is None) != (self.file is None):
            raise ValueError("a location must have both doi and file, or neither")
        return self

    @property
    def api_server(self) -> str:
        default_server = CIVICAPI_SERVER if self.search else DATAVERSE_SERVER
        return (self.server or default_server).rstrip("/")

    @property
    def bare_doi(self) -> str:
        """The DOI without its `doi:` prefix."""
        return str(self.doi).removeprefix("doi:")


class Source(BaseModel):
    """One catalog entry."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    # The key of its reader in the reader registry.
    kind: str
    # Tried in order: the publisher first, then pinned copies.
    locations: tuple[Location, ...] = ()
    publisher: str = "not stated"
    licence: str = "not stated"
    citation: str = "not stated"
    # Where sources overlap, the lowest number wins.
    precedence: int = 100
    # Set for a file of one cycle, so that a backfill of other cycles does not download it.
    cycle: int | None = None
    # The reader's options.
    options: dict[str, int | str] = {}
    # The exact row count of each raw table of a built-in source, or the counts of only the named tables.
    expected_row_count: int | dict[str, int] | None = None
    # Once it has been fetched after this date, it is not fetched again.
    final_after: date | None = None
    # Whether its rows may replace rows that are far more numerous or of better quality.
    replace: bool = False
    is_added: bool = False
    is_synthetic: bool = False

    @property
    def is_remote(self) -> bool:
        return any(not location.path for location in self.locations)

    @property
    def is_packaged(self) -> bool:
        """Whether its file ships with pollhouse, and so loads even when no other source can."""
        return any(
            location.path and Path(location.path).is_relative_to(_PACKAGE_DIRECTORY)
            for location in self.locations
        )

    @property
    def is_unavailable(self) -> bool:
        """Whether all its locations are paths that do not exist, as when a user has moved the file."""
        return all(location.path and not Path(location.path).exists() for location in self.locations)


def load_built_in_sources() -> list[Source]:
    """Load the entries of `entries/*.toml`, in order of file name and then of appearance."""
    sources = []
    for path in sorted(_ENTRIES_DIRECTORY.glob("*.toml")):
        for name, entry in tomllib.loads(path.read_text("utf-8")).items():
            for location in entry["locations"]:
                if "path" in location:
                    location["path"] = str(_PACKAGE_DIRECTORY / location["path"])
            sources.append(Source(name=name, **entry))
    return sources
