"""Builders of synthetic civicAPI responses."""

from itertools import count

_candidate_ids = count(1)


def build_candidate(name, party, votes=0, **fields):
    candidate_id = next(_candidate_ids)
    return {
        "name": name,
        "candidate_id": candidate_id,
        "party": party,
        "votes": votes,
        "winner": False,
    } | fields


def build_nominees(dem=0, rep=0, called=None):
    """Return a Democrat with `dem` votes and a Republican with `rep` votes.

    `called` is the winner: "D", "R", or "" for neither. It defaults to the leader, if there are any votes.
    """
    if called is None and (dem or rep):
        called = "D" if dem > rep else "R"
    return [
        build_candidate("Democrat Alpha", "Democratic", dem, winner=called == "D"),
        build_candidate("Republican Beta", "Republican", rep, winner=called == "R"),
    ]


def build_state_response(name, province, date, candidates, **fields):
    """Return the response for one state's race, whose only region is a county."""
    return {
        "election_name": name,
        "election_scope": "General",
        "election_date": f"{date}T05:00:00.000Z",
        "country": "US",
        "province": province,
        "test_data": False,
        "round": 1,
        "candidates": candidates,
        "region_results": {"county": {"name": "A County", "candidates": build_nominees(1, 2)}},
    } | fields


def build_national_response(election_type, date="2026-11-03", **candidates_by_region):
    """Return a response with a race per region. In a keyword, `_` represents the `-` of a region's key."""
    region_results = {
        key.replace("_", "-"): {"name": key, "candidates": candidates}
        for key, candidates in candidates_by_region.items()
    }
    parties = [build_candidate("Democrats", "Democratic", seats=34)]
    return build_state_response(
        "United States", "US", date, parties, election_type=election_type, region_results=region_results
    )


def wrap_response(fetch_date, response):
    """Wrap `response` in the envelope that records when it was fetched."""
    return {
        "source": "https://example.org/race/1",
        "fetchedAt": f"{fetch_date}T17:00:00.000Z",
        "data": response,
    }
