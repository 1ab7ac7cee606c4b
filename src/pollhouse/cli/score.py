"""The `pollhouse score` command."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Annotated

import typer

from pollhouse.cli.options import Format, FormatOption, WarehouseOption
from pollhouse.cli.output import format_table, print_frame, print_message
from pollhouse.errors import InputError, UnmatchedError, UsageError
from pollhouse.warehouse.workspace import DEFAULT_WAREHOUSE

if TYPE_CHECKING:
    import polars as pl

    from pollhouse.scoring.output.results import ScoredPoll
    from pollhouse.scoring.toplines.tabulation import PollTables

_WRAP_WIDTH = 110


def _declare_option(metavar: str, help_text: str, *flags: str) -> object:
    return typer.Option(*flags, metavar=metavar, help=help_text, show_default=False)


def run_score(
    poll: Annotated[Path, typer.Argument(help="One row per respondent, with their intent to vote.")],
    cycle: Annotated[
        int | None, _declare_option("YEAR", "The election. Default: inferred from the poll, or the next one.")
    ] = None,
    population: Annotated[
        str | None,
        _declare_option("NAME", "adults, registered or voter_file. Default: inferred from the poll."),
    ] = None,
    state: Annotated[
        str | None, _declare_option("STATE", "For a poll of one state that has no state column.")
    ] = None,
    mapping: Annotated[
        Path | None, _declare_option("FILE", "A TOML file of your own column names and codes.")
    ] = None,
    targets: Annotated[
        str | None,
        _declare_option(
            "FILE",
            "A file of shares to rake to, or warehouse, or none. Default: keep the poll's weights, "
            "or else warehouse.",
        ),
    ] = None,
    vote: Annotated[
        list[str] | None, _declare_option("[OFFICE=]COLUMN", "A vote question to tabulate. May be repeated.")
    ] = None,
    by: Annotated[
        list[str] | None, _declare_option("COLUMN", "An additional crosstab. May be repeated.")
    ] = None,
    scenario: Annotated[
        list[str] | None,
        _declare_option(
            "COLUMN=GROUP:POINTS", "Shift one group's turnout, as in age=18-29:-10. May be repeated."
        ),
    ] = None,
    output: Annotated[
        list[Path] | None,
        _declare_option(
            "PATH",
            "Save the results to .xlsx, to .json, or as CSV files in a directory. May be repeated.",
            "--output",
            "-o",
        ),
    ] = None,
    train: Annotated[
        list[Path] | None,
        _declare_option("FILE", "Also train on a validated survey of your own. May be repeated."),
    ] = None,
    expected_turnout: Annotated[
        float | None,
        _declare_option(
            "PERCENT", "Shift the probabilities so that this share of the poll's population votes."
        ),
    ] = None,
    method: Annotated[
        str,
        _declare_option(
            "NAME",
            "recommended (the default), forest_pg, forest_pgad, logit_pg, logit_pgad, or a cutoff such as "
            "intent_definitely or perry_gallup_5.",
        ),
    ] = "recommended",
    forests: Annotated[bool, typer.Option("--forests", help="Compare the paper's forests too.")] = False,
    format: FormatOption = Format.csv,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
) -> None:
    """Weight your own poll, and find its likely voters.

    Your rows go to stdout, with turnout_probability and likely_voter_weight added. The method and the
    toplines go to stderr, and --output saves them with the crosstabs.

    \b
    Examples:
      pollhouse score poll.csv > scored.csv
      pollhouse score poll.csv --state TX --vote senate=Q5 --output results.xlsx > scored.csv
      pollhouse score export.sav --mapping mapping.toml --population voter_file --cycle 2026
    """
    from pollhouse.api.score import score_poll

    output_paths = output or []
    training_paths = train or []
    input_paths = [poll, *training_paths]
    if targets:
        input_paths.append(Path(targets))
    _validate_output_paths(output_paths, input_paths)
    try:
        scored = score_poll(
            poll,
            warehouse=warehouse,
            method=method,
            cycle=cycle,
            population=population,
            state=state,
            expected_turnout_pct=expected_turnout,
            mapping=mapping,
            targets=targets,
            train=training_paths,
            vote=vote or [],
            by=by or [],
            scenarios=scenario or [],
            forests=forests,
        )
    except UnmatchedError as error:
        instructions = _save_starter_mapping(error, poll)
        raise InputError(f"{error}\n{instructions}") from None
    for path in output_paths:
        scored.save(path)
    print_frame(scored.rows, format)
    print_message(_format_summary(scored, include_scenarios=bool(scenario)))
    if output_paths:
        print_message(f"Saved {', '.join(map(str, output_paths))}.")
    else:
        print_message("To save the tables, add --output results.xlsx.")


def _validate_output_paths(output_paths: Sequence[Path], input_paths: Sequence[Path]) -> None:
    from pollhouse.scoring.output.results import validate_output_path

    input_files = [path for path in input_paths if path.is_file()]
    for path in output_paths:
        validate_output_path(path)
        if path.exists() and any(path.samefile(input_file) for input_file in input_files):
            raise UsageError(f"Invalid output={str(path)!r}: it is an input, and would be overwritten.")


def _save_starter_mapping(error: UnmatchedError, poll_path: Path) -> str:
    """Save the error's starter mapping in the current directory, and return instructions for using it."""
    content = error.starter_mapping.encode()
    try:
        path = _choose_mapping_path(Path(error.origin).stem, content)
        path.write_bytes(content)
    except OSError as write_error:
        return (
            f"Cannot save a starter mapping in the current directory ({write_error.strerror}). "
            f"Its content is:\n{error.starter_mapping}"
        )
    is_training_survey = error.origin != str(poll_path)
    if is_training_survey:
        next_step = f"save it as {Path(error.origin).with_suffix('.toml')}"
    else:
        next_step = f"run again with --mapping {shlex.quote(str(path))}"
    return f"A starter mapping is in {path}. Complete it, and {next_step}."


