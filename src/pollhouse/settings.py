"""Settings, from `POLLHOUSE_*` environment variables and from the `pollhouse.toml` beside the warehouse."""

import re
import tomllib
from itertools import accumulate
from pathlib import Path
from typing import Any

from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from pollhouse.errors import UsageError

# A mapping of 700 columns with ten codes each is about 0.2 MB.
_MAX_TOML_BYTES = 10**6
# Settings, mappings and civicAPI's responses have under 10 levels.
_MAX_NESTING_DEPTH = 32
# The strings and comments of TOML and JSON. Closing quotes are optional, so that matching takes linear time.
_STRING_OR_COMMENT_PATTERN = re.compile(
    r'''"""(?:[^"\\]|\\.|"(?!""))*+"{0,5}|"(?:[^"\\]|\\.)*+"?'''
    r"""|'''(?:[^']|'(?!''))*+'{0,5}|'[^']*'?|#[^\n]*""",
    re.DOTALL,
)


class Settings(BaseSettings):
    """The settings that docs/operations.md describes."""

    model_config = SettingsConfigDict(env_prefix="POLLHOUSE_", extra="forbid")

    # Catalog entries by name. An entry with a built-in source's name overrides the fields that it gives.
    sources: dict[str, dict[str, Any]] = {}
    use_built_in_sources: bool = True
    dataverse_token: SecretStr | None = None
    guestbook: dict[str, str] = {}
    download_timeout: float = Field(default=30, gt=0)
    download_attempts: int = Field(default=4, ge=1)

    # Names of model families. None means all.
    models: tuple[str, ...] | None = None
    seed: int | None = Field(default=None, ge=0, lt=2**31)
    trees: int | None = Field(default=None, ge=1)
    # With fewer draws, some of a fit's thousands of R-hats exceed 1.01 by chance, and the rerun costs more.
    draws: int | None = Field(default=None, ge=1000)
    workers: int | None = Field(default=None, ge=1)
    dask_scheduler: str | None = None

    cron: str = "0 6 * * 1"
    # A webhook's URL is its credential.
    webhook: SecretStr | None = None

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        """Give environment variables precedence over the file."""
        return env_settings, init_settings


def load_settings(path: Path) -> Settings:
    """Load the settings from the TOML file at `path`, if it exists, and from the environment."""
    try:
        file_values = parse_toml(read_toml_bytes(path).decode("utf-8-sig")) if path.exists() else {}
        return Settings(**file_values)
    except ValidationError as error:
        raise UsageError(f"{path} or a POLLHOUSE_ variable: {format_validation_error(error)}") from None
    except (OSError, ValueError) as error:
        raise UsageError(f"{path} or a POLLHOUSE_ variable: {error}") from None


def read_toml_bytes(path: Path) -> bytes:
    """Return the content of a user's TOML file. Raise ValueError if it is over the size limit."""
    size_bytes = path.stat().st_size
    if size_bytes > _MAX_TOML_BYTES:
        raise ValueError(f"its size in bytes reaches {size_bytes:,}, over the limit of {_MAX_TOML_BYTES:,}")
    return path.read_bytes()


def parse_toml(text: str) -> dict[str, Any]:
    """Parse a user's TOML. Raise ValueError if it is invalid or nested too deeply."""
    check_nesting_depth(text)
    return tomllib.loads(text)


def check_nesting_depth(text: str) -> None:
    """Raise ValueError if the brackets or dotted keys of TOML or JSON `text` are nested too deeply.

    The parsers have no such option. They recurse on brackets, and take quadratic memory for a dotted key.
    """
    structure = _STRING_OR_COMMENT_PATTERN.sub("", text)
    depth_changes = (1 if bracket in "[{" else -1 for bracket in re.findall(r"[][{}]", structure))
    key_depths = (key[0].count(".") + 1 for key in re.finditer(r"\.[^=,\n]*", structure))
    depth = max(max(accumulate(depth_changes), default=0), max(key_depths, default=0))
    if depth > _MAX_NESTING_DEPTH:
        raise ValueError(f"its nesting depth reaches {depth:,}, over the limit of {_MAX_NESTING_DEPTH}")


def format_validation_error(error: ValidationError) -> str:
    """Name each invalid field and the cause. Values are omitted, since they may be secrets."""
    return "; ".join(f"{'.'.join(map(str, detail['loc']))}: {detail['msg']}" for detail in error.errors())
