"""Display labels for the warehouse's codes, and the formatting of numbers and dates in sentences."""

from collections.abc import Iterable, Mapping
from datetime import date
from math import floor
from typing import Any

from pollhouse.report.rows import Row

ALL_CYCLES = "all"  # the `cycle` of a row that aggregates every election

# Labels are the values of menu parameters in shared links, so changing a menu's labels breaks those links.
OFFICE_LABELS = {
    "president": "President",
    "senate": "Senate",
    "governor": "Governor",
    "house": "House",
    "generic_ballot": "Generic ballot",
}
METHOD_LABELS = {
    # Likely-voter methods
    "recommended": "Recommended model",
    "forest_pgad": "Published forest",
    "forest_pg": "PG forest",
    "logit_pgad": "PGaD regression",
    "logit_pg": "PG regression",
    "all_adults": "All adults",
    "registered": "Registered voters",
    "intent_definitely": "Definite voters",
    "intent_probably": "Probable or better",
    "intent_undecided": "All but a flat no",
    **{f"perry_gallup_{score}": f"Perry-Gallup {score}+" for score in range(1, 7)},
    # Margins of error
    "textbook": "Textbook",
    "doubled_textbook": "Textbook, doubled",
    "total_error": "Total error",
    # Correlation methods
    "none": "Plain average",
    "oracle": "ORACLE",
    "uniform_swing": "Uniform swing",
    "demographic": "Demographic",
    "geographic": "Geographic",
    "historical": "Historical",
    "combined": "Combined",
    "correlation_only": "Correlations only",
    "corrections_only": "Corrections only",
}
INTENT_LABELS = {
    "already_voted": "Already voted",
    "definitely": "Definitely",
    "probably": "Probably",
    "undecided": "Undecided",
    "no": "No",
}
RESULT_GROUP_LABELS = {
    "strong_dem": "Wide Democratic win",
    "close": "Close result",
    "strong_rep": "Wide Republican win",
}
UNDECIDED_BASIS_LABELS = {"reported": "As reported", "remainder": "100 minus the candidates"}
PARTY_LABELS = {"democrat": "Democrat", "republican": "Republican", "other": "Independent"}
_POLL_TYPE_LABELS = {
    "live_phone": "Live phone",
    "automated_phone": "Automated phone",
    "online": "Online",
    "probability_panel": "Probability panel",
    "text": "Text message",
    "mixed": "Mixed modes",
    "other": "Other modes",
    "democrat": "Democratic sponsor",
    "republican": "Republican sponsor",
    "nonpartisan": "No party sponsor",
    "lv": "Likely voters",
    "v": "Voters",
    "rv": "Registered voters",
    "a": "Adults",
}

# A value without a label is displayed unchanged.
LABELS_BY_COLUMN: Mapping[str, Mapping[Any, str]] = {
    "cycle": {ALL_CYCLES: "All"},
    "office": OFFICE_LABELS,
    "method": METHOD_LABELS,
    "poll_type": _POLL_TYPE_LABELS,
    "compared_with": _POLL_TYPE_LABELS,
    "intent": INTENT_LABELS,
    "result_group": RESULT_GROUP_LABELS,
    "undecided_basis": UNDECIDED_BASIS_LABELS,
    "favourite": PARTY_LABELS,
    "winner": PARTY_LABELS,
    "is_held_out": {False: "Development cycles", True: "Held-out cycles"},
    "max_days": {21: "0 to 21", 90: "22 to 90", 365: "91 to 365"},
    "status": {"left_out": "left out", "no_poll": "no poll", "no_race": "no race"},
    "left_out": {
        "all_party": "an all-party first round",
        "independent": "an independent was in the top two",
        "same_party": "the top two were of one party",
        "unopposed": "unopposed",
    },
}
_OFFICE_ADJECTIVES = OFFICE_LABELS | {
    "president": "presidential",
    "governor": "governor",
    "generic_ballot": "generic-ballot",
}


def get_label(row: Row, column: str) -> str:
    """Return the display label of `row[column]`."""
    value = row[column]
    return str(LABELS_BY_COLUMN.get(column, {}).get(value, value))


def apply_labels(row: Row) -> Row:
    """Return a copy of `row` with each code replaced by its display label."""
    labelled_row = dict(row)
    for column in row.keys() & LABELS_BY_COLUMN.keys():
        labelled_row[column] = LABELS_BY_COLUMN[column].get(row[column], row[column])
    return labelled_row


def format_office(office: str) -> str:
    """Return an office code as an adjective, as in "presidential polls"."""
    return _OFFICE_ADJECTIVES.get(office, office)


def round_half_away(number: float, decimal_places: int = 1) -> float:
    """Round ties away from zero, as the browser does, so that a sentence agrees with its chart."""
    scale: int = 10**decimal_places
    magnitude = floor(abs(number) * scale + 0.5 + 1e-7) / scale
    return -magnitude if number < 0 and magnitude else magnitude


def format_number(number: float, decimal_places: int = 1) -> str:
    """Format `number` with thousands separators and a typographic minus sign."""
    text = f"{round_half_away(number, decimal_places):,.{decimal_places}f}"
    return text.replace("-", "\N{MINUS SIGN}")


def format_signed(number: float) -> str:
    """Format `number` to one decimal place, with a sign unless it rounds to zero."""
    sign = "+" if round_half_away(number) > 0 else ""
    return sign + format_number(number)


def format_percent(percentage: float) -> str:
    """Format a `percentage` from 0 to 100 as a whole number with a percent sign."""
    return f"{format_number(percentage, 0)}%"


def format_probability(probability: float, *, is_abbreviated: bool = False) -> str:
    """Format `probability` as a percentage that never rounds to 0% or 100%."""
    if probability < 0.01:
        return "<1%" if is_abbreviated else "under 1%"
    if probability > 0.99:
        return ">99%" if is_abbreviated else "over 99%"
    return format_percent(100 * probability)


def format_count(count: float, noun: str) -> str:
    """Format `count` with the singular or plural of `noun`, as in "1,200 polls"."""
    suffix = "" if count == 1 else "s"
    return f"{count:,.0f} {noun}{suffix}"


def format_points(margin: float) -> str:
    """Format the absolute value of `margin`, as in "3.5 points"."""
    return f"{format_number(abs(margin))} points"


def format_poll_error(error: float) -> str:
    """Format an `error` on the margin (poll minus result) to follow "polls were"."""
    if round_half_away(error) == 0:
        return "tilted to neither party"
    party = "Democratic" if error > 0 else "Republican"
    return f"{format_points(error)} too {party}"


def format_lean(lean: float) -> str:
    """Format a shift of the margin (Democrat minus Republican), as in "1.5 points toward the Democrat"."""
    if round_half_away(lean) == 0:
        return format_points(0)
    party = "Democrat" if lean > 0 else "Republican"
    return f"{format_points(lean)} toward the {party}"


def format_date(day: date) -> str:
    """Format `day` as in "4 November 2014"."""
    return f"{day.day} {day:%B %Y}"


def join_phrases(phrases: Iterable[str]) -> str:
    """Join one or more `phrases` as in "a, b and c"."""
    *leading_phrases, last_phrase = phrases
    if not leading_phrases:
        return last_phrase
    return f"{', '.join(leading_phrases)} and {last_phrase}"
