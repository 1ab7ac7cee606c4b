"""Find a table's header row, and name its columns."""

from collections import Counter
from collections.abc import Iterable, Sequence

from pollhouse.domain.normalization import normalize_header, to_snake_case
from pollhouse.files.formats import FileFormatError

HEADER_SEARCH_ROWS = 30

type ColumnNamesByIndex = dict[int, str]


class HeaderMatcher:
    """Matches header cells to the expected column names, ignoring case, spacing and punctuation."""

    def __init__(self, expected_columns: Iterable[str]) -> None:
        self._names_by_key = {normalize_header(name): name for name in expected_columns}

    def is_expected(self, cell: str) -> bool:
        return normalize_header(cell) in self._names_by_key

    def count_matches(self, cells: Iterable[str]) -> int:
        """Count the distinct expected names among `cells`."""
        return len(self._names_by_key.keys() & set(map(normalize_header, cells)))

    def find_header_index(self, rows: Sequence[Sequence[str]]) -> int:
        """Return the index of the first row with the most expected names, or else non-blank cells."""
        cell_counts = [sum(bool(cell.strip()) for cell in row) for row in rows]
        if not any(cell_counts):
            raise FileFormatError("it is empty")
        match_counts = [self.count_matches(row) for row in rows]
        scores = match_counts if any(match_counts) else cell_counts
        return scores.index(max(scores))

    def select_expected_columns(self, header: Sequence[str]) -> ColumnNamesByIndex:
        """Return the expected columns of `header`, under their canonical names."""
        columns = {index: cell for index, cell in enumerate(header) if self.is_expected(cell)}
        if not columns:
            header_preview = ", ".join(header[:12])[:200]
            raise FileFormatError(
                f"it has none of the expected columns; its header starts with: {header_preview}"
            )
        return self.canonicalize_columns(columns)

    def select_other_columns(self, header: Sequence[str]) -> ColumnNamesByIndex:
        """Return the unexpected columns of `header`, with a number added to blank or duplicate names."""
        name_counts = Counter(header)
        columns = {}
        for index, cell in enumerate(header):
            if self.is_expected(cell):
                continue
            has_unique_name = cell.strip() and name_counts[cell] == 1
            columns[index] = cell if has_unique_name else f"{cell} (column {index + 1})".strip()
        return columns

    def canonicalize_columns(self, columns: ColumnNamesByIndex) -> ColumnNamesByIndex:
        """Give each column its canonical name, which must be unique."""
        renamed_columns = {index: self.get_canonical_name(cell) for index, cell in columns.items()}
        _require_unique_names(renamed_columns)
        return renamed_columns

    def get_canonical_name(self, cell: str) -> str:
        """Return the expected name that `cell` matches, or else `cell` in lower_snake_case."""
        name = self._names_by_key.get(normalize_header(cell)) or to_snake_case(cell) or cell
        # `line` is reserved for the line number.
        return "line_" if name == "line" else name


def select_all_columns(header: Sequence[str]) -> ColumnNamesByIndex:
    """Return every column under its name in the file, or as `column_N` if it has none."""
    columns = {index: cell if cell.strip() else f"column_{index + 1}" for index, cell in enumerate(header)}
    _require_unique_names(columns)
    return columns


def _require_unique_names(columns: ColumnNamesByIndex) -> None:
    name, count = Counter(columns.values()).most_common(1)[0]
    if count > 1:
        raise FileFormatError(f"{count} columns are named {name!r}; rename or remove all but one")
