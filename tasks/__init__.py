"""The graph's nodes, as Prefect tasks. Each takes the results of the nodes on which it depends."""

import os

# Prefect starts its analytics on import. Servers and workers that pollhouse starts inherit these variables.
os.environ.update(
    DO_NOT_TRACK="1",
    PREFECT_SERVER_ANALYTICS_ENABLED="false",
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY="false",
    PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS="false",
)
