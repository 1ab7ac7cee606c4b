import polars as pl
import pytest

from tests.factories.elections import build_inputs, build_race, replace_tables


@pytest.fixture
def build_small_inputs(core):
    """Return a function that builds unpolled `ForecastInputs` from races and records of core.senators.

    A race is (race_id, margin) or (race_id, margin, Democrat's name, Republican's name).
    """

    def build_small_inputs(races, senators=()):
        race_records = []
        candidate_records = []
        for race_id, margin, *names in races:
            race_records.append(
                build_race(race_id, margin, is_matchup_known=bool(names) or margin is not None)
            )
            candidate_records += _build_candidates(race_id, margin, names)
        unpolled_tables = core | {
            "core.polls": core["core.polls"].clear(),
            "core.candidates": pl.DataFrame(candidate_records, core["core.candidates"].schema),
            "core.senators": pl.DataFrame(list(senators), core["core.senators"].schema),
        }
        return build_inputs(replace_tables(unpolled_tables, races=pl.DataFrame(race_records)))

    return build_small_inputs


def _build_candidates(race_id, margin, names):
    return [
        {
            "race_id": race_id,
            "place": place,
            "person_id": name,
            "candidate": name,
            "party": party,
            "has_won": None if margin is None else (margin > 0) == (party == "democrat"),
        }
        for place, party, name in zip((1, 2), ("democrat", "republican"), names, strict=False)
    ]
