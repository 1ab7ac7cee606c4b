"""Rewrites the manual's figures from a warehouse of real data. Run it with `make figures`.

figures.yml pairs a query with a passage of a page. Each row of the query fills the passage once: its text
values identify the passage, and its numbers replace those in the page.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from string import Formatter
from typing import Any

from pollhouse import Warehouse, sql

_ROOT_DIRECTORY = Path(__file__).parents[1]
_NUMBER_PATTERN = r"([-+]?\d+(?:,\d{3})*(?:\.\d+)?)"


def iterate_figures() -> Iterator[tuple[Path, str, str]]:
    """Yield the page, passage and query of each entry in figures.yml."""
    for page, entries in sql.read_yaml(_ROOT_DIRECTORY / "docs/figures.yml").items():
        for entry in entries:
            yield _ROOT_DIRECTORY / page, entry["passage"], entry["query"]


def fill_passage(text: str, passage: str, row: tuple[Any, ...]) -> str:
    """Return `text` with the numbers of `row` in the one place that matches `passage`."""
    pattern = ""
    numbers = []
    values = iter(row)
    for literal_text, field_name, format_spec, _ in Formatter().parse(passage):
        pattern += _build_text_pattern(literal_text)
        if format_spec:
            pattern += _NUMBER_PATTERN
            numbers.append(format(float(next(values)), format_spec))
        elif field_name is not None:
            pattern += _build_text_pattern(str(next(values)))
    matches = list(re.finditer(pattern, text))
    if len(matches) != 1:
        raise ValueError(f"passage={passage!r} matches {len(matches)} times for row={row}; expected once.")
    for group, number in reversed(list(enumerate(numbers, 1))):
        text = text[: matches[0].start(group)] + number + text[matches[0].end(group) :]
    return text


def render_pages(warehouse_path: Path) -> dict[Path, str]:
    """Return the new text of each page that has figures."""
    texts: dict[Path, str] = {}
    with Warehouse(warehouse_path) as warehouse:
        if warehouse.is_synthetic:
            raise ValueError(f"{warehouse_path} is synthetic, and the manual's figures are from real data.")
        for page_path, passage, query in iterate_figures():
            rows = warehouse.query(query).rows()
            if not rows:
                raise ValueError(f"{warehouse_path} has no rows for passage={passage!r}.")
            for row in rows:
                texts[page_path] = fill_passage(
                    texts.get(page_path) or page_path.read_text("utf-8"), passage, row
                )
    return texts


def _build_text_pattern(text: str) -> str:
    """Return a regular expression that matches `text` with any line wrapping."""
    return r"\s+".join(map(re.escape, re.split(r"\s+", text)))


if __name__ == "__main__":
    for page_path, page_text in render_pages(Path(sys.argv[1])).items():
        page_path.write_text(page_text, "utf-8")
