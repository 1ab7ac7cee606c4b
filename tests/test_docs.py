"""The manual's queries, programs and commands run as written."""

import re
import shlex
from pathlib import Path

import pytest
import typer

from docs import data_dictionary, figures
from pollhouse import Warehouse
from pollhouse.cli import app
from tests.processes import run_cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]


def list_code_blocks(language, pages=PAGES):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [
        pytest.param(code, id=f"{page.stem}-{number}")
        for page in pages
        for number, code in enumerate(pattern.findall(page.read_text()), 1)
    ]


def test_data_dictionary_matches_descriptions():
    assert data_dictionary.PAGE_PATH.read_text("utf-8") == data_dictionary.render_dictionary(), (
        "run `make docs`"
    )


def test_figure_passages_match_their_pages_and_queries(sample_warehouse):
    with Warehouse(sample_warehouse) as warehouse:
        for page, passage, query in figures.iterate_figures():
            assert warehouse.query(query).width == passage.count("{"), passage
            words = [r"\s+".join(map(re.escape, part.split())) for part in re.split(r"{.*?}", passage)]
            # A value has one way to match, or a row of many would take minutes to rule out.
            assert re.search(r"\s*+[^|\n]{1,60}?(?<!\s)\s*+".join(words), page.read_text()), passage


def test_fill_passage_rewrites_only_matching_row():
    table = "| `a` | 1.0 |\n| `b` |\n-2.5 |"
    assert figures.fill_passage(table, "| `{}` | {:+.2f} |", ("b", 3)) == "| `a` | 1.0 |\n| `b` |\n+3.00 |"


def test_fill_passage_rejects_missing_row():
    with pytest.raises(ValueError, match="0 times"):
        figures.fill_passage("| `a` | 1.0 |", "| `{}` | {:+.2f} |", ("c", 3))


@pytest.mark.parametrize("query", list_code_blocks("sql"))
def test_documented_query_returns_rows(sample_warehouse, query):
    with Warehouse(sample_warehouse) as warehouse:
        assert warehouse.query(query).height


@pytest.mark.parametrize("program", list_code_blocks("python", [ROOT / "docs/clients.md"]))
def test_documented_python_program_runs(sample_warehouse, tmp_path, monkeypatch, program):
    (tmp_path / "pollhouse.duckdb").symlink_to(sample_warehouse)
    monkeypatch.chdir(tmp_path)
    variables = {}
    exec(program, variables)
    assert len(variables["accuracy"])


def list_documented_commands():
    texts = [page.read_text() for page in PAGES] + [
        command.callback.__doc__ for command in app.registered_commands
    ]
    return sorted(
        {
            line
            for text in texts
            for line in re.findall(
                r"(?m)^ *(?:\$ )?pollhouse (\w(?:[^\"\n]|\"[^\"]*\")*)$", text.replace("\\\n", "")
            )
        }
    )


@pytest.mark.parametrize("line", list_documented_commands())
def test_documented_command_options_exist(line):
    name, *words = shlex.split(line, comments=True)
    options = {
        spelling for option in typer.main.get_command(app).commands[name].params for spelling in option.opts
    }
    assert {word.partition("=")[0] for word in words if word.startswith("--")} <= options | {"--help"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_relative_links_resolve(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("command", list_code_blocks("sh", [ROOT / "docs/tutorial-analyst.md"]))
def test_analyst_tutorial_step_prints_rows(sample_warehouse, command):
    process = run_cli(*shlex.split(command)[1:], cwd=sample_warehouse.parent)
    assert process.returncode == 0, process.stderr
    assert len(process.stdout.splitlines()) > len(["header", "rule"])
