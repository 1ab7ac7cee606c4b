"""The types with which a reader module declares its kind, its options and its layout."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from pollhouse.files.formats import DateOrder, Dialect
from pollhouse.sources.invalid_rows import InvalidRowPolicy, RowGroup, parse_valid_rows
from pollhouse.sources.parse_result import ParseResult
from pollhouse.sources.source_file import ColumnSet, SourceFile


class ReaderOptions(BaseModel):
    """A source's `options`, parsed for one reader. A subclass has a field for each that it accepts."""

    # A source may also have options for its kind's other layouts.
    model_config = ConfigDict(extra="ignore", frozen=True, defer_build=True)

    @property
    def dialect(self) -> Dialect:
        return Dialect()


class DialectOptions(ReaderOptions):
    """The options that declare how a table is written. Any that is omitted is detected from the file."""

    separator: str | None = None
    encoding: str | None = None
    date_order: DateOrder | None = None

    @property
    def dialect(self) -> Dialect:
        return Dialect(self.separator, self.encoding, self.date_order)


@dataclass(frozen=True)
class ReadContext[OptionsT: ReaderOptions]:
    """The argument of a read function."""

    path: Path
    options: OptionsT
    invalid_row_policy: InvalidRowPolicy
    # The table that layout detection loaded, if this reader's layout is its kind's default.
    preloaded_file: SourceFile | None = None

    def load_table(self, columns: ColumnSet) -> SourceFile:
        """Load `columns` of the file in the declared dialect, unless layout detection has loaded them."""
        return self.preloaded_file or SourceFile.from_table(self.path, columns, self.options.dialect)

    def parse_rows(
        self, file: SourceFile, parse: Callable[[SourceFile], ParseResult], row_group: RowGroup | None = None
    ) -> ParseResult:
        """Call `parse` on `file` under `invalid_row_policy`.

        An invalid row is rejected together with its `row_group`. A `RowError` from outside this method fails
        the file under either policy.
        """
        if self.invalid_row_policy is InvalidRowPolicy.RAISE:
            return parse(file)
        return parse_valid_rows(file, parse, row_group)


@dataclass(frozen=True)
class PublishedLayout:
    """A publisher's layout, with the signature by which it is recognised among those of its kind."""

    # The value of the `layout` option that selects it without detection.
    name: str
    # A noun phrase, for the list of supported layouts in error messages.
    description: str
    # A table with all of these headers has this layout. The default layout must not read them.
    signature_columns: tuple[str, ...] = ()
    # A file whose first bytes match has this layout. This is tested before any table is loaded.
    signature_pattern: re.Pattern[bytes] | None = None
    # The encoding of a file that matches `signature_pattern`, unless its source declares one.
    encoding: str | None = None


@dataclass(frozen=True)
class DefaultLayout:
    """The layout of a table that has the signature of no `PublishedLayout` of its kind."""

    name: str
    # Sentences that list the required columns, for error messages.
    description: str
    columns: ColumnSet
    # Raises `InputError` if the table lacks a required column.
    require_columns: Callable[[SourceFile], None]


@dataclass(frozen=True)
class ReaderSpec[OptionsT: ReaderOptions]:
    """One reader of one kind of source. A module in `readers` lists its own in `READERS`."""

    kind: str
    # Raises `InputError` for a file that it cannot read.
    read: Callable[[ReadContext[OptionsT]], ParseResult]
    options_type: type[OptionsT]
    # Required if the kind has several readers, of which exactly one has a `DefaultLayout`.
    layout: PublishedLayout | DefaultLayout | None = None
