from datetime import date

import pytest

from pollhouse.expectations.checkpoint import validate_relation
from pollhouse.expectations.suites import load_table_suite
from pollhouse.warehouse.builder import TableBuilder

TABLE = "core.senators"
SENATOR = {
    "source": "senators",
    "cycle": 2012,
    "state": "VT",
    "senate_class": "I",
    "name_key": "democrat a",
    "party": "democrat",
    "term_start": date(2007, 1, 4),
    "is_appointed": False,
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("decided_cycles", "expected_failure_count"),
    [([2006, 2008, 2010], 1), ([2008, 2010, 2012], 0), ([2006, 2009, 2010], 0), ([2012], 0)],
)
def test_unmatched_senator_fails_only_with_three_previous_elections(decided_cycles, expected_failure_count):
    races = [{"race_id": str(cycle), "cycle": cycle, "is_decided": True} for cycle in decided_cycles]
    with TableBuilder() as builder:
        builder.append_records("meta.sources", [{"source": "senators", "is_added": False}])
        builder.append_records("raw.senators", [SENATOR])
        builder.append_records("core.races", races)
        builder.append_records("core.candidates", [{"race_id": "2012", "name_key": "republican b"}])
        with builder.connect(TABLE) as connection:
            checks = validate_relation(connection, TABLE, load_table_suite(TABLE, is_real=True))
    assert sum(not check.is_passed for check in checks) == expected_failure_count
