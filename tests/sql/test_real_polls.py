"""Known edge cases in the published polls, each with its correct value."""

from datetime import date

import polars as pl
import pytest
from pytest import approx

BANNED_POLLSTERS = "('Research 2000', 'TCJ Research', 'Strategic Vision LLC', 'Pharos Research Group')"
POLLED_RACES_OF_2026 = "FROM core.races SEMI JOIN core.polls USING (race_id) WHERE cycle = 2026"
BON_POLLS = "FROM core.replication_polls WHERE study = 'bon'"


def fetch_poll_of_question(elections, question_id):
    query = "SELECT DISTINCT race_id, poll_id FROM staging.answers WHERE question_id = ?"
    race_id, poll_id = elections.fetch_rows(query, question_id)[0]
    (poll,) = elections.fetch_polls(race_id, poll_id)
    return poll


@pytest.fixture(scope="module")
def four_question_poll(real_elections):
    (poll,) = real_elections.fetch_polls("2024-president-PA", "538-89275")
    return poll


def test_poll_uses_likely_voters_with_full_ballot(four_question_poll):
    # FiveThirtyEight's own model selected the same question.
    expected_values = {"population": "lv", "sample_size": 1527, "dem_pct": 47, "rep_pct": 47}
    assert {name: four_question_poll[name] for name in expected_values} == expected_values


def test_poll_has_mode_and_url(four_question_poll):
    assert (four_question_poll["mode"], four_question_poll["is_internal"]) == ("live_phone", False)
    assert four_question_poll["url"].startswith("https://www.nytimes.com")


def test_poll_line_locates_selected_question(real_elections, four_question_poll):
    source_rows = pl.read_parquet(real_elections.get_path(four_question_poll["source"]))
    assert source_rows["question_id"][four_question_poll["line"] - 1] == 215893


def test_four_way_question_is_not_averaged_with_head_to_head(real_elections):
    (poll,) = real_elections.fetch_polls("2026-senate-MT")
    assert (poll["dem_pct"], poll["ind_pct"], poll["rep_pct"]) == (24, 26, 46)


def test_poll_shares_sum_to_at_most_102(real_elections):
    query = "SELECT max(dem_pct + rep_pct + coalesce(ind_pct, 0)) FROM core.polls"
    assert real_elections.fetch_value(query) <= 102


def test_hypothetical_question_is_used_if_matchup_occurred(real_elections):
    poll = fetch_poll_of_question(real_elections, "215898")
    assert (poll["end_date"], poll["population"]) == (date(2024, 11, 2), "rv")


def test_matchups_that_did_not_occur_are_rejected(real_elections):
    query = """
        SELECT count(*) FROM raw.poll_answers ANTI JOIN meta.rejected_rows USING (source, line)
        WHERE race_id LIKE ? AND regexp_matches(candidate, ?)
    """
    assert real_elections.fetch_value(query, "2020-president-%", "Sanders") == 0
    assert real_elections.fetch_value(query, "2022-senate-PA", "Bartos|Parnell") == 0
    assert real_elections.fetch_value(query, "2022-senate-PA", "Oz$") > 50


def test_source_without_third_candidates_has_no_undecided_share(real_elections):
    query = "SELECT DISTINCT source, undecided_basis FROM core.polls WHERE source LIKE ?"
    assert dict(real_elections.fetch_rows(query, "%president_polls_2024%")) == {
        "fte_president_polls_2024": None,
        "fte_president_polls_2024_all_candidates": "remainder",
    }


def test_maine_poll_numbered_only_as_later_round_is_used(real_elections):
    polls = real_elections.fetch_polls("2018-house-ME-2")
    assert [poll["dem_pct"] for poll in polls if poll["is_late"]] == [41.17, 46.7]


def test_ranked_choice_poll_uses_first_round(real_elections):
    (poll,) = real_elections.fetch_polls("2022-senate-AK", "538-81215")
    assert (poll["rep_pct"], poll["margin"]) == (40.8, None)


