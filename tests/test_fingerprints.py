import subprocess
import sys

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pollhouse.fingerprints import (
    compute_code_fingerprint,
    compute_fingerprint,
    find_dependencies,
    parse_imports,
)
from pollhouse.models.fits import FitSettings
from pollhouse.models.registry import load_models
from pollhouse.sources.catalog import load_built_in_sources
from pollhouse.sources.registry import get_reader_modules

columns = st.lists(st.none() | st.integers(-3, 3), min_size=1, max_size=6)


@given(columns, columns)
def test_frame_fingerprints_are_equal_only_for_equal_frames(first, second):
    frames = [pl.DataFrame({"x": values}, schema={"x": pl.Int64}) for values in (first, second)]
    assert (compute_fingerprint(frames[0]) == compute_fingerprint(frames[1])) == (first == second)


@given(columns, st.integers(0, 6))
def test_frame_fingerprint_ignores_chunking(values, split_index):
    frame = pl.DataFrame({"x": values}, schema={"x": pl.Int64})
    chunked_frame = pl.concat([frame[:split_index], frame[split_index:]], rechunk=False)
    assert compute_fingerprint(chunked_frame) == compute_fingerprint(frame)


def test_fingerprint_distinguishes_names_settings_nesting_and_types():
    frame = pl.DataFrame({"x": [1]})
    values = [
        frame,
        frame.rename({"x": "y"}),
        FitSettings(),
        FitSettings(seed=1),
        (["a", "b"], []),
        (["a"], ["b"]),
        "1",
        1,
    ]
    assert len(set(map(compute_fingerprint, values))) == len(values)


@pytest.mark.parametrize(
    ("source_code", "expected_names"),
    [
        ("import numpy, scipy.linalg as linalg", {"numpy", "scipy"}),
        ("import scipy  # noqa", {"scipy"}),
        ("import os; import numba", {"numba"}),
        ("def fit():\n    if True: from sklearn.tree import _tree", {"sklearn"}),
        ("try:\n    pass\nexcept OSError:\n    import yaml", {"yaml"}),
        ('"""\nimport pandas\n"""', set()),
        (
            "from pollhouse.domain import (\n    states,  # (and)\n    seats,\n)",
            {"pollhouse.domain.states", "pollhouse.domain.seats"},
        ),
        ("from pollhouse.domain.states import CODES", {"pollhouse.domain.states"}),
        ("from .states import CODES\nfrom .. import clock", {"pollhouse.domain.states", "pollhouse.clock"}),
    ],
)
def test_parse_imports_finds_every_form(source_code, expected_names):
    assert parse_imports(source_code, "pollhouse.domain") == expected_names


def test_reader_depends_only_on_what_it_imports():
    dependencies = find_dependencies("pollhouse.sources.readers.turnout")
    assert {"pollhouse.files.tabular", "pollhouse.domain.states", "polars"} <= dependencies
    assert not [
        name for name in dependencies if "surveys" in name or "expectations" in name or "models" in name
    ]


@pytest.mark.slow
@pytest.mark.parametrize("name", load_models())
def test_model_dependencies_cover_imported_modules(name):
    program = f"""
import sys, pollhouse.models.{name}.plan
for name, module in sys.modules.items():
    if name.startswith("pollhouse") and not hasattr(module, "__path__"):
        print(name)
"""
    imported_modules = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert imported_modules <= find_dependencies(load_models()[name].plan_fits.__module__)


def test_reader_kinds_have_distinct_fingerprints():
    kinds = {source.kind for source in load_built_in_sources()}
    assert len({compute_code_fingerprint(*get_reader_modules(kind)) for kind in kinds}) == len(kinds)
