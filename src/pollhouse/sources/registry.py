"""Discovery of the readers, and the choice of a file's reader among those of its kind."""

import pkgutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from pollhouse.domain.normalization import normalize_header
from pollhouse.errors import InputError, UsageError
from pollhouse.sources import readers
from pollhouse.sources.reader_spec import DefaultLayout, PublishedLayout, ReaderOptions, ReaderSpec
from pollhouse.sources.source_file import SourceFile

_LAYOUT_OPTION = "layout"
# The length of the prefix that a `signature_pattern` is matched against.
_PREFIX_BYTES = 1000

# Each reader has its own type of options.
type Reader = ReaderSpec[Any]
type OptionValues = Mapping[str, int | str]


@dataclass(frozen=True)
class ReaderSelection:
    """The reader that was chosen for a file, with its parsed options."""

    reader: Reader
    options: ReaderOptions
    # The table that detection loaded, if it was loaded with this reader's columns.
    preloaded_file: SourceFile | None = None


def get_readers(kind: str) -> list[Reader]:
    """Return the readers of `kind`, in order of module name. Raise `UsageError` for an unknown kind."""
    all_readers = [reader for module_readers in _discover_readers().values() for reader in module_readers]
    kind_readers = [reader for reader in all_readers if reader.kind == kind]
    if not kind_readers:
        known_kinds = ", ".join(sorted({reader.kind for reader in all_readers}))
        raise UsageError(f"Unknown source kind={kind!r}: expected one of {known_kinds}.")
    return kind_readers


def get_reader_modules(kind: str) -> tuple[str, ...]:
    """Return the qualified names of the modules that, with their imports, decide the rows of `kind`.

    Raise `UsageError` for an unknown kind.
    """
    kind_readers = get_readers(kind)
    module_names = [
        module_name
        for module_name, module_readers in _discover_readers().items()
        if any(reader in kind_readers for reader in module_readers)
    ]
    return ("pollhouse.sources.reading", *module_names)


def get_option_names(kind: str) -> frozenset[str]:
    """Return the names of the options that a source of `kind` accepts."""
    kind_readers = get_readers(kind)
    option_names = {name for reader in kind_readers for name in reader.options_type.model_fields}
    if len(kind_readers) > 1:
        option_names.add(_LAYOUT_OPTION)
    return frozenset(option_names)


def select_reader(kind: str, path: Path, options: OptionValues) -> ReaderSelection:
    """Choose the reader of `kind` for the file at `path`.

    The first of these decides: the `layout` option, a signature in the file's first bytes, a signature in its
    headers, and the default layout. Raise `InputError` if the file has none of the layouts.
    """
    candidates = get_readers(kind)
    if _LAYOUT_OPTION in options:
        candidates = [_get_reader_by_layout(candidates, options[_LAYOUT_OPTION], path)]
    for reader in candidates:
        if isinstance(reader.layout, DefaultLayout):
            return _detect_layout(path, options, candidates, reader, reader.layout)
    (reader,) = candidates
    return ReaderSelection(reader, _parse_options(reader, options, path))


@cache
def _discover_readers() -> dict[str, tuple[Reader, ...]]:
    """Return `READERS` by module name, for every module of the `readers` package."""
    modules = pkgutil.iter_modules(readers.__path__, prefix=f"{readers.__package__}.")
    return {name: import_module(name).READERS for name in sorted(module.name for module in modules)}


def _get_reader_by_layout(candidates: Sequence[Reader], layout_name: int | str, path: Path) -> Reader:
    reader_by_layout = {reader.layout.name: reader for reader in candidates if reader.layout}
    if layout_name not in reader_by_layout:
        expected = f"one of {', '.join(reader_by_layout)}" if reader_by_layout else "no such option"
        raise InputError(f"Invalid option layout={layout_name!r} for {path}: expected {expected}.")
    return reader_by_layout[str(layout_name)]


def _detect_layout(
    path: Path,
    options: OptionValues,
    candidates: Sequence[Reader],
    default_reader: Reader,
    default_layout: DefaultLayout,
) -> ReaderSelection:
    published = [
        (reader, reader.layout) for reader in candidates if isinstance(reader.layout, PublishedLayout)
    ]
    prefix = _read_prefix(path)
    for reader, layout in published:
        if layout.signature_pattern and layout.signature_pattern.match(prefix):
            defaults = {"encoding": layout.encoding} if layout.encoding else {}
            return ReaderSelection(reader, _parse_options(reader, {**defaults, **options}, path))

    default_options = _parse_options(default_reader, options, path)
    layouts = [layout for _, layout in published]
    signature_columns = [column for layout in layouts for column in layout.signature_columns]
    try:
        file = SourceFile.from_table(path, default_layout.columns, default_options.dialect, signature_columns)
        matching_readers = [reader for reader, layout in published if _has_signature_columns(file, layout)]
        if not matching_readers:
            default_layout.require_columns(file)
            return ReaderSelection(default_reader, default_options, file)
    except InputError as error:
        raise InputError(f"{error} {_describe_layouts(default_layout, layouts)}") from error
    return ReaderSelection(matching_readers[0], _parse_options(matching_readers[0], options, path))


def _read_prefix(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(_PREFIX_BYTES)
    except OSError:
        # Loading the table fails next, with an error that gives the cause.
        return b""


def _has_signature_columns(file: SourceFile, layout: PublishedLayout) -> bool:
    signature = set(map(normalize_header, layout.signature_columns))
    return bool(signature) and signature <= set(map(normalize_header, file.unread_columns))


def _describe_layouts(default_layout: DefaultLayout, published_layouts: Sequence[PublishedLayout]) -> str:
    if not published_layouts:
        return default_layout.description
    descriptions = "; ".join(layout.description for layout in published_layouts)
    return f"{default_layout.description} These are also read as published: {descriptions}."


def _parse_options(reader: Reader, options: OptionValues, path: Path) -> ReaderOptions:
    options_type: type[ReaderOptions] = reader.options_type
    try:
        return options_type.model_validate(options)
    except ValidationError as error:
        details = error.errors()[0]
        name = str(details["loc"][0])
        raise InputError(
            f"Invalid option {name}={options.get(name)!r} for {path}: {details['msg']}."
        ) from None
