from pollhouse.report import formatting as fmt


def test_value_that_rounds_to_zero_has_no_direction():
    assert fmt.format_poll_error(-0.04) == "tilted to neither party"
    assert fmt.format_lean(-0.04) == "0.0 points"
    assert fmt.format_signed(-0.04) == "0.0"


def test_format_probability_never_rounds_to_certainty():
    assert fmt.format_probability(0.996) == "over 99%"
    assert fmt.format_probability(0.004) == "under 1%"
    assert fmt.format_probability(0.996, is_abbreviated=True) == ">99%"


def test_format_number_rounds_ties_away_from_zero():
    assert fmt.format_number(2.25) == "2.3"
    assert fmt.format_number(-0.15) == "\N{MINUS SIGN}0.2"
    assert fmt.format_number(1.005, 2) == "1.01"


def test_apply_labels_replaces_only_known_codes():
    row = {"office": "senate", "method": "custom", "cycle": 2016, "pollster": "senate"}
    assert fmt.apply_labels(row) == row | {"office": "Senate"}
