"""Decorators that compile a model's inner loops with numba, once per installation."""

import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import cast

import numba


def compile_cached[**P, R](**options: object) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Return a `numba.njit(**options)` decorator that caches the machine code on disk.

    The cache is beside the module, or else in the user's cache directory. A change to any module in the
    function's directory invalidates it.
    """

    def compile_function(function: Callable[P, R]) -> Callable[P, R]:
        # Numba checks only the function's own file for changes, not the files of the functions that it calls.
        # It accepts no extra cache key, but it names the cache file after `__qualname__`.
        function.__qualname__ += "_" + _hash_modules(Path(inspect.getfile(function)).parent)
        try:
            return _compile(function, cache=True, **options)
        except RuntimeError:
            # Neither cache directory is writable, so each process compiles the function again.
            return _compile(function, **options)

    return compile_function


def compile_internal[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that only compiled code calls. It inherits its caller's `fastmath` flags.

    Omitting the wrappers for Python and C callers shortens compilation.
    """
    return _compile(function, no_cpython_wrapper=True, no_cfunc_wrapper=True)


def _compile[**P, R](function: Callable[P, R], **options: object) -> Callable[P, R]:
    return cast(Callable[P, R], numba.njit(error_model="numpy", **options)(function))


def _hash_modules(directory: Path) -> str:
    source_code = b"".join(path.read_bytes() for path in sorted(directory.glob("*.py")))
    return hashlib.sha256(source_code).hexdigest()[:8]
