"""Known edge cases in the published results, each with its correct value."""

import pytest
from pytest import approx

from pollhouse.sources.elections.candidates import load_corrections
from tests.factories.election_tables import parse_source


@pytest.mark.parametrize(
    ("race_id", "expected_margin"),
    [
        pytest.param("2024-president-NY", 12.59, id="fusion lines are summed and blank ballots excluded"),
        pytest.param("2022-senate-CT", 14.92, id="fusion in Connecticut"),
        pytest.param("2020-senate-GA", -1.78, id="first round whose leader lost the runoff"),
        pytest.param("2020-senate-GA-special", 7.00, id="leading candidates of an all-party round"),
        pytest.param("2020-senate-GA-runoff", 1.23, id="runoff"),
        pytest.param("2020-senate-GA-special-runoff", 2.08, id="special runoff"),
        pytest.param("2018-house-ME-2", -0.75, id="first ranked round, which the winner lost"),
        pytest.param("2008-senate-MS-special", -9.92, id="ballot without parties"),
        pytest.param("2006-senate-NJ", 9.0, id="corrected partial count"),
        pytest.param("2006-senate-WV", 30.7, id="partial count in both publishers' files"),
        pytest.param("2025-governor-VA", 15.36, id="race missing from both publishers' files"),
        pytest.param("2020-house-NY-1", -9.71, id="MIT's count where FiveThirtyEight's is incomplete"),
        pytest.param("2024-house-CT-1", 28.32, id="fusion line without a name"),
        pytest.param("2024-house-AK-1", -2.04, id="at large, in the first ranked round"),
        pytest.param("2024-generic_ballot-US", -2.73, id="sum of the districts"),
        pytest.param("2021-governor-VA", -1.93, id="odd year"),
        pytest.param("2022-generic_ballot-US", -2.64, id="national House vote"),
        pytest.param("2020-president-NE-2", 6.50, id="district that chooses an elector"),
    ],
)
def test_race_margin_matches_known_value(real_elections, race_id, expected_margin):
    assert real_elections.fetch_race(race_id)["margin"] == approx(expected_margin, abs=0.01)


@pytest.mark.parametrize(
    ("race_id", "matchup"),
    [
        ("2018-senate-CA", "dem_dem"),
        ("2022-senate-AK", "rep_rep"),
        ("2022-senate-UT", "ind_rep"),
        ("2018-senate-ME", "ind_rep"),
        ("2024-senate-VT", "ind_rep"),
        ("2024-senate-NE", "ind_rep"),
        ("2006-senate-CT", "dem_ind"),
        ("1976-senate-WV", "dem_only"),
    ],
)
def test_race_margin_is_null_unless_matchup_is_dem_rep(real_elections, race_id, matchup):
    race = real_elections.fetch_race(race_id)
    assert (race["is_decided"], race["matchup"], race["margin"]) == (True, matchup, None)


def test_independent_runner_up_fills_ind_columns(real_elections):
    race = real_elections.fetch_race("2024-senate-NE")
    assert (race["ind_candidate"], race["dem_candidate"]) == ("Dan Osborn", None)
    assert (race["ind_pct"], race["rep_pct"]) == approx((46.52, 53.19), abs=0.01)


def test_georgia_has_four_senate_races_in_cycle_2020(real_elections):
    election_dates = real_elections.fetch_column("""
        SELECT election_date::VARCHAR FROM core.races WHERE (cycle, office, state) = (2020, 'senate', 'GA')
    """)
    assert sorted(election_dates) == ["2020-11-03", "2020-11-03", "2021-01-05", "2021-01-05"]


def test_candidate_votes_exclude_later_ranked_rounds(real_elections):
    query = """
        SELECT votes FROM core.candidates WHERE race_id = '2022-senate-AK' AND candidate LIKE '%Murkowski'
    """
    assert real_elections.fetch_value(query) == 114_118


def test_national_vote_of_2024_sums_50_states_and_dc(real_elections):
    query = """
        SELECT votes FROM core.candidates WHERE race_id = '2024-president-US' AND place <= 2 ORDER BY place
    """
    assert real_elections.fetch_column(query) == [77_302_593, 75_017_648]
    assert real_elections.fetch_race("2024-president-US")["margin"] == approx(-1.47, abs=0.01)


def test_presidential_races_exclude_primaries_and_territories(real_elections):
    query = """
        SELECT DISTINCT count(*) FILTER (district IS NULL), count(district)
        FROM core.races WHERE office = 'president' AND cycle >= 2008 AND is_decided GROUP BY cycle
    """
    assert real_elections.fetch_rows(query) == [(52, 5)]


