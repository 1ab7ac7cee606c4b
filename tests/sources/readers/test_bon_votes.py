def test_read_party_results_returns_a_row_per_major_party(parse_lines):
    result = parse_lines("results", "state,year,Dem_vote,Rep_vote", "ohio,2004,48.7,50.8")
    assert result.tables["raw.results"].select("race_id", "party", "pct").rows() == [
        ("2004-president-OH", "democrat", 48.7),
        ("2004-president-OH", "republican", 50.8),
    ]
