import pytest

from pollhouse.sources.elections.pollsters import parse_mode, parse_pollster_label, parse_sponsor_party


@pytest.mark.parametrize(
    ("label", "expected_parts"),
    [
        ("Firm A[41]", ("Firm A", None, None)),
        ("Firm A (R)[42][A]", ("Firm A", "republican", None)),
        ("Firm A†*", ("Firm A", None, None)),
        ("Firm A (D-Club B)", ("Firm A", "democrat", "Club B")),
        ("FirmA(DClubB)", ("FirmA", "democrat", "ClubB")),
        ("Firm A (D)/Firm B (R)", ("Firm A/Firm B", None, None)),
        ("Firm A (Research)", ("Firm A (Research)", None, None)),
        ("Firm A (DC)", ("Firm A (DC)", None, None)),
    ],
)
def test_parse_pollster_label_splits_pollster_party_and_sponsor(label, expected_parts):
    assert parse_pollster_label(label) == expected_parts


@pytest.mark.parametrize(
    ("party_list", "expected_party"),
    [("REP,REF", "republican"), ("DEM,REP", None), ("IND", None), ("NPA", None)],
)
def test_parse_sponsor_party_returns_the_only_major_party(party_list, expected_party):
    assert parse_sponsor_party(party_list) == expected_party


@pytest.mark.parametrize(
    ("methodology", "expected_mode"),
    [
        ("Live Phone", "live_phone"),
        ("Automated Phone", "automated_phone"),
        ("Nonprobability Panel/Email", "online"),
        ("Probability Panel", "probability_panel"),
        ("Probability Panel/Online Opt-In Panel", "online"),
        ("Text-to-Web", "text"),
        ("Mail-to-Web", "other"),
        ("IVR/Live Phone", "mixed"),
        ("Pigeon", None),
    ],
)
def test_parse_mode_classifies_methodology(methodology, expected_mode):
    assert parse_mode(methodology) == expected_mode
