"""Sources that a user adds with `--add`, the inbox or the settings."""

import shutil

import pytest

from pollhouse.errors import InputError, PublishedWithAlertsError, UsageError
from tests.factories.project import Project, make_results_csv, make_turnout_csv

ADDED_MARGINS = (
    "SELECT race_id, margin FROM core.races WHERE is_decided AND source LIKE 'results:%' ORDER BY ALL"
)


def make_respondents_csv(row_count, intent_column, answer):
    return f"cycle,state,voted,{intent_column}\n" + f"2022,PA,yes,{answer}\n" * row_count


def test_added_file_overrides_feed_until_removed(project):
    path = project.write_file("typed.csv", make_turnout_csv(60))
    assert "replaced by turnout:typed" in project.refresh(add=[f"turnout={path}"])

    path.unlink()
    assert "Retained turnout:typed, although its file is missing" in project.refresh()
    assert project.turnout_pct == 60

    project.refresh(remove=["turnout:typed"])
    assert project.turnout_pct == 50


def test_added_files_with_one_name_are_separate_sources(project):
    paths = [
        project.write_file(f"{cycle}/turnout.csv", make_turnout_csv(60, cycle)) for cycle in (2016, 2018)
    ]
    project.refresh(add=[f"turnout={path}" for path in paths])
    assert project.fetch_column("SELECT cycle FROM core.turnout ORDER BY cycle") == [2016, 2018, 2022]


def test_refresh_reads_changed_inbox_file(project):
    project.write_file("inbox/turnout/~$added.csv", "a spreadsheet's lock file")
    for pct in (61, 62):
        project.write_file("inbox/turnout/added.csv", make_turnout_csv(pct))
        project.refresh()
        assert project.turnout_pct == pct
    with pytest.raises(UsageError, match="take it out of the inbox"):
        project.refresh(remove=["turnout:added"])


def test_refresh_prunes_downloads_except_those_for_rollback(project):
    for pct in (51, 52):
        project.serve_turnout(pct)
        project.refresh()
    cached_contents = {
        path.read_bytes() for path in project.workspace.download_directory.glob("*/turnout.csv")
    }
    assert cached_contents == {make_turnout_csv(51), make_turnout_csv(52)}


def test_summary_reports_misspelled_candidate(project):
    polls_path = project.write_file(
        "polls.csv",
        "cycle,office,state,pollster,end_date,dem_candidate,dem,rep_candidate,rep\n"
        "2022,governor,OH,Synthetic Pollster 1,2022-10-28,Democrat Alpha,48,Republican Beta,45\n",
    )
    results_path = project.write_file(
        "results.csv",
        "cycle,office,state,candidate,party,pct\n"
        "2022,governor,OH,Democrat Omicron,DEM,47\n2022,governor,OH,Republican Beta,REP,51\n",
    )
    summary = project.refresh(add=[f"polls={polls_path}", f"results={results_path}"])
    assert "none names Democrat Omicron of results:results. They name Democrat Alpha" in summary


def test_inbox_tracks_renamed_file_and_forgets_deleted_invalid_file(project):
    valid_path = project.write_file("inbox/turnout/a.csv", make_turnout_csv(60))
    invalid_path = project.write_file("inbox/turnout/invalid.csv", "not a table")
    with pytest.raises(PublishedWithAlertsError, match="FAILED: turnout:invalid"):
        project.refresh()

    valid_path.rename(valid_path.with_name("b.csv"))
    invalid_path.unlink()
    project.refresh()
    statuses = project.fetch_rows("SELECT source, status FROM meta.sources WHERE source LIKE 'turnout:%'")
    assert statuses == [("turnout:a", "unchanged")]


def test_new_file_version_retains_missing_cycles_unless_replacing(project):
    project.write_file("inbox/results/results.csv", make_results_csv(2019, "KY", 52))
    project.refresh()
    path = project.write_file("inbox/results/results.csv", make_results_csv(2022, "OH", 40))
    assert "results:results: Its earlier rows of 2019 are retained" in project.refresh()
    assert project.fetch_rows(ADDED_MARGINS) == [("2019-governor-KY", 5), ("2022-governor-OH", -19)]

    project.refresh(add=[f"results={path}"], replace=True)
    assert project.fetch_rows(ADDED_MARGINS) == [("2022-governor-OH", -19)]


def test_copied_project_reads_its_own_inbox(project, tmp_path):
    project.write_file("inbox/turnout/added.csv", make_turnout_csv(60))
    project.refresh()
    copied_project = Project(shutil.copytree(project.directory, tmp_path / "a copy [2]"), project.server)
    copied_project.write_file("inbox/turnout/added.csv", make_turnout_csv(61))
    copied_project.refresh()
    assert copied_project.turnout_pct == 61


def test_misnamed_inbox_directory_raises_alert(project):
    project.write_file("inbox/result/added.csv", make_results_csv(2022, "OH", 40))
    project.write_file("inbox/Turnout/added.csv", make_turnout_csv(61))
    with pytest.raises(PublishedWithAlertsError, match=r"NOT READ: .*inbox/result/added.csv.*inbox/results/"):
        project.refresh()
    assert project.turnout_pct == 61


def test_first_run_with_only_misplaced_file_names_it(empty_project):
    empty_project.workspace.settings_path.write_text("use_built_in_sources = false\nmodels = []")
    empty_project.write_file("inbox/county-results-2024-final.csv", make_results_csv(2022, "OH", 40))
    with pytest.raises(PublishedWithAlertsError, match=r"NOT READ: .*county-results-2024-final\.csv"):
        empty_project.refresh()


@pytest.fixture(scope="module")
def survey_without_mapping(create_project):
    """Return a project whose survey of 100 has lost its mapping file, and that refresh's summary."""
    project = create_project()
    project.write_file("survey.csv", make_respondents_csv(100, "Q1", 1))
    mapping_path = project.write_file(
        "mapping.toml", '[columns]\nintent = "Q1"\n[values.intent]\n1 = "definitely"'
    )
    project.append_settings(
        '[sources.survey]\nkind = "respondents"\nlocations = [{ path = "survey.csv" }]\n'
        'options = { mapping = "mapping.toml" }'
    )
    project.refresh()
    mapping_path.unlink()
    return project, project.refresh()


def test_survey_is_retained_without_its_mapping_file(survey_without_mapping):
    _, summary = survey_without_mapping
    assert "Retained survey, although its mapping file is missing" in summary


def test_far_smaller_survey_requires_replace(survey_without_mapping):
    project, _ = survey_without_mapping
    path = project.write_file("small.csv", make_respondents_csv(10, "intent", "no"))
    with pytest.raises(InputError, match=r"small.csv.*--replace"):
        project.refresh(add=[f"respondents={path}"])
    assert project.fetch_value("SELECT count(*) FROM core.respondents") == 100
    assert "survey: 100 rows replaced by" in project.refresh(add=[f"respondents={path}"], replace=True)
