import json

import pytest

from pollhouse.errors import PollhouseError
from pollhouse.settings import load_settings, parse_toml
from pollhouse.sources.elections.civicapi_json import read_candidate_rows
from pollhouse.sources.surveys.mapping import read_mapping
from tests.files.samples import write_file

TOML_CASES = {
    "arrays": ("a = " + "[" * 5000 + "]" * 5000, "depth reaches 5,000, over the limit of 32"),
    "inline tables": ("a = " + "{a = " * 40 + "1" + "}" * 40, "depth reaches 40,"),
    "dotted key": ("a." * 5000 + "a = 1", "depth reaches 5,001,"),
    "size": ("#" * 1_000_001, "reaches 1,000,001, over the limit of 1,000,000"),
}
JSON_CASES = {
    "depth": ("[" * 5000, "depth reaches 5,000"),
    "values": ("[" + "0," * 500_000 + "0]", "value count reaches 500,001"),
    "field": (json.dumps({"election_name": "x" * 1000}), "at most 300 characters, not 1,000"),
}


@pytest.mark.parametrize("read_file", [load_settings, read_mapping])
@pytest.mark.parametrize("case", TOML_CASES)
def test_toml_over_limit_is_rejected(tmp_path, read_file, case):
    content, cause = TOML_CASES[case]
    with pytest.raises(PollhouseError, match=f"a.toml.*{cause}"):
        read_file(write_file(tmp_path, content, "a.toml"))


@pytest.mark.parametrize(
    "template", ['"{}"', "'{}'", '"""a"\n{}"""', "'''a'\n{}'''", r'"\"{}"', "1 # it's {}"]
)
def test_strings_and_comments_add_no_nesting_depth(template):
    assert "a" in parse_toml("a = " + template.format("[." * 50))


@pytest.mark.parametrize("case", JSON_CASES)
def test_civicapi_json_over_limit_is_rejected(tmp_path, case):
    content, cause = JSON_CASES[case]
    with pytest.raises(PollhouseError, match=f"a.json.*{cause}"):
        read_candidate_rows(write_file(tmp_path, content, "a.json"))
