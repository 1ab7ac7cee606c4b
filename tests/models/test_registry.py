import subprocess
import sys

import pytest

from pollhouse import sql
from pollhouse.errors import UsageError
from pollhouse.models.registry import load_models, select_models


def test_each_mart_without_query_is_filled_by_one_model():
    output_tables = [table for model in load_models().values() for table in model.output_tables]
    assert sorted(output_tables) == [
        name for name in sql.list_stored_tables("marts") if name not in sql.load_queries()
    ]


@pytest.mark.parametrize(
    ("names", "expected_names"),
    [
        ([], []),
        (["poll_bias"], ["poll_bias"]),
        (["margin"], ["margin", "pollsters"]),
        (["forecast"], ["forecast", "margin", "pollsters"]),
        (None, ["forecast", "likely_voters", "margin", "poll_bias", "pollsters"]),
    ],
)
def test_select_models_adds_dependencies_and_companions(names, expected_names):
    assert [model.name for model in select_models(names)] == expected_names


def test_select_models_rejects_unknown_name():
    with pytest.raises(UsageError, match=r"'forcast'.*forecast"):
        select_models(["forcast"])


def test_load_models_imports_no_numerical_library():
    program = """
import sys
from pollhouse.models.registry import load_models
load_models()
print(sorted({"numba", "numpy", "scipy", "sklearn"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
