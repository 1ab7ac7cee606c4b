"""Reading the forecast's inputs and its fitted parameters from a warehouse."""

from pollhouse.errors import InsufficientDataError, WarehouseError
from pollhouse.models.forecast.error_model.components import FUNDAMENTALS, POLL_BIAS, POLL_ERROR, SWING
from pollhouse.models.forecast.error_model.terms import ForecastParameters
from pollhouse.models.forecast.preparation.inputs import ForecastInputs
from pollhouse.models.forecast.preparation.tables import read_core_tables, select_model_rows
from pollhouse.warehouse.published import Warehouse

_LATEST_PARAMETERS_QUERY = """
    SELECT kind, name, value FROM marts.forecast_parameters
    WHERE cycle <= ? QUALIFY cycle = max(cycle) OVER ()
"""


def read_inputs(warehouse: Warehouse, last_cycle: int = 9999) -> ForecastInputs:
    """Return the inputs of the cycles up to and including `last_cycle`, prepared as for a fit."""
    return ForecastInputs(select_model_rows(read_core_tables(warehouse.read), last_cycle))


def read_parameters(warehouse: Warehouse, cycle: int) -> ForecastParameters:
    """Return the latest parameters that were fitted without any result of `cycle` or later."""
    rows = warehouse.query(_LATEST_PARAMETERS_QUERY, [cycle])
    if rows.is_empty():
        raise InsufficientDataError(
            f"{warehouse.path} has no error model for {cycle}. It needs two earlier elections "
            "with polls and results. `pollhouse status` lists absent fits."
        )
    # A refresh whose `models` setting omits the forecast retains parameters that other terms were fitted for.
    expected_names = {component.name for component in POLL_ERROR + SWING}
    expected_names |= {predictor.name for predictor in POLL_BIAS + FUNDAMENTALS}
    if missing_names := sorted(expected_names - set(rows["name"])):
        raise WarehouseError(
            f"marts.forecast_parameters in {warehouse.path} lacks {', '.join(missing_names)} for {cycle}. "
            "Run `pollhouse refresh` with forecast in the `models` setting to refit it."
        )
    return ForecastParameters.from_frame(rows)
