"""The data structures and random numbers of the trees.

Respondents with the same answers always reach the same leaf, so a tree is grown on one *cell* per distinct
set of answers. A cell table has one column per cell, whose rows hold the answers packed into 64-bit words.
Its last row holds a training cell's *tally*, or a scored cell's index in the result.
"""

from typing import NamedTuple

import numpy as np
from numba import int64, uint64

from pollhouse.models.jit import compile_internal

# A cell's level is `(cells[word] >> shift) & mask`, and its value is `level_values[value_offset + level]`.
PREDICTOR_DTYPE = np.dtype(
    [
        ("word", "i8"),
        ("shift", "i8"),
        ("mask", "i8"),
        ("level_count", "i8"),
        ("value_offset", "i8"),
        ("is_factor", "?"),
    ],
    align=True,
)

# A tally is voters * TALLY_BASE + respondents, so that one addition updates both counts.
TALLY_BASE = 2**32


class Node(NamedTuple):
    """A node, whose training cells are `start:stop` and whose scored cells are `scored_start:scored_stop`."""

    start: int
    stop: int
    scored_start: int
    scored_stop: int
    tally: int
    seed: int


class Split(NamedTuple):
    """A split of a node on one predictor. A negative `gain` means that there is no split."""

    gain: float
    predictor_index: int
    left_tally: int
    # For a factor, the bit mask of the levels that go left.
    left_mask: int
    # For a numeric predictor, the threshold is halfway between these levels.
    level_below: int
    level_above: int


class Buffers(NamedTuple):
    """Working memory, allocated once for all trees."""

    # One more element than there are respondents.
    draw_counts: np.ndarray
    # The cell table of the current tree's bootstrap sample.
    sample: np.ndarray
    undrawn_predictors: np.ndarray
    # Indexed by level. All zero between uses.
    tally_by_level: np.ndarray
    # The levels that occur in the current node, and their tallies.
    node_levels: np.ndarray
    node_tallies: np.ndarray


@compile_internal
def create_null_split() -> Split:
    """Return a split with a lower gain than any real split."""
    return Split(-1.0, -1, 0, 0, 0, 0)


@compile_internal
def count_voters(tally: int) -> int:
    """Return the number of voters in `tally`."""
    return tally >> 32


@compile_internal
def count_respondents(tally: int) -> int:
    """Return the number of respondents in `tally`."""
    return tally & (TALLY_BASE - 1)


@compile_internal
def draw_bits(seed: int, counter: int) -> int:
    """Return the 64 bits at index `counter` of the SplitMix64 sequence of Steele, Lea and Flood."""
    bits = uint64(seed) + uint64(counter) * uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> uint64(27))) * uint64(0x94D049BB133111EB)
    signed_bits: int = int64(bits ^ (bits >> uint64(31)))
    return signed_bits


@compile_internal
def draw_integer(stop: int, seed: int, counter: int) -> int:
    """Return a uniform integer in `range(stop)`, from the bits at index `counter`."""
    return ((draw_bits(seed, counter) & (2**32 - 1)) * stop) >> 32
