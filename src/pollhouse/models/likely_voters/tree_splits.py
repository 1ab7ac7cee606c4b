"""The search for a node's best split, with the tie-breaking rules of R's randomForest.

Numba checks a signed index for a negative value, so the inner loops use unsigned indices.
"""

import numpy as np
from numba import uint64

from pollhouse.models.jit import compile_internal
from pollhouse.models.likely_voters.tree_nodes import (
    Buffers,
    Node,
    Split,
    count_respondents,
    count_voters,
    create_null_split,
    draw_bits,
    draw_integer,
)

# R enumerates the subsets of a factor with at most this many levels, and sorts the levels of a larger one.
_MAX_ENUMERATED_LEVELS = 10


@compile_internal
def find_best_split(node: Node, predictors: np.ndarray, max_features: int, buffers: Buffers) -> Split:
    """Return the best split on `max_features` predictors, drawn without replacement.

    If none of them can split the node, return the null split and draw no more.
    """
    undrawn_predictors = buffers.undrawn_predictors
    for predictor_index in range(len(undrawn_predictors)):
        undrawn_predictors[predictor_index] = predictor_index
    best_split = create_null_split()
    for draw in range(max_features):
        drawn_index = uint64(draw + draw_integer(len(undrawn_predictors) - draw, node.seed, draw))
        predictor_index = undrawn_predictors[drawn_index]
        undrawn_predictors[drawn_index] = undrawn_predictors[draw]
        predictor = predictors[uint64(predictor_index)]
        level_count = _tally_levels(node, predictor, buffers)
        if predictor.is_factor:
            best_split = _search_subsets(
                node, predictor_index, predictor.level_count, level_count, buffers, best_split
            )
        else:
            best_split = _search_thresholds(node, predictor_index, level_count, buffers, best_split)
    return best_split


@compile_internal
def _tally_levels(node: Node, predictor: np.record, buffers: Buffers) -> int:
    """Fill `node_levels` and `node_tallies` in ascending order of level, and return the number of levels."""
    sample = buffers.sample
    tally_by_level = buffers.tally_by_level
    word = uint64(predictor.word)
    shift = predictor.shift
    mask = predictor.mask
    min_level = mask
    max_level = 0
    for cell in range(uint64(node.start), uint64(node.stop)):
        level = (sample[word, cell] >> shift) & mask
        tally_by_level[uint64(level)] += sample[-1, cell]
        min_level = min(min_level, level)
        max_level = max(max_level, level)
    level_count = 0
    for level in range(uint64(min_level), uint64(max_level + 1)):
        tally = tally_by_level[level]
        buffers.node_levels[uint64(level_count)] = level
        buffers.node_tallies[uint64(level_count)] = tally
        level_count += tally_by_level[level] > 0
        tally_by_level[level] = 0
    return level_count


@compile_internal
def _search_thresholds(
    node: Node, predictor_index: int, level_count: int, buffers: Buffers, best_split: Split
) -> Split:
    """Return the better of `best_split` and a numeric predictor's best threshold.

    As in R, a tie replaces the best split so far with probability 1 / `tie_count`.
    """
    left_tally = 0
    tie_count = 1
    for index in range(level_count - 1):
        left_tally += buffers.node_tallies[index]
        gain = _compute_gain(left_tally, node.tally)
        if gain >= best_split.gain:
            is_better = gain > best_split.gain
            tie_count = 2 if is_better else tie_count + 1
            if is_better or draw_integer(tie_count, draw_bits(node.seed, -3 - predictor_index), index) == 0:
                level_below = buffers.node_levels[index]
                level_above = buffers.node_levels[index + 1]
                best_split = Split(gain, predictor_index, left_tally, 0, level_below, level_above)
    return best_split


@compile_internal
def _search_subsets(
    node: Node,
    predictor_index: int,
    factor_level_count: int,
    level_count: int,
    buffers: Buffers,
    best_split: Split,
) -> Split:
    """Return the better of `best_split` and a factor's best subset of levels.

    With two classes, the best subset is a prefix of the levels in order of turnout. R's enumeration keeps the
    first of tied subsets, which has the smallest bit mask. The node's highest level therefore goes right, as
    does any level that the node lacks.
    """
    levels = buffers.node_levels
    tallies = buffers.node_tallies
    max_level = levels[level_count - 1]
    node_mask = 0
    for index in range(level_count):
        node_mask |= 1 << levels[index]
    _sort_by_turnout(levels, tallies, level_count)

    prefix_tally = prefix_mask = 0
    for index in range(level_count - 1):
        prefix_tally += tallies[index]
        prefix_mask |= 1 << levels[index]
        gain = _compute_gain(prefix_tally, node.tally)
        prefix_goes_right = (factor_level_count <= _MAX_ENUMERATED_LEVELS) & ((prefix_mask >> max_level) & 1)
        left_mask = node_mask - prefix_mask if prefix_goes_right else prefix_mask
        left_tally = node.tally - prefix_tally if prefix_goes_right else prefix_tally
        is_tie = (gain == best_split.gain) & (predictor_index == best_split.predictor_index)
        if (gain > best_split.gain) | (is_tie & (left_mask < best_split.left_mask)):
            best_split = Split(gain, predictor_index, left_tally, left_mask, 0, 0)
    return best_split


@compile_internal
def _sort_by_turnout(levels: np.ndarray, tallies: np.ndarray, level_count: int) -> None:
    """Sort the first `level_count` levels and tallies in place, by a stable insertion sort."""
    for index in range(1, level_count):
        level = levels[index]
        tally = tallies[index]
        while index > 0 and _has_higher_turnout(tallies[index - 1], tally):
            levels[index] = levels[index - 1]
            tallies[index] = tallies[index - 1]
            index -= 1
        levels[index] = level
        tallies[index] = tally


@compile_internal
def _has_higher_turnout(tally: int, other_tally: int) -> bool:
    return count_voters(tally) * count_respondents(other_tally) > count_voters(
        other_tally
    ) * count_respondents(tally)


@compile_internal
def _compute_gain(left_tally: int, node_tally: int) -> float:
    """Return (v_left n - v n_left)^2 / (n_left n_right), for v voters among n respondents.

    It ranks a node's splits in the same order as the decrease in Gini impurity.
    """
    left_size = count_respondents(left_tally)
    right_size = count_respondents(node_tally - left_tally)
    node_size = count_respondents(node_tally)
    difference = float(count_voters(left_tally) * node_size - count_voters(node_tally) * left_size)
    return difference * difference / (left_size * right_size)
