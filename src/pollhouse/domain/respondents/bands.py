"""Parse age and income bands as questionnaires word them: `30-44`, `65 or older`, `$50 to under $75,000`."""

import math
import re
import unicodedata
from dataclasses import dataclass

_MULTIPLIERS_BY_UNIT = {"k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6}
_AMOUNT_PATTERN = re.compile(rf"(\d+(?:\.\d+)?) ?(?:({'|'.join(_MULTIPLIERS_BY_UNIT)})\b)?")
_THOUSANDS_SEPARATOR_PATTERN = re.compile(r"(?<=\d)[, ](?=\d{3}\b)")
_IGNORED_WORDS_PATTERN = re.compile(
    r"[$,]|\b(?:usd|dollars|(?:per|a) year|annually|years?|yrs?|old|of age|ages?|aged|between|from)\b"
)

# These match a band's template, in which each number has been replaced by N.
_UNDER = "(?:under|below|less than|younger than|<)"
_OVER = "(?:over|above|more than|older than|greater than|at least|>=?|≥)"
_TO = "(?:[-\u2010-\u2015\u2212]|to|through|and|but)"
_TWO_BOUNDS_PATTERN = re.compile(f"(?:{_OVER} ?)?N ?(?:{_TO} ?(?:just )?{_UNDER}?|{_UNDER}|up to) ?N")
_UPPER_BOUND_PATTERN = re.compile(f"(?:{_UNDER}|up to|<=|≤) ?N|N (?:and|or) (?:under|below|less|younger)")
_LOWER_BOUND_PATTERN = re.compile(
    rf"{_OVER} ?N|N ?(?:\+|plus|(?:and|or|&) (?:over|older|above|more|up|higher|greater))"
)
_EXCLUSIVE_UPPER_BOUND_PATTERN = re.compile(f"{_UNDER} ?N$")
# A smaller income is an answer code, not an amount in dollars.
_MIN_DOLLARS = 1000


@dataclass(frozen=True)
class Band:
    """A numeric interval. A single number has equal bounds; an open band starts at 0 or ends at infinity."""

    low: float
    high: float
    excludes_high: bool = False


def parse_age_band(text: str) -> Band:
    """Parse an age or an age band, truncating a fractional age. Raise ValueError if `text` is neither."""
    return _parse_band(re.sub(r"^(\d+)[.,]\d{1,2}$", r"\1", text.strip()))


def parse_income_band(text: str) -> Band:
    """Parse an income or an income band in dollars. Raise ValueError if `text` is neither."""
    band = _parse_band(text)
    # In `$50-75k` and `50 to under $75,000`, the thousands apply to both bounds.
    if 0 < 1000 * band.low <= band.high < math.inf and band.low < _MIN_DOLLARS:
        return Band(1000 * band.low, band.high)
    largest_amount = band.low if band.high == math.inf else band.high
    if largest_amount < _MIN_DOLLARS:
        raise ValueError(f"Invalid income {text!r}: expected at least {_MIN_DOLLARS} dollars.")
    return band


def _parse_band(text: str) -> Band:
    normalized = unicodedata.normalize("NFKC", text).lower().replace("_", " ")
    normalized = _THOUSANDS_SEPARATOR_PATTERN.sub("", normalized)
    normalized = " ".join(_IGNORED_WORDS_PATTERN.sub(" ", normalized).split())
    amounts = [
        float(digits) * _MULTIPLIERS_BY_UNIT.get(unit, 1)
        for digits, unit in _AMOUNT_PATTERN.findall(normalized)
    ]
    template = " ".join(_AMOUNT_PATTERN.sub(" N ", normalized).split())
    excludes_high = bool(_EXCLUSIVE_UPPER_BOUND_PATTERN.search(template))
    if template == "N":
        return Band(amounts[0], amounts[0])
    if _TWO_BOUNDS_PATTERN.fullmatch(template):
        return Band(amounts[0], amounts[1], excludes_high)
    if _UPPER_BOUND_PATTERN.fullmatch(template):
        return Band(0, amounts[0], excludes_high)
    if _LOWER_BOUND_PATTERN.fullmatch(template):
        return Band(amounts[0], math.inf)
    raise ValueError(f"Invalid band {text!r}: expected a number or a range.")