def _choose_mapping_path(stem: str, content: bytes) -> Path:
    """Return the first numbered path that does not exist or already has `content`."""
    path = Path(f"{stem}-mapping.toml")
    number = 1
    while path.exists() and path.read_bytes() != content:
        number += 1
        path = Path(f"{stem}-mapping-{number}.toml")
    return path


def _format_summary(scored: ScoredPoll[pl.DataFrame], *, include_scenarios: bool) -> str:
    from pollhouse.warehouse.published import SYNTHETIC_NOTICE

    blocks = [SYNTHETIC_NOTICE] if scored.is_synthetic else []
    for paragraph in _list_paragraphs(scored):
        blocks.append(fill(paragraph, _WRAP_WIDTH, subsequent_indent="  ", break_on_hyphens=False))
    blocks += _format_tables(scored.tables, include_scenarios=include_scenarios)
    blocks += ["", *scored.advice]
    return "\n".join(blocks)


def _list_paragraphs(scored: ScoredPoll[pl.DataFrame]) -> list[str]:
    from pollhouse.files.values import format_name_list

    column_labels = [
        column if column == header else f"{column} ({header})"
        for column, header in scored.header_by_column.items()
    ]
    paragraphs = [f"Columns read: {', '.join(column_labels)}."]
    if scored.unused_headers:
        unused_headers = format_name_list(scored.unused_headers)
        paragraphs.append(f"Columns not used, which --mapping can name: {unused_headers}.")
    paragraphs += [f"{heading}: {text}" for heading, text in scored.statement.items()]
    paragraphs += scored.notes
    return paragraphs


def _format_tables(tables: PollTables, *, include_scenarios: bool) -> Iterator[str]:
    if tables.weighting.height:
        yield _format_frame(tables.weighting)
    yield _format_frame(tables.methods.drop("margin_lo95", "margin_hi95"))
    for (question,), topline in tables.toplines.group_by("question", maintain_order=True):
        yield _format_frame(topline.drop("question", "counts_as"), label_overrides={"answer": str(question)})
        for row in tables.margins.filter(question=question).iter_rows(named=True):
            yield (
                f"{row['first']} minus {row['second']}: {row['margin']:+.1f}, "
                f"95% interval {row['lo95']:+.1f} to {row['hi95']:+.1f} ({row['interval']}). "
                f"Design effect {row['design_effect']:.2f}."
            )
    if include_scenarios and tables.scenarios.height:
        yield _format_frame(tables.scenarios)


def _format_frame(frame: pl.DataFrame, label_overrides: dict[str, str] | None = None) -> str:
    """Format `frame` as a text table after a blank line, omitting columns that are entirely null."""
    label_overrides = label_overrides or {}
    labels = []
    formatted_columns = []
    for column in frame:
        if column.count():
            label = label_overrides.get(column.name) or column.name.replace("_pct", " %").replace("_", " ")
            labels.append(label)
            formatted_columns.append(_format_cells(column, min_width=len(label)))
    return "\n" + format_table(labels, zip(*formatted_columns, strict=True))


def _format_cells(column: pl.Series, min_width: int) -> Sequence[object]:
    """Round an effective size to an integer, and format other floats with one decimal place."""
    from pollhouse.scoring.toplines.tabulation import SIGNED_COLUMNS

    if column.name == "effective_n":
        return [round(value) for value in column]
    if not column.dtype.is_float():
        return column.to_list()
    sign = "+" if column.name in SIGNED_COLUMNS else ""
    return ["" if value is None else f"{value:{sign}z.1f}".rjust(min_width) for value in column]
