"""Hashes of content, code and settings, from which the graph's nodes derive their cache keys."""

import ast
import dataclasses
import hashlib
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib import metadata
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import FunctionType

import numpy as np
import polars as pl

_ROOT_PACKAGE = "pollhouse"
_DATA_FILE_SUFFIXES = {".toml", ".yml", ".json", ".csv"}


def hash_file(path: Path, algorithm: str = "sha256") -> str:
    """Return the hexadecimal digest of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.new(algorithm, usedforsecurity=False)).hexdigest()


def compute_fingerprint(*values: object) -> str:
    """Return a hash of `values`. A dataclass field that is declared with `compare=False` is ignored."""
    combined_hash = hashlib.sha256()
    for part in _serialize_value(values):
        combined_hash.update(hashlib.sha256(part).digest())
    return combined_hash.hexdigest()[:32]


@cache
def compute_code_fingerprint(*module_names: str) -> str:
    """Return a hash of modules and all that they import, with their data files and library versions."""
    return compute_fingerprint({name: _hash_dependency(name) for name in find_dependencies(*module_names)})


def find_dependencies(*module_names: str) -> set[str]:
    """Return the modules, and the modules and libraries that they import transitively. None is imported."""
    dependencies: set[str] = set()
    pending_names = list(module_names)
    while pending_names:
        name = pending_names.pop()
        if name not in dependencies:
            dependencies.add(name)
            pending_names += _find_module_imports(name)
    return dependencies


def parse_imports(source_code: str, package_name: str) -> set[str]:
    """Return the pollhouse modules and top-level libraries that `source_code` imports, at any depth.

    Relative imports are resolved against `package_name`. The standard library is left out.
    """
    imported_names: set[str] = set()
    for statement in _iterate_statements(ast.parse(source_code).body):
        if isinstance(statement, ast.Import):
            imported_names.update(alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            parent_name = resolve_name("." * statement.level + (statement.module or ""), package_name)
            for alias in statement.names:
                child_name = f"{parent_name}.{alias.name}"
                imported_names.add(child_name if _find_source_file(child_name) else parent_name)
    names = {name if _find_source_file(name) else name.partition(".")[0] for name in imported_names}
    return names - sys.stdlib_module_names - {_ROOT_PACKAGE}


def _iterate_statements(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Walk a syntax tree without entering expressions, which are most of it and hold no import."""
    for node in nodes:
        if not isinstance(node, ast.expr):
            yield node
            yield from _iterate_statements(ast.iter_child_nodes(node))


@cache
def _find_source_file(module_name: str) -> Path | None:
    """Return the file of a pollhouse module. `find_spec` alone would import the module's packages."""
    package_name, *parts = module_name.split(".")
    if package_name != _ROOT_PACKAGE or not parts:
        return None
    spec = find_spec(f"{_ROOT_PACKAGE}.{parts[0]}")
    if not (spec and spec.origin):
        return None
    if len(parts) == 1:
        return Path(spec.origin)
    if not spec.submodule_search_locations:
        return None
    stem = Path(spec.origin).parent.joinpath(*parts[1:])
    return next((path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()), None)


@cache
def _find_module_imports(module_name: str) -> set[str]:
    path = _find_source_file(module_name)
    if path is None:
        return set()
    package_name = module_name if path.name == "__init__.py" else module_name.rpartition(".")[0]
    return parse_imports(path.read_text("utf-8"), package_name)


@cache
def _hash_dependency(name: str) -> str:
    """Hash one module with the data files in its directory, or one library's version."""
    path = _find_source_file(name)
    if path is None:
        distributions = sorted(_map_distributions().get(name, ()))
        return compute_fingerprint([metadata.version(distribution) for distribution in distributions])
    return compute_fingerprint(path.read_bytes(), _hash_data_files(path.parent))


@cache
def _hash_data_files(directory: Path) -> dict[str, str]:
    return {path.name: hash_file(path) for path in directory.iterdir() if path.suffix in _DATA_FILE_SUFFIXES}


_map_distributions = cache(metadata.packages_distributions)


def _serialize_value(value: object) -> Iterator[bytes]:
    match value:
        case pl.DataFrame():
            yield str(value.schema).encode()
            # A categorical's codes depend on the other values that the process has seen.
            rows = value.with_columns(pl.col(pl.Categorical).cast(pl.String))
            yield rows.hash_rows(seed=0).to_numpy().tobytes() if rows.width else b""
        case np.ndarray() if value.dtype != object:
            yield f"{value.dtype}{value.shape}".encode()
            yield value.tobytes()
        case bytes():
            yield value
        case Mapping():
            yield from _serialize_value(sorted(value.items(), key=lambda item: repr(item[0])))
        case set() | frozenset():
            yield from _serialize_value(sorted(value, key=repr))
        case list() | tuple() | np.ndarray():
            yield f"{len(value)} items".encode()
            for item in value:
                yield from _serialize_value(item)
        case _ if dataclasses.is_dataclass(value):
            field_names = (field.name for field in dataclasses.fields(value) if field.compare)
            yield from _serialize_value({name: getattr(value, name) for name in field_names})
        case FunctionType():
            yield f"{value.__module__}.{value.__qualname__}".encode()
        case _:
            yield repr(value).encode()