def test_poll_of_independent_has_no_margin(real_elections):
    poll = fetch_poll_of_question(real_elections, "91111")
    assert (poll["ind_pct"], poll["rep_pct"], poll["margin"]) == (50.4, 37.2, None)


@pytest.mark.parametrize("race_id", ["2024-senate-NE", "2022-senate-OK", "2024-senate-CA"])
def test_concurrent_special_election_is_separate_race(real_elections, race_id):
    special_race_id = f"{race_id}-special"
    query = """
        SELECT race_id FROM staging.answers
        WHERE race_id LIKE ?
        GROUP BY ALL HAVING count(DISTINCT publisher_race_id) = 1
    """
    assert sorted(real_elections.fetch_column(query, f"{race_id}%")) == [race_id, special_race_id]
    assert real_elections.fetch_polls(race_id)
    assert real_elections.fetch_polls(special_race_id)


def test_louisiana_all_party_round_is_general_election(real_elections):
    race = real_elections.fetch_race("2022-senate-LA")
    assert (race["stage"], race["is_all_party"], race["is_decided"]) == ("general", True, True)


def test_unheld_runoff_is_not_a_race(real_elections):
    assert real_elections.fetch_rows("FROM core.races WHERE race_id = '2020-senate-LA-runoff'") == []


def test_both_spellings_of_state_resolve_to_one_race(real_elections):
    end_dates = [poll["end_date"] for poll in real_elections.fetch_polls("2024-senate-AZ")]
    assert min(end_dates) < date(2024, 9, 1)
    assert max(end_dates) == date(2024, 11, 4)


def test_named_district_resolves_to_one_race(real_elections):
    sources = {poll["source"] for poll in real_elections.fetch_polls("2020-president-ME-2")}
    assert sources == {"fte_raw_polls", "fte_president_polls_2020"}


def test_poll_in_two_fivethirtyeight_files_is_merged(real_elections):
    query = """
        SELECT count(*), count(end_date), count(undecided_pct) FROM core.polls JOIN core.races USING (race_id)
        SEMI JOIN (FROM core.archive_polls WHERE source = 'fte_raw_polls') USING (race_id, poll_id)
        WHERE office = 'senate' AND cycle >= 2018
    """
    # Of 692 rows, four are later ranked rounds.
    assert real_elections.fetch_rows(query) == [(688, 688, 688)]


@pytest.mark.parametrize(
    ("race_id", "pollster_prefix", "expected_end_dates"),
    [
        # Of nine releases, FiveThirtyEight selected the same three for its ratings.
        ("2018-senate-FL", "Harris", ["10-30", "11-02", "11-05"]),
        # Of thirteen releases. The source does not mark that of September 25 as a tracking poll.
        ("2020-president-OH", "SurveyMonkey", ["06-30", "07-31", "08-31", "10-19"]),
    ],
)
def test_tracking_poll_retains_non_overlapping_releases(
    real_elections, race_id, pollster_prefix, expected_end_dates
):
    end_dates = [
        f"{poll['end_date']:%m-%d}"
        for poll in real_elections.fetch_polls(race_id)
        if poll["pollster"].startswith(pollster_prefix) and poll["end_date"] and not poll["is_overlapped"]
    ]
    assert end_dates == expected_end_dates


def test_huffpost_covers_2016_only_before_last_21_days(real_elections):
    query = """
        SELECT polls.source, min(election_date - mid_date) > 21, max(election_date - mid_date) > 21
        FROM core.polls AS polls JOIN core.races USING (race_id)
        WHERE cycle = 2016 AND office = 'president' GROUP BY ALL ORDER BY ALL
    """
    assert real_elections.fetch_rows(query) == [
        ("fte_raw_polls", False, False),
        ("huffpost_2016", True, True),
    ]


def test_archive_polls_retain_whole_huffpost_archive(real_elections):
    query = "SELECT count(*) FROM core.archive_polls WHERE source = 'huffpost_2016'"
    assert real_elections.fetch_value(query) == 1803


