"""Mapping files, which translate a vendor's column names and answer codes to the respondent schema."""

from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Self

import polars as pl
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from pollhouse.domain.normalization import normalize_header, normalize_label
from pollhouse.domain.respondents.columns import POLL_COLUMNS, describe_allowed_values, is_valid_answer
from pollhouse.errors import InputError
from pollhouse.files.delimited import convert_to_utf8
from pollhouse.files.values import format_name_list
from pollhouse.settings import parse_toml, read_toml_bytes

# A starter mapping has this in place of each value that the user must choose.
PLACEHOLDER = "?"


class ColumnMapping(BaseModel):
    """The content of a mapping file."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    # `columns[canonical_name] = vendor_name`. An empty vendor name omits the column.
    columns: dict[str, str] = {}
    # `values[canonical_name][vendor_code] = canonical_value`. An empty value means unknown. Under a vendor's
    # column name, the values are new labels for its codes.
    values: dict[str, dict[str, str]] = {}

    @model_validator(mode="after")
    def _validate_against_schema(self) -> Self:
        errors = [
            f"{column!r} is not a column of the format; expected {', '.join(POLL_COLUMNS)}"
            for column in self.columns
            if column not in POLL_COLUMNS
        ]
        for column, values_by_code in self.values.items():
            if error := _describe_invalid_values(column, values_by_code):
                errors.append(error)
        if errors:
            raise ValueError(". ".join(errors))
        return self

    def recode(self, text: pl.Series, column: str) -> pl.Series:
        """Translate `text` by the values listed under its own name, and then by those under `column`."""
        vendor_names = [name for name in self.values if normalize_header(name) == normalize_header(text.name)]
        for name in dict.fromkeys([*vendor_names, column]):
            if not self.values.get(name):
                continue
            values_by_label = {
                normalize_label(code): value or None for code, value in self.values[name].items()
            }
            replacements = {
                cell: values_by_label.get(normalize_label(cell), cell) for cell in text.drop_nulls().unique()
            }
            text = text.replace(replacements)
        return text


def read_mapping(path: Path) -> ColumnMapping:
    """Read and validate the mapping file at `path`, or raise InputError."""
    try:
        text = convert_to_utf8(bytearray(read_toml_bytes(path))).decode("utf-8-sig")
        return ColumnMapping.model_validate(parse_toml(text))
    except ValidationError as error:
        raise InputError(f"The mapping {path} is invalid: {_describe_first_error(error)}.") from error
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the mapping {path}: {error}.") from error


def find_column(headers: list[str], name: str, origin: str) -> str | None:
    """Return the header that equals `name`, ignoring case, spacing and punctuation, or None if none does."""
    matches = _group_headers(tuple(headers)).get(normalize_header(name), [])
    if len(matches) > 1:
        raise InputError(f"{origin} has several columns for {name}: {', '.join(matches)}. Keep one.")
    return matches[0] if matches else None


def format_suggestion(name: str, candidates: list[str]) -> str:
    """Return a sentence to append to an error, naming the candidate closest to `name`, or an empty string."""
    close_matches = get_close_matches(name, candidates, n=1)
    return f" Is it {close_matches[0]!r}?" if close_matches else ""


@lru_cache(maxsize=4)
def _group_headers(headers: tuple[str, ...]) -> dict[str, list[str]]:
    """Group `headers` by their normalized form. One poll's headers are searched for hundreds of synonyms."""
    headers_by_key: dict[str, list[str]] = {}
    for header in headers:
        headers_by_key.setdefault(normalize_header(header), []).append(header)
    return headers_by_key


def _describe_invalid_values(column: str, values_by_code: dict[str, str]) -> str | None:
    invalid_values_by_code = {
        code: value
        for code, value in values_by_code.items()
        if value == PLACEHOLDER or (value and not is_valid_answer(column, value))
    }
    if not invalid_values_by_code:
        return None
    values = format_name_list([repr(value) for value in dict.fromkeys(invalid_values_by_code.values())])
    codes = format_name_list(list(invalid_values_by_code))
    return f"{column} cannot be {values} (for {codes}); expected {describe_allowed_values(column)}"


def _describe_first_error(error: ValidationError) -> str:
    details = error.errors()[0]
    field_path = ".".join(map(str, details["loc"]))
    # For a validator's ValueError, `msg` has a prefix of pydantic's, and `ctx` has the original exception.
    message = details["ctx"]["error"] if details["type"] == "value_error" else details["msg"]
    return f"{field_path} {message}".strip()
