import pytest

from pollhouse.errors import InputError
from pollhouse.sources.reading import parse_file
from tests.factories.election_tables import CsvWriter

MIT_HEADER = (
    "year,state_po,office,district,stage,runoff,special,candidate,party,writein,candidatevotes,totalvotes"
)
# One or two rows for each irregularity of the published files.
IRREGULAR_ROWS = """\
2024,AK,US HOUSE,0,GEN,FALSE,FALSE,"MCALPHA, ANN B. JR",DEMOCRAT,FALSE,48,100
2024,AK,US HOUSE,0,GEN,FALSE,FALSE,WRITEIN,,TRUE,2,100
2024,AK,US HOUSE,0,GEN,FALSE,FALSE,TOTAL,,FALSE,50,100
2024,AK,US HOUSE,0,GEN,FALSE,FALSE,UNDER VOTES,,FALSE,5,100
2024,FL,US HOUSE,20,GEN,FALSE,FALSE,ALPHA,DEMOCRAT,FALSE,1,-1
2024,CT,US HOUSE,1,GEN,FALSE,FALSE,ALPHA,DEMOCRAT,FALSE,60,100
2024,CT,US HOUSE,1,GEN,FALSE,FALSE,WORKING FAMILIES,,FALSE,3,100
2024,ME,US HOUSE,2,GEN,FALSE,FALSE,ALPHA,DEMOCRAT,FALSE,51,200
2024,ME,US HOUSE,2,GEN,FALSE,FALSE,CONTINUING BALLOTS,,FALSE,100,200
2008,GA,US SENATE,statewide,pre,,FALSE,BETA,REPUBLICAN,FALSE,49,100
2008,GA,US SENATE,statewide,gen,,FALSE,BETA,REPUBLICAN,FALSE,57,100
2021,GA,US SENATE,statewide,runoff,,TRUE,ALPHA,DEMOCRAT,FALSE,51,100
2002,LA,US SENATE,statewide,gen,,FALSE,ALPHA,DEMOCRAT,FALSE,46,200
2002,LA,US SENATE,statewide,gen,,FALSE,ALPHA,DEMOCRAT,FALSE,52,200
2020,WY,US SENATE,statewide,gen,,FALSE,BETA,,FALSE,73,100"""


@pytest.fixture(scope="module")
def irregular_result(tmp_path_factory):
    write_csv = CsvWriter(tmp_path_factory.mktemp("mit"))
    return parse_file("results", write_csv(f"{MIT_HEADER}\n{IRREGULAR_ROWS}"))


def test_read_mit_results_decodes_races_names_and_votes(irregular_result):
    rows = irregular_result.tables["raw.results"].filter("is_candidate")
    assert rows.select("race_id", "candidate", "votes").rows() == [
        ("2024-house-AK-1", "Ann B. McAlpha Jr", 48),
        ("2024-house-FL-20", "Alpha", None),
        ("2024-house-CT-1", "Alpha", 60),
        ("2024-house-CT-1", "Alpha", 3),
        ("2024-house-ME-2", "Alpha", 51),
        ("2008-senate-GA", "Beta", 49),
        ("2008-senate-GA-runoff", "Beta", 57),
        ("2020-senate-GA-special-runoff", "Alpha", 51),
    ]


def test_read_mit_results_marks_later_ranked_round(irregular_result):
    rows = irregular_result.tables["raw.results"].filter("is_later_round")
    assert rows["race_id"].to_list() == ["2024-house-ME-2"]


def test_read_mit_results_rejects_tallies_and_ambiguous_races(irregular_result):
    assert irregular_result.rejected_rows["line"].to_list() == [4, 5, 10, 14, 15, 16]


def test_read_mit_results_raises_for_county_returns(parse_lines):
    line = "2024,OH,US HOUSE,1,GEN,,,ALPHA,DEMOCRAT,,6,10,ADAMS"
    with pytest.raises(InputError, match=r"file_1.csv.*column county_name.*by state or district"):
        parse_lines("results", f"{MIT_HEADER},county_name", line)


def test_read_mit_results_raises_for_misspelled_major_party(parse_lines):
    with pytest.raises(InputError, match="Democrat, if that is meant"):
        parse_lines("results", MIT_HEADER, "2024,OH,US HOUSE,1,GEN,,,ALPHA,DEMOCART,,6,10")
