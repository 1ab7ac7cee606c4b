"""Conversion of civicAPI's response to `race/ID`, or a list of them, into rows of text.

A response is one state's race, or a national race whose regions are races. It may be wrapped as
`{source, fetchedAt, data}`.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

import polars as pl
from pydantic import BaseModel, ConfigDict, FailFast, TypeAdapter, ValidationError

from pollhouse.domain.states import NATION
from pollhouse.errors import InputError
from pollhouse.files.formats import check_limit
from pollhouse.files.values import cast_to_text
from pollhouse.settings import check_nesting_depth

# The response for the whole House is 0.3 MB.
_MAX_FILE_BYTES = 20 * 10**6
# Five candidates in each of 3,100 counties are about 150,000 values.
_MAX_VALUE_COUNT = 500_000
# A race's fields are copied to each of its candidates' rows.
_MAX_FIELD_CHARACTERS = 300
_OTHER_OFFICE_PATTERN = r"\bstate (senate|house|rep|assembly)|delegates|\b(lieutenant|lt\.?|vice)[ -]"
_OFFICE_PATTERNS = {
    "senate": "senat",
    "house": "house|congress|representative",
    "governor": "governor|gubernatorial",
    "president": "president",
}
_DISTRICT = re.compile(r"\b(\d\d?)(?:st|nd|rd|th)?\b|\bat.large\b|-al\b", re.IGNORECASE)
# The field of a candidate's JSON object that fills each column.
_CANDIDATE_FIELDS = {
    "candidate": "name",
    "candidate_id": "candidate_id",
    "party": "party",
    "votes": "votes",
    "winner": "winner",
    "advanced": "advanced",
}
_ISO_DATE_LENGTH = len("YYYY-MM-DD")


class _Region(BaseModel):
    model_config = ConfigDict(defer_build=True, str_max_length=_MAX_FIELD_CHARACTERS)

    name: str | None = None
    # The values are validated later, by row, so that an invalid one rejects only its race.
    candidates: Annotated[list[dict[str, object]], FailFast()] = []


class _RaceResponse(_Region):
    election_name: str
    election_date: str
    election_type: str | None = None
    election_scope: str | None = None
    country: str | None = None
    province: str | None = None
    district: str | int | None = None
    municipality: str | None = None
    round: int | None = None
    is_disputed: bool | None = None
    test_data: bool | None = None
    last_updated: str | None = None
    fetched_at: str | None = None
    region_results: dict[str, _Region] | tuple[()] | None = None


class _Contest(NamedTuple):
    name: str | None
    state: str | None
    district: str | None
    candidates: list[dict[str, object]]


def read_candidate_rows(path: Path) -> pl.DataFrame:
    """Return a row of text per candidate, numbered in `line`.

    `response` and `contest` are indices within the file. `labels` joins all of the contest's names.
    """
    contests = [
        (response_index, response, contest)
        for response_index, response in enumerate(_load_responses(path))
        for contest in _list_contests(response)
    ]
    records = []
    for contest_index, (response_index, response, contest) in enumerate(contests):
        indices = {"response": response_index, "contest": contest_index}
        contest_fields = indices | _build_contest_fields(response, contest)
        for candidate in contest.candidates:
            candidate_fields = {column: candidate.get(field) for column, field in _CANDIDATE_FIELDS.items()}
            record = contest_fields | candidate_fields
            records.append({name: None if value is None else str(value) for name, value in record.items()})
    if not records:
        raise InputError(f"{path} has no state's or district's candidates.")
    rows = pl.DataFrame(records, dict.fromkeys(records[0], pl.String))
    return pl.DataFrame(map(cast_to_text, rows)).with_columns(
        # The prefix avoids collisions with FiveThirtyEight's ids, which are also numbers.
        candidate_id="civicapi-" + pl.coalesce("candidate_id", "candidate"),
        line=pl.int_range(1, pl.len() + 1),
    )


def _build_contest_fields(response: _RaceResponse, contest: _Contest) -> dict[str, object]:
    labels = (response.election_name, response.election_type, response.election_scope, contest.name)
    return {
        "office": _classify_office(response),
        "state": contest.state,
        "district": contest.district,
        "labels": " ".join(label for label in labels if label),
        "round": response.round,
        "disputed": response.is_disputed,
        "election_date": _truncate_to_date(response.election_date),
        "updated_on": _truncate_to_date(response.last_updated),
        "fetched_on": _truncate_to_date(response.fetched_at),
    }


def _truncate_to_date(timestamp: str | None) -> str | None:
    return timestamp[:_ISO_DATE_LENGTH] if timestamp else None


def _load_responses(path: Path) -> list[_RaceResponse]:
    try:
        check_limit("size in bytes", path.stat().st_size, _MAX_FILE_BYTES)
        content = _parse_json(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path} as civicAPI's JSON: {error}.") from None
    items = content if isinstance(content, list) else [content]
    adapter: TypeAdapter[list[_RaceResponse]] = TypeAdapter(Annotated[list[_RaceResponse], FailFast()])
    try:
        responses = adapter.validate_python([_unwrap_item(item) for item in items])
    except ValidationError as error:
        details = error.errors()[0]
        field = ".".join(map(str, details["loc"][1:]))
        length = f", not {len(details['input']):,}" if details["type"] == "string_too_long" else ""
        raise InputError(
            f"{path} is not civicAPI's response to race/ID, or a list of them. "
            f"{field}: {details['msg']}{length}."
        ) from None
    if any(response.test_data for response in responses):
        raise InputError(
            f"{path} is civicAPI's test data, whose votes are random. Fetch it without ?testdata."
        )
    return responses


def _parse_json(content: bytes) -> object:
    """Parse `content`, and raise ValueError if it is invalid or over a limit."""
    text = content.decode(json.detect_encoding(content))
    check_nesting_depth(text)
    # Each value is either the first in its container or follows a comma.
    check_limit("value count", sum(map(text.count, ",[{")), _MAX_VALUE_COUNT)
    return json.loads(text)


def _unwrap_item(item: object) -> object:
    if isinstance(item, dict) and isinstance(item.get("data"), dict):
        return {**item["data"], "fetched_at": item.get("fetchedAt")}
    return item


def _list_contests(response: _RaceResponse) -> Iterator[_Contest]:
    """Yield each region of a national race, or a state's own race, whose regions are only counties."""
    office = _classify_office(response)
    if response.province != NATION:
        has_district = office == "house" or "district" in response.election_name.lower()
        district_text = f"{response.district or ''} {response.election_name}"
        district = _find_district(district_text) if has_district else None
        yield _Contest(response.name, response.province, district, response.candidates)
        return
    has_district = office in ("house", "president")
    # A key is a postal code and an optional suffix, such as `ca-22` or `ga-special`.
    for key, region in dict(response.region_results or {}).items():
        suffix = key[2:].strip("-_")
        district = _find_district(f"-{suffix}") if has_district else None
        yield _Contest(f"{region.name} {key}", key[:2].upper(), district, region.candidates)


def _find_district(text: str) -> str | None:
    match = _DISTRICT.search(text)
    if match is None:
        return None
    return match[1] or "AL"


def _classify_office(response: _RaceResponse) -> str:
    election_type = (response.election_type or "").lower()
    election_name = response.election_name.lower()
    is_foreign_or_local = response.country not in (None, NATION) or response.municipality
    if is_foreign_or_local or re.search(_OTHER_OFFICE_PATTERN, f"{election_type} {election_name}"):
        return "other"
    for text in (election_type, election_name):
        for office, pattern in _OFFICE_PATTERNS.items():
            if re.search(pattern, text):
                return office
    return "other"
