import pytest

from pollhouse.errors import UsageError
from pollhouse.pipeline.request import Request
from pollhouse.pipeline.selection import select_sources
from pollhouse.settings import load_settings
from pollhouse.warehouse.snapshot import Snapshot
from pollhouse.warehouse.workspace import Workspace


def select_configured_sources(directory, toml):
    workspace = Workspace(directory / "pollhouse.duckdb")
    workspace.settings_path.write_text(toml)
    request = Request(warehouse=workspace.warehouse_path)
    selection = select_sources(request, load_settings(workspace.settings_path), workspace, Snapshot())
    return {source.name: source for source in selection.sources}


def test_entry_overrides_only_given_fields(tmp_path):
    source = select_configured_sources(
        tmp_path, '[sources.fte_raw_polls]\nlocations = [{ path = "added.csv" }]'
    )["fte_raw_polls"]
    assert (source.kind, source.is_added) == ("raw_polls", False)
    assert [location.path for location in source.locations] == [str(tmp_path / "added.csv")]


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ("tres = 5", "tres: Extra inputs"),
        ("trees = ", "Invalid value"),
        ('[sources.added]\nkind = "polls"', "locations is required"),
        ('[sources.added]\nkind = "pols"\nlocations = [{ path = "a" }]', "kind='pols'"),
        ('[sources.added]\nkind = "polls"\nlocations = [{ path = "a", url = "b" }]', "exactly one"),
        ('[sources.added]\nkind = "polls"\nlocations = [{ path = "a" }]\noptions = { sheet = 1 }', "sheet"),
    ],
)
def test_invalid_settings_are_reported(tmp_path, toml, cause):
    with pytest.raises(UsageError, match=cause):
        select_configured_sources(tmp_path, toml)


def test_environment_overrides_settings_file(tmp_path, monkeypatch):
    path = tmp_path / "pollhouse.toml"
    path.write_text("trees = 5\nseed = 1")
    monkeypatch.setenv("POLLHOUSE_TREES", "7")
    settings = load_settings(path)
    assert (settings.trees, settings.seed) == (7, 1)