def test_subgroups_are_rejected(real_elections):
    reason = "subgroup of the sample"
    parse_results = real_elections.parse_results
    assert parse_results["huffpost_2016"].rejected_rows.filter(reason=reason).height == 957
    assert parse_results["fte_generic_ballot_polls"].rejected_rows["reason"].to_list() == [reason]
    assert real_elections.fetch_rows("FROM raw.poll_answers WHERE question_id = '196028'") == []


def test_missing_sample_size_is_null(real_elections):
    assert fetch_poll_of_question(real_elections, "215690")["sample_size"] is None


def test_imputed_sample_size_is_null(real_elections):
    query = """
        SELECT count(DISTINCT line) FROM raw.poll_answers
        WHERE source = 'fte_raw_polls' AND sample_size IS NULL
    """
    assert real_elections.fetch_value(query) == 180


@pytest.mark.parametrize("pollster", ["Public Policy Polling", "CNN", "Fox News", "Gravis Marketing"])
def test_pollster_has_same_name_in_every_archive(real_elections, pollster):
    sources = real_elections.fetch_column(
        "SELECT source FROM core.archive_polls WHERE pollster = ?", pollster
    )
    assert set(sources) >= {"fte_raw_polls", "huffpost_2016", "bon_polls", "fte_senate_polls"}


def test_polls_of_2016_do_not_take_later_pollster_names(real_elections):
    query = "SELECT DISTINCT pollster FROM marts.poll_errors WHERE cycle = 2016 AND pollster ~ ?"
    assert real_elections.fetch_column(query, ".*(Gravis|Kaplan|Big Village).*") == ["Gravis Marketing"]


def test_cnn_polls_are_not_attributed_to_ssrs(real_elections):
    assert (
        real_elections.fetch_rows("FROM core.polls WHERE pollster = 'SSRS' AND sponsors LIKE '%CNN%'") == []
    )


def test_every_alias_resolves_to_rated_pollster(real_elections):
    query = "FROM staging.pollster_aliases ANTI JOIN core.published_ratings USING (pollster)"
    assert real_elections.fetch_rows(query) == []


def test_published_ratings_are_negative_for_republican_lean(real_elections):
    query = """
        SELECT release_year, rated_name, round(mean_reverted_bias, 1), round(house_effect, 1)
        FROM core.published_ratings WHERE pollster = ? AND release_year IN (2016, 2020) ORDER BY ALL
    """
    assert real_elections.fetch_rows(query, "TCJ Research") == [
        (2016, "TCJ Research", -4.5, None),
        (2020, "TCJ Research", -4.4, -3.5),
    ]


def test_published_ratings_use_canonical_names(real_elections):
    query = """
        SELECT rated_name FROM core.published_ratings
        WHERE pollster = 'CNN' AND release_year IN (2016, 2020) ORDER BY release_year
    """
    assert real_elections.fetch_column(query) == ["CNN/Opinion Research Corp.", "SSRS"]


def test_banned_pollsters_are_flagged_in_core_polls(real_elections):
    query = f"""
        SELECT count(*), bool_and(is_banned), bool_or(is_in_averages) FROM core.polls
        WHERE pollster IN {BANNED_POLLSTERS}
    """
    assert real_elections.fetch_rows(query) == [(526, True, False)]


@pytest.mark.parametrize("table_name", ["marts.poll_errors", "core.undecided_polls"])
def test_banned_pollsters_are_excluded_from_analyses(real_elections, table_name):
    assert real_elections.fetch_rows(f"FROM {table_name} WHERE pollster IN {BANNED_POLLSTERS}") == []


def test_banned_pollsters_remain_in_replication_polls(real_elections):
    assert real_elections.fetch_rows("FROM core.replication_polls WHERE pollster = 'Research2000'")


