"""Assigning respondents to the groups by which a poll is weighted and cross-tabulated."""

from contextlib import suppress
from dataclasses import dataclass

import polars as pl

from pollhouse.domain.normalization import normalize_header, normalize_label
from pollhouse.domain.respondents import answers, bands
from pollhouse.domain.respondents.columns import ANSWER_PARSERS
from pollhouse.errors import InputError
from pollhouse.scoring.exports.poll_export import PollExport

# The inclusive minimum and maximum age of each group, by label.
type AgeGroups = dict[str, tuple[int, int]]

_DEFAULT_AGE_GROUPS = {"18-29": (16, 29), "30-44": (30, 44), "45-64": (45, 64), "65+": (65, 120)}
_PARTY_STRENGTH_PREFIXES = ("strong_", "weak_", "lean_", "")
# For each standard variable except age, the canonical answers in each group, in display order.
_ANSWERS_BY_GROUP = {
    "gender": {"Men": ["man"], "Women": ["woman"], "Other": ["other"]},
    "race": {
        "White": ["white"],
        "Black": ["black"],
        "Hispanic": ["hispanic"],
        "Other": ["asian", "native_american", "middle_eastern", "mixed", "other"],
    },
    "education": {
        "High school or less": ["no_high_school", "high_school"],
        "Some college": ["some_college", "two_year"],
        "College graduate": ["four_year"],
        "Postgraduate": ["postgraduate"],
    },
    "party": {
        "Democrat": [f"{prefix}democrat" for prefix in _PARTY_STRENGTH_PREFIXES],
        "Independent": ["independent", "not_sure"],
        "Republican": [f"{prefix}republican" for prefix in _PARTY_STRENGTH_PREFIXES],
    },
}
STANDARD_VARIABLES = ("age", *_ANSWERS_BY_GROUP)
_MAX_GROUP_COUNT = 200
# A poll with respondents in at least this many states is national.
_MIN_NATIONAL_STATE_COUNT = 20


def is_national(states: pl.Series) -> bool:
    """Return whether a poll with these `states` is national. One that has no states is assumed to be."""
    return not 0 < states.drop_nulls().n_unique() < _MIN_NATIONAL_STATE_COUNT


def is_multistate(states: pl.Series) -> bool:
    """Return whether a poll with these `states` covers several states without being national."""
    return 1 < states.drop_nulls().n_unique() < _MIN_NATIONAL_STATE_COUNT


def choose_age_groups(respondents: pl.DataFrame) -> AgeGroups:
    """Return the poll's own age bands if most of its ages are bands, and the default groups otherwise."""
    if "age_band" not in respondents.columns:
        return _DEFAULT_AGE_GROUPS
    if 2 * respondents["age_band"].count() <= respondents["age"].count():
        return _DEFAULT_AGE_GROUPS
    age_groups = {label: _parse_age_range(label) for label in respondents["age_band"].drop_nulls().unique()}
    return dict(sorted(age_groups.items(), key=lambda item: item[1]))


def assign_standard_groups(
    respondents: pl.DataFrame, variable: str, age_groups: AgeGroups
) -> pl.Series | None:
    """Return each respondent's group for one of `STANDARD_VARIABLES`, as an enum in display order.

    Return None if no respondent has a value.
    """
    column = "party_id" if variable == "party" else variable
    if column not in respondents.columns or not respondents[column].count():
        return None
    if variable == "age":
        answers_by_group = {
            group: [str(age) for age in range(min_age, max_age + 1)]
            for group, (min_age, max_age) in age_groups.items()
        }
    else:
        answers_by_group = _ANSWERS_BY_GROUP[variable]
    group_by_answer = {answer: group for group, members in answers_by_group.items() for answer in members}
    values = respondents[column].cast(pl.String).alias(variable)
    return values.replace_strict(group_by_answer, default=None, return_dtype=pl.Enum(list(answers_by_group)))


