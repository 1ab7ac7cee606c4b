"""The kinds of source that users can add."""

from pollhouse.errors import UsageError

# The core table that each kind feeds.
ADDABLE_KINDS = {
    "polls": "core.polls",
    "results": "core.races",
    "turnout": "core.turnout",
    "respondents": "core.respondents",
    "ces": "core.respondents",
}


def require_addable(kind: str) -> None:
    """Raise `UsageError` unless users can add a source of `kind`."""
    if kind not in ADDABLE_KINDS:
        raise UsageError(f"Invalid kind={kind!r}: expected one of {', '.join(ADDABLE_KINDS)}.")
