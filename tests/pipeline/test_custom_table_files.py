"""Loading the files of a user's own tables."""

import pytest

from pollhouse.pipeline.custom_tables import load_custom_tables


@pytest.mark.parametrize(
    "description",
    [
        'description: "a\\0b"',
        'description: "\\ud800"',
        "notes: 2026-13-45",
        "expectations: [{kwargs: {2026-01-01: 1}}]",
    ],
)
def test_invalid_description_becomes_error_of_its_table(tmp_path, description):
    (tmp_path / "a.sql").write_text("SELECT 1")
    (tmp_path / "a.yml").write_text(description)
    assert "a.yml" in load_custom_tables(tmp_path)["custom.a"].error_message


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        ("notes: " + "a" * 100_000, "100,007 bytes, over the limit of 100,000"),
        ("meta: {a: &a [1], b: [" + "*a, " * 21 + "]}", "21 YAML aliases, over the limit of 20"),
    ],
    ids=["size", "aliases"],
)
def test_description_over_limit_fails_its_table(tmp_path, description, cause):
    (tmp_path / "counts.sql").write_text("SELECT 1")
    (tmp_path / "counts.yml").write_text(description)
    assert cause in load_custom_tables(tmp_path)["custom.counts"].error_message