def test_two_digit_year_takes_century_from_cycle(real_elections):
    query = "SELECT count(*) FROM raw.race_calendar WHERE year(election_date) - cycle NOT IN (0, 1)"
    assert real_elections.fetch_value(query) == 0
    assert str(real_elections.fetch_race("1976-senate-WV")["election_date"]) == "1976-11-02"


def test_calendar_has_33_or_34_regular_senate_races_per_cycle(real_elections):
    query = """
        SELECT DISTINCT count(*) FROM raw.race_calendar
        WHERE office = 'senate' AND stage = 'general' AND NOT is_special AND cycle >= 1980
        GROUP BY source, cycle
    """
    assert sorted(real_elections.fetch_column(query)) == [33, 34]


def test_race_margins_agree_with_bon_study(real_elections):
    # The study's shares include blank ballots in some states, and only the main ballot lines in others.
    query = """
        SELECT count(DISTINCT race_id), median(abs(margin - (dem_result_pct - rep_result_pct)))
        FROM core.replication_polls JOIN core.races USING (race_id) WHERE study = 'bon'
    """
    assert real_elections.fetch_rows(query) == [(129, approx(0, abs=0.02))]


def get_parties(parse_result, correction):
    (rows,) = parse_result.tables.values()
    return set(rows.filter(race_id=correction["race_id"], candidate=correction["candidate"])["party"])


@pytest.mark.parametrize(
    "correction", load_corrections()["party"], ids=lambda correction: correction["race_id"]
)
def test_party_correction_changes_published_value(real_elections, monkeypatch, correction):
    source_name = real_elections.fetch_race(correction["race_id"])["source"]
    monkeypatch.setitem(load_corrections(), "party", [])

    uncorrected_result = parse_source(real_elections.sources[source_name])

    assert get_parties(uncorrected_result, correction) == {correction["wrong"]}
    assert get_parties(real_elections.parse_results[source_name], correction) == {correction["right"]}


def test_every_wrong_count_matches_a_published_count(real_elections):
    query = """
        SELECT race_id FROM raw.wrong_counts
        ANTI JOIN (FROM staging.validated_vote_counts WHERE is_known_wrong) USING (race_id)
    """
    assert real_elections.fetch_rows(query) == []


def test_vote_bounds_flag_only_partial_and_doubled_counts(real_elections):
    query = "SELECT DISTINCT race_id FROM staging.validated_vote_counts WHERE is_implausible ORDER BY 1"
    assert real_elections.fetch_column(query) == [
        "2000-president-AL",
        "2006-senate-NJ",
        "2006-senate-WV",
        "2010-governor-ME",
        # MIT sums the rounds of these two races.
        "2014-senate-LA",
        "2022-house-ME-2",
    ]


def test_regular_races_through_2025_are_decided_unless_annulled(real_elections):
    query = "SELECT race_id FROM core.races WHERE cycle <= 2025 AND NOT is_decided AND NOT is_special"
    assert real_elections.fetch_column(query) == ["2018-house-NC-9"]


def test_house_of_2024_has_436_decided_races(real_elections):
    query = "SELECT count(*) FROM core.races WHERE race_id LIKE '2024-house%' AND is_decided"
    assert real_elections.fetch_value(query) == 436


@pytest.mark.parametrize(
    ("party", "first_race_id", "second_race_id", "is_same_person"),
    [
        ("republican", "2026-senate-NH", "2008-senate-NH", True),
        ("republican", "2026-senate-NH", "2022-governor-NH", False),
        ("democrat", "2010-governor-NV", "2010-senate-NV", False),
        ("democrat", "2025-governor-VA", "2022-house-VA-7", True),
        ("democrat", "2024-house-NJ-8", "2018-senate-NJ", False),
    ],
)
def test_person_id_is_equal_only_for_same_person(
    real_elections, party, first_race_id, second_race_id, is_same_person
):
    query = "SELECT arg_min(person_id, place) FROM core.candidates WHERE race_id = ? AND party = ?"
    first_id = real_elections.fetch_value(query, first_race_id, party)
    second_id = real_elections.fetch_value(query, second_race_id, party)
    assert (first_id == second_id) == is_same_person


@pytest.mark.parametrize("race_id", ["2020-senate-GA", "2018-house-ME-2"])
def test_first_round_runner_up_can_have_won(real_elections, race_id):
    query = "SELECT place FROM core.candidates WHERE race_id = ? AND has_won"
    assert real_elections.fetch_value(query, race_id) == 2
