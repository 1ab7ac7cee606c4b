import importlib.util
import sys

import numba
import pytest

KERNEL_SOURCE = """
from pollhouse.models.jit import compile_cached

@compile_cached()
def double_value(value):
    return 2 * value
"""


@pytest.fixture
def run_kernel(tmp_path, monkeypatch):
    """Return a function that reimports the kernel, calls it, and returns its cache hit count."""
    kernel_path = tmp_path / "kernel.py"
    kernel_path.write_text(KERNEL_SOURCE)

    def import_and_call():
        spec = importlib.util.spec_from_file_location("kernel", kernel_path)
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "kernel", module)
        spec.loader.exec_module(module)
        assert module.double_value(21) == 42
        return sum(module.double_value.stats.cache_hits.values())

    return import_and_call


@pytest.fixture
def unwritable_pycache(tmp_path, monkeypatch):
    """Create a file at the path of `__pycache__`, which prevents even root from writing there."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    path = tmp_path / "__pycache__"
    path.touch()
    return path


def set_home_directory(monkeypatch, path):
    monkeypatch.setenv("HOME", str(path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(path))


def test_compile_cached_reuses_machine_code(run_kernel):
    assert [run_kernel(), run_kernel()] == [0, 1]


def test_compile_cached_recompiles_after_sibling_module_changes(run_kernel, tmp_path):
    run_kernel()
    (tmp_path / "sibling.py").write_text("# A module that the kernel might call.")
    assert run_kernel() == 0


@pytest.mark.usefixtures("unwritable_pycache")
def test_compile_cached_uses_user_cache_in_read_only_installation(run_kernel, tmp_path, monkeypatch):
    set_home_directory(monkeypatch, tmp_path / "home")
    assert [run_kernel(), run_kernel()] == [0, 1]


def test_compile_cached_runs_without_writable_cache(run_kernel, unwritable_pycache, monkeypatch):
    set_home_directory(monkeypatch, unwritable_pycache)
    assert [run_kernel(), run_kernel()] == [0, 0]
