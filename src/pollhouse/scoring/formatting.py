"""Formatting of lists and year ranges for the statement of method."""

from collections.abc import Sequence


def format_conjunction(names: Sequence[str]) -> str:
    """Join `names` as in "a, b and c"."""
    if len(names) == 1:
        return names[0]
    return f"{', '.join(names[:-1])} and {names[-1]}"


def format_cycle_range(cycles: Sequence[int]) -> str:
    """Format sorted `cycles` as "2012-2022", or as "2016" if there is only one."""
    return f"{cycles[0]}-{cycles[-1]}" if len(cycles) > 1 else str(cycles[0])
