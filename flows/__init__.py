"""Prefect flows and their schedule. The rules that they apply are in `pollhouse.pipeline`."""

import pollhouse.tasks  # noqa: F401  (disables Prefect's telemetry before anything imports Prefect)
