"""The variables and answer codes of the Cooperative Election Study (CES), loaded from ces_codes.toml."""

import tomllib
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Self

from pydantic import BaseModel, ConfigDict

from pollhouse.domain.normalization import normalize_label
from pollhouse.domain.respondents import answers

# The variable that holds the party of the House candidate in each slot of the questionnaire.
PARTY_VARIABLES_BY_SLOT = {f"slot_{number}": f"HouseCand{number}Party" for number in range(1, 8)}

# The special entries of a code list.
_BLANK_KEY = normalize_label("blank")
_ANY_NUMBER_KEY = normalize_label("any number")
_ANY_LABEL_KEY = normalize_label("any label")


class CesLayout(BaseModel):
    """The variables in which one CES file stores each column of the respondent schema."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    respondent_id: str
    state: str
    birth_year: str = "birthyr"
    # Releases differ, so the first of these that the file has is used.
    weight: tuple[str, ...]
    # `items[column][variable]` is the name of a code list.
    items: dict[str, dict[str, str]]

    @property
    def variables(self) -> set[str]:
        coded_variables = {variable for item in self.items.values() for variable in item}
        return {self.respondent_id, self.state, self.birth_year, *self.weight} | coded_variables


@dataclass(frozen=True)
class CodeList:
    """The schema value of each normalized code or label of one question. None is a nonresponse."""

    values_by_code: dict[str, str | None]

    @classmethod
    def from_entry(cls, codes_by_value: dict[str, list[int | str]]) -> Self:
        """Invert one `[codes.NAME]` table of the codebook."""
        values_by_code = {
            normalize_label(str(code)): None if value == "unknown" else value
            for value, codes in codes_by_value.items()
            for code in codes
        }
        return cls(values_by_code)

    @property
    def blank_value(self) -> str | None:
        return self.values_by_code.get(_BLANK_KEY)

    def decode_cell(self, column: str, cell: str, label: str | None) -> str | None:
        """Return the value of `cell`, by its label if that is recognized and otherwise by its code.

        `label` is the file's value label for a numeric `cell`. Raise KeyError if neither is recognized.
        """
        code = normalize_label(cell)
        wording = label if code.isdecimal() else cell
        if wording and not normalize_label(wording).isdecimal():
            with suppress(KeyError):
                return self.values_by_code[normalize_label(wording)]
            with suppress(KeyError, ValueError):
                return answers.parse_category(column, wording)
        if code.isdecimal():
            for key in (code, _ANY_NUMBER_KEY):
                if key in self.values_by_code:
                    return self.values_by_code[key]
        if wording:
            return self.values_by_code[_ANY_LABEL_KEY]
        raise KeyError(cell)


@dataclass(frozen=True)
class Codebook:
    """The layouts of the cumulative file and of each yearly file, and the code lists that they name."""

    cumulative: CesLayout
    years: dict[int, CesLayout]
    code_lists: dict[str, CodeList]

    @classmethod
    def from_toml(cls, text: str) -> Self:
        """Parse a codebook, in which a year's entry overrides `defaults` key by key."""
        document = tomllib.loads(text)
        defaults = document["defaults"]
        years = {}
        for year, entry in document["years"].items():
            items = defaults["items"] | entry["items"]
            years[int(year)] = CesLayout.model_validate(defaults | entry | {"items": items})
        code_lists = {name: CodeList.from_entry(entry) for name, entry in document["codes"].items()}
        return cls(CesLayout.model_validate(document["cumulative"]), years, code_lists)

    @property
    def variables(self) -> set[str]:
        variables = {"year", *PARTY_VARIABLES_BY_SLOT.values()}
        for layout in (self.cumulative, *self.years.values()):
            variables |= layout.variables
        return variables

    def detect_year(self, variables: set[str]) -> int | None:
        """Return the year whose layout best matches `variables`, or None if no intent question is among them.

        Variable names recur across years with other meanings, so a single name does not identify a year.
        """
        match_shares = {
            year: len(layout.variables & variables) / len(layout.variables)
            for year, layout in self.years.items()
            if layout.items["intent"].keys() & variables
        }
        return max(match_shares, key=lambda year: match_shares[year], default=None)


@cache
def load_codebook() -> Codebook:
    """Load the packaged codebook."""
    return Codebook.from_toml(resources.files(__package__).joinpath("ces_codes.toml").read_text("utf-8"))
