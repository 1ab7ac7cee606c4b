import pytest

from pollhouse.sources.reading import parse_file

CHART_TEXT = (
    "Pollster,Start Date,End Date,Number of Observations,Population,Obama,Romney,Undecided,Pollster URL,"
    "Partisan,Affiliation\nFirm A (D),2012-10-01,2012-10-03,800,Likely Voters,47,46,7,a-1,Pollster,Dem\n"
)


def parse_chart(path):
    path.write_text(CHART_TEXT)
    return parse_file("polls", path)


@pytest.mark.parametrize(
    ("file_name", "state"), [("2012-general-election.csv", "US"), ("2012-west-virginia-president.csv", "WV")]
)
def test_read_huffpost_takes_state_from_file_name(tmp_path, file_name, state):
    result = parse_chart(tmp_path / file_name)
    assert set(result.tables["raw.poll_answers"]["race_id"]) == {f"2012-president-{state}"}
    assert result.notes == (f"The file has no state column, so its polls are assumed to be of {state}.",)


def test_read_huffpost_treats_unsponsored_poll_as_nonpartisan(tmp_path):
    result = parse_chart(tmp_path / "chart.csv")
    assert set(result.tables["raw.poll_answers"]["partisan"]) == {None}
