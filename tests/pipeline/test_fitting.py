import polars as pl
import pytest

from pollhouse.models.fits import Fit, FitSettings, ModelSpec
from pollhouse.pipeline import fitting
from pollhouse.pipeline.workers import FitOutput
from pollhouse.warehouse.store import Store


class InlineWorkers:
    def run_fit(self, fit):
        return FitOutput(fit.run(), None, 0.0)


def copy_rows(rows, table_name):
    return {table_name: rows}


@pytest.fixture
def run_model(tmp_path, monkeypatch):
    """Return a function that runs a model that declares core.a and marts.b, and uses the given tables."""

    def run_model(input_name, output_name):
        def plan_fits(read_table, settings):
            yield Fit("copy", copy_rows, {"rows": read_table(input_name), "table_name": output_name})

        monkeypatch.setattr(
            fitting, "load_models", lambda: {"copy": ModelSpec("copy", ("core.a",), ("marts.b",), plan_fits)}
        )
        store = Store(tmp_path)
        runner = fitting.FitRunner(store, InlineWorkers())
        tables = {"core.a": store.write_frame(pl.DataFrame({"x": [1, 2]}))}
        (planned_fit,) = runner.plan_fits(fitting.ModelInputs("copy", tables, FitSettings()))
        return store.read_frame(runner.run_fit(planned_fit).tables[output_name])

    return run_model


def test_fit_runner_stores_declared_output(run_model):
    assert run_model("core.a", "marts.b")["x"].to_list() == [1, 2]


@pytest.mark.parametrize(
    ("input_name", "output_name", "cause"),
    [
        ("core.other", "marts.b", "core.other.*input_tables"),
        ("core.a", "marts.other", "marts.other.*output_tables"),
    ],
)
def test_fit_runner_rejects_undeclared_table(run_model, input_name, output_name, cause):
    with pytest.raises(ValueError, match=cause):
        run_model(input_name, output_name)
