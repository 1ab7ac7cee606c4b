"""The project's one clock. Call it as `clock.get_utc_now()`, so that tests can patch it."""

from datetime import UTC, datetime


def get_utc_now() -> datetime:
    """Return the time in UTC, without a zone. DuckDB would need pytz to return a zoned time to Python."""
    return datetime.now(UTC).replace(tzinfo=None)


def build_today_macro() -> str:
    """Return a statement that makes a connection's `today()`, which views use, follow this clock."""
    return f"CREATE OR REPLACE TEMP MACRO today() AS DATE '{get_utc_now().date()}'"