@pytest.mark.parametrize(
    ("race_id", "publisher_ids"),
    [
        ("1998-senate-FL", (26082, 54249)),
        ("2000-senate-WI", (25903, 6447)),
        ("2004-president-TN", (4756, 63809)),
        ("2004-senate-KS", (4519, 63795)),
        ("2008-senate-VA", (16672, 63616)),
        ("2012-president-HI", (30541, 51312)),
        ("2018-house-PA-18-special", (57487, 58870)),
    ],
)
def test_poll_with_two_ids_appears_once(real_elections, race_id, publisher_ids):
    poll_counts = [
        len(real_elections.fetch_polls(race_id, f"538-{publisher_id}")) for publisher_id in publisher_ids
    ]
    assert sorted(poll_counts) == [0, 1]


def test_polls_of_2026_cover_expected_races(real_elections):
    race_counts = real_elections.fetch_rows(f"SELECT office, count(*) {POLLED_RACES_OF_2026} GROUP BY ALL")
    assert dict(race_counts) == {"senate": 22, "governor": 14, "house": 46, "generic_ballot": 1}


def test_polls_of_2026_identify_special_elections(real_elections):
    query = f"SELECT state {POLLED_RACES_OF_2026} AND is_special ORDER BY state"
    assert real_elections.fetch_column(query) == ["FL", "OH"]


def test_undecided_race_uses_latest_matchup(real_elections):
    assert real_elections.fetch_race("2026-senate-TX")["dem_candidate"] == "James Talarico"


def test_poll_versions_retain_every_matchup(real_elections):
    query = "SELECT count(DISTINCT candidates) FROM core.poll_versions WHERE race_id = '2026-senate-TX'"
    assert real_elections.fetch_value(query) == 17


def test_nyt_undecided_share_excludes_someone_else(real_elections):
    (poll,) = real_elections.fetch_polls("2026-senate-TX", "nyt-8a818f07%")
    assert (poll["undecided_pct"], poll["undecided_basis"]) == (19, "reported")


def test_bon_polls_match_published_counts(real_elections):
    query = f"""
        SELECT count(*), count(DISTINCT race_id), count(DISTINCT pollster_group), count(undecided_pct)
        {BON_POLLS}
    """
    assert real_elections.fetch_rows(query) == [(1905, 129, 39, 1725)]


def test_bon_result_groups_come_from_results_file(real_elections):
    query = f"SELECT DISTINCT result_group {BON_POLLS} AND state = 'DC'"
    assert real_elections.fetch_column(query) == ["strong_dem"]


def test_bon_polls_match_published_undecided_means(real_elections):
    means = real_elections.fetch_column(
        f"SELECT avg(undecided_pct) {BON_POLLS} GROUP BY cycle ORDER BY cycle"
    )
    assert means == approx([4.32, 4.66, 3.80, 6.59], abs=0.005)


def test_shirani_mehr_polls_match_published_counts(real_elections):
    query = """
        SELECT office, count(*), count(DISTINCT race_id) FROM core.replication_polls
        WHERE study = 'shirani_mehr' GROUP BY ALL ORDER BY ALL
    """
    assert real_elections.fetch_rows(query) == [
        ("governor", 1079, 188),
        ("president", 1496, 179),
        ("senate", 1646, 241),
    ]


def test_study_polls_are_excluded_from_core_polls(real_elections):
    query = "FROM core.polls WHERE source IN ('shirani_mehr_polls', 'bon_polls')"
    assert real_elections.fetch_rows(query) == []


@pytest.mark.parametrize(
    ("cycle", "mean_gap", "sd_gap", "pair_count"), [(2020, -0.88, 2.56, 641), (2024, -0.37, 1.65, 178)]
)
def test_poll_versions_give_known_likely_voter_gap(real_elections, cycle, mean_gap, sd_gap, pair_count):
    query = f"""
        SELECT avg(gap), stddev(gap), count(gap) FROM (
            SELECT max(margin) FILTER (population = 'lv') - max(margin) FILTER (population = 'rv') AS gap
            FROM core.poll_versions
            WHERE is_race_matchup AND race_id LIKE '{cycle}-president-%' AND end_date >= '{cycle}-09-01'
            GROUP BY race_id, poll_id
        )
    """
    assert real_elections.fetch_rows(query) == [approx((mean_gap, sd_gap, pair_count), abs=0.01)]