@dataclass(frozen=True)
class Grouper:
    """Resolves a variable that the user names: a standard variable, or any column of the export."""

    export: PollExport
    # Under the canonical columns.
    respondents: pl.DataFrame

    def find_standard_groups(self, variable: str) -> pl.Series | None:
        """Return each respondent's standard group, or None if `variable` is not standard or has no values."""
        variable = _normalize_variable(variable)
        if variable not in STANDARD_VARIABLES:
            return None
        return assign_standard_groups(self.respondents, variable, choose_age_groups(self.respondents))

    def assign_groups(self, variable: str) -> pl.Series:
        """Return each respondent's standard group, or else the column's own label, as an ordered enum."""
        standard_groups = self.find_standard_groups(variable)
        if standard_groups is not None:
            return standard_groups
        labels = self.export.read_labels(variable)
        distinct_labels = labels.drop_nulls().unique()
        if len(distinct_labels) > _MAX_GROUP_COUNT:
            raise InputError(
                f"{self.export.origin}: column {variable} has {len(distinct_labels):,} distinct values; "
                f"expected at most {_MAX_GROUP_COUNT} for a crosstab."
            )
        numbers = distinct_labels.cast(pl.Float64, strict=False)
        sorted_labels = pl.DataFrame({"number": numbers, "label": distinct_labels}).sort(
            pl.all(), nulls_last=True
        )
        return labels.cast(pl.Enum(sorted_labels["label"])).alias(variable)

    def match_groups(self, variable: str, requested_groups: list[str]) -> pl.Series:
        """Return each respondent's group among `requested_groups`, or null if none matches.

        A group matches the vendor's label, or else the canonical answer, or else the standard group.
        """
        column = self._find_canonical_column(variable)
        group_by_label = {normalize_label(group): group for group in requested_groups}
        matches = [_translate_labels(self.read_labels(variable), group_by_label)]
        if column == "age":
            matches.append(self._match_age_groups(requested_groups))
        elif column:
            group_by_answer = {}
            for group in requested_groups:
                with suppress(KeyError, ValueError):
                    answer = ANSWER_PARSERS[column](group) or ""
                    group_by_answer[normalize_label(answer)] = group
            matches.append(_translate_labels(self.respondents[column], group_by_answer))
            standard_groups = self.find_standard_groups(column)
            if standard_groups is not None:
                matches.append(_translate_labels(standard_groups, group_by_answer | group_by_label))
        return pl.select(pl.coalesce(matches)).to_series().alias(variable)

    def read_labels(self, variable: str) -> pl.Series:
        """Read the vendor's labels for `variable`, which may be a standard name such as "party"."""
        if not self.export.find_header(variable):
            variable = self._find_canonical_column(variable) or variable
        return self.export.read_labels(variable)

    def _find_canonical_column(self, variable: str) -> str | None:
        """Find the canonical categorical column that `variable` refers to."""
        for column, header in self.export.header_by_column.items():
            aliases = [normalize_header(alias) for alias in (column, header, _normalize_variable(column))]
            if column in ANSWER_PARSERS and normalize_header(variable) in aliases:
                return column if column in self.respondents.columns else None
        return None

    def _match_age_groups(self, requested_groups: list[str]) -> pl.Series:
        """Match each respondent to a group that contains their age, or the whole of their age band."""
        age_groups = {}
        for group in requested_groups:
            with suppress(ValueError):
                age_groups[group] = _parse_age_range(group)
        labels = self.respondents.select(pl.coalesce("age_band", pl.col("age").cast(pl.String))).to_series()
        group_by_label = {}
        for label in labels.drop_nulls().unique():
            label_min, label_max = _parse_age_range(label)
            for group, (group_min, group_max) in age_groups.items():
                if group_min <= label_min and label_max <= group_max:
                    group_by_label[label] = group
        return labels.replace_strict(group_by_label, default=None, return_dtype=pl.String)


def _normalize_variable(variable: str) -> str:
    normalized = normalize_header(variable)
    return "party" if normalized == "partyid" else normalized


def _translate_labels(labels: pl.Series, group_by_normalized_label: dict[str, str]) -> pl.Series:
    text = labels.cast(pl.String)
    group_by_label = {
        label: group_by_normalized_label.get(normalize_label(label)) for label in text.drop_nulls().unique()
    }
    return text.replace_strict(group_by_label, default=None, return_dtype=pl.String)


def _parse_age_range(label: str) -> tuple[int, int]:
    """Parse an age or a band. The youngest band also includes those who will be 18 by the election."""
    band = bands.parse_age_band(label)
    inclusive_high = band.high - 1 if band.excludes_high else band.high
    max_age = min(inclusive_high, answers.MAX_AGE)
    min_age = answers.MIN_AGE if band.low <= 18 < max_age else int(band.low)
    return min_age, int(max_age)
