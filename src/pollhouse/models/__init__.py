"""Models take frames and return frames. They know nothing of Prefect or DuckDB."""
