"""Rendering all sections into one self-contained HTML page."""

import json
import zlib
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from pollhouse import clock
from pollhouse.report.added_rows import describe_added_rows
from pollhouse.report.chapters import CHAPTERS, HEADER_SECTION, SECTIONS
from pollhouse.report.charts import THEME, Spec
from pollhouse.report.formatting import apply_labels
from pollhouse.report.rows import Row
from pollhouse.report.section import EmptyState, Finding, NumberColumn, Section, read_query
from pollhouse.warehouse.published import SYNTHETIC_NOTICE, Warehouse

GENERATOR_TAG = '<meta name="generator" content="pollhouse">'

# Inline scripts cannot import each other, so these are concatenated in this order into one module.
_SCRIPT_FILES = (
    "table.js",
    "menus.js",
    "url_state.js",
    "charts.js",
    "tooltip.js",
    "downloads.js",
    "report.js",
)


@dataclass(frozen=True)
class _SectionContent:
    default_finding: Finding
    charts: Sequence[Spec]
    payload: str  # the data for the page's scripts: JSON, deflated and base64-encoded


def render_page(warehouse: Warehouse, load_chart_library: Callable[[], str]) -> str:
    """Return the report's HTML. `load_chart_library` may block, so it is called after the queries."""
    warehouse.connection.execute(clock.build_today_macro())
    build_run = _fetch_build_run(warehouse)
    contents: dict[str, _SectionContent] = {}
    empty_reasons: dict[str, list[str]] = {}
    for section in SECTIONS:
        if rows := section.fetch_rows(warehouse):
            contents[section.id] = _build_content(section, rows)
        else:
            empty_reasons[section.id] = _explain_empty_state(section.empty_state, warehouse, build_run)

    scripts = [load_chart_library(), "\n".join(map(_read_asset, _SCRIPT_FILES))]
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(_read_asset("report.html")).render(
        generator_tag=GENERATOR_TAG,
        content_security_policy=_build_content_security_policy(scripts),
        scripts=scripts,
        stylesheet=_read_asset("report.css"),
        theme=THEME,
        synthetic_notice=SYNTHETIC_NOTICE if warehouse.is_synthetic else None,
        added_rows_notice=describe_added_rows(warehouse),
        totals=warehouse.fetch_records(read_query("header_totals.sql"))[0],
        refreshed_at=build_run["started_at"],
        header_section=HEADER_SECTION,
        chapters=CHAPTERS,
        contents=contents,
        empty_reasons=empty_reasons,
    )


def _read_asset(file_name: str) -> str:
    return (files("pollhouse.report") / "assets" / file_name).read_text("utf-8")


def _fetch_build_run(warehouse: Warehouse) -> Row:
    """Return the run that built the published tables. After a rollback, it is not the latest run."""
    query = "FROM meta.runs WHERE fingerprint = ? ORDER BY command = 'rollback', run_id DESC LIMIT 1"
    return warehouse.fetch_records(query, [warehouse.fingerprint])[0]


def _explain_empty_state(empty_state: EmptyState, warehouse: Warehouse, build_run: Row) -> list[str]:
    """Return the paragraphs that replace a section without rows."""
    model_name = empty_state.model_name
    if model_name is None:
        return [empty_state.message]
    if model_name not in json.loads(build_run["settings"])["models"]:
        return [f"The models setting leaves out {model_name}, which this section needs."]
    query = "FROM meta.fits WHERE starts_with(fit, ?) AND absent_reason IS NOT NULL ORDER BY fit"
    absent_fits = warehouse.fetch_records(query, [f"{model_name}/"])
    fit_reasons = [f"{fit['fit']}: {fit['absent_reason']}" for fit in absent_fits]
    return [empty_state.message, *fit_reasons]


def _build_content_security_policy(scripts: Sequence[str]) -> str:
    """Return a policy that forbids every request and allows only `scripts` to run."""
    digests = (b64encode(sha256(script.encode()).digest()).decode() for script in scripts)
    script_sources = " ".join(f"'sha256-{digest}'" for digest in digests)
    return (
        f"default-src 'none'; script-src {script_sources}; style-src 'unsafe-inline'; "
        "base-uri 'none'; form-action 'none'"
    )


def _build_content(section: Section, rows: list[Row]) -> _SectionContent:
    findings = section.build_findings(rows)
    charts = section.build_charts(rows) if section.build_charts else []
    payload = {
        "findings": findings,
        "charts": charts,
        "columns": _serialize_columns(section),
        "search_fields": section.search_columns,
        "fields": list(rows[0]),
        "rows": [list(apply_labels(row).values()) for row in rows],
    }
    payload_json = json.dumps(payload, separators=(",", ":"), default=str, check_circular=False)
    # Deflate shrinks the polls of all races to a quarter. Level 1 is the fastest, and nearly the smallest.
    compressed = zlib.compress(payload_json.encode(), level=1)
    default_finding = next(iter(findings.values()))
    return _SectionContent(default_finding, charts, b64encode(compressed).decode())


def _serialize_columns(section: Section) -> list[dict[str, object]]:
    columns = {**section.columns, "is_provisional": "Provisional result"}
    return [
        {"name": name} | (asdict(column) if isinstance(column, NumberColumn) else {"heading": column})
        for name, column in columns.items()
    ]
