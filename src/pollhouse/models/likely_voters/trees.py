"""Growth of classification trees under the rules of R's randomForest, and the count of their votes.

The cells to be scored descend a tree as it grows, and a branch that none of them reaches is never grown. Each
node has its own seed, so skipping one branch changes no other. `tree_nodes` defines cells and tallies.

Numba checks a signed index for a negative value, so the inner loops use unsigned indices.
"""

import numpy as np
from numba import int64, uint64

from pollhouse.models.jit import compile_cached, compile_internal
from pollhouse.models.likely_voters.tree_nodes import (
    TALLY_BASE,
    Buffers,
    Node,
    Split,
    count_respondents,
    count_voters,
    create_null_split,
    draw_bits,
    draw_integer,
)
from pollhouse.models.likely_voters.tree_splits import find_best_split

# R assigns a tied leaf to the second class with probability 1/3, so a tied leaf gets one vote of three.
VOTES_PER_TREE = 3


def count_votes(
    training_cells: np.ndarray,
    class_sizes: np.ndarray,
    scored_cells: np.ndarray,
    predictors: np.ndarray,
    level_values: np.ndarray,
    max_features: int,
    seeds: np.ndarray,
) -> np.ndarray:
    """Grow one tree per seed, and return each scored cell's votes for the second class.

    Both cell tables are passed without their last row. `class_sizes` has each training cell's count of
    non-voters and then of voters. `max_features` is the number of predictors drawn at a node.
    """
    word_count, cell_count = training_cells.shape
    class_ends = class_sizes.cumsum()
    level_capacity = len(level_values) + 1
    buffers = Buffers(
        draw_counts=np.empty(class_ends[-1] + 1, np.int32),
        sample=np.empty((word_count + 1, cell_count), np.int64),
        undrawn_predictors=np.empty(len(predictors), np.int64),
        tally_by_level=np.zeros(level_capacity, np.int64),
        node_levels=np.zeros(level_capacity, np.int64),
        node_tallies=np.zeros(level_capacity, np.int64),
    )
    votes = np.zeros(scored_cells.shape[1], np.int64)
    indexed_cells = np.ascontiguousarray(np.vstack([scored_cells, np.arange(len(votes))]))
    # Seeds from a memory-mapped pickle are read-only, and numba would compile again for that array type.
    writable_seeds = np.array(seeds)
    _grow_trees(
        training_cells,
        class_ends,
        indexed_cells,
        predictors,
        level_values,
        max_features,
        writable_seeds,
        buffers,
        votes,
    )
    return votes


@compile_cached(nogil=True, forceinline=True)
def _grow_trees(
    training_cells: np.ndarray,
    class_ends: np.ndarray,
    scored_cells: np.ndarray,
    predictors: np.ndarray,
    level_values: np.ndarray,
    max_features: int,
    seeds: np.ndarray,
    buffers: Buffers,
    votes: np.ndarray,
) -> None:
    sample = buffers.sample
    for seed in seeds:
        cell_count, root_tally = _draw_bootstrap_sample(
            training_cells, class_ends, draw_bits(seed, 0), buffers.draw_counts, sample
        )
        pending_nodes = [Node(0, cell_count, 0, scored_cells.shape[1], root_tally, draw_bits(seed, 1))]
        while pending_nodes:
            node = pending_nodes.pop()
            start, stop, scored_start, scored_stop, tally, node_seed = node
            is_splittable = stop - start > 1 and 0 < count_voters(tally) < count_respondents(tally)
            split = (
                find_best_split(node, predictors, max_features, buffers)
                if is_splittable
                else create_null_split()
            )
            if split.gain >= 0:
                predictor = predictors[split.predictor_index]
                threshold = _find_threshold_level(split, predictor, level_values)
                middle = _partition_cells(sample, start, stop, predictor, split.left_mask, threshold)
                scored_middle = _partition_cells(
                    scored_cells, scored_start, scored_stop, predictor, split.left_mask, threshold
                )
                if scored_middle < scored_stop:
                    right_tally = tally - split.left_tally
                    right_seed = draw_bits(node_seed, -1)
                    pending_nodes.append(
                        Node(middle, stop, scored_middle, scored_stop, right_tally, right_seed)
                    )
                if scored_start < scored_middle:
                    left_tally = split.left_tally
                    left_seed = draw_bits(node_seed, -2)
                    pending_nodes.append(
                        Node(start, middle, scored_start, scored_middle, left_tally, left_seed)
                    )
            elif is_splittable and tally == root_tally:
                # R discards a tree that is only a root, so retry the root with a new seed.
                retry_seed = draw_bits(node_seed, -1)
                pending_nodes.append(Node(start, stop, scored_start, scored_stop, tally, retry_seed))
            else:
                _add_leaf_votes(node, scored_cells, votes)


@compile_internal
def _draw_bootstrap_sample(
    cells: np.ndarray, class_ends: np.ndarray, seed: int, draw_counts: np.ndarray, sample: np.ndarray
) -> tuple[int, int]:
    """Fill `sample` with a full-size bootstrap sample, and return its cell count and its tally.

    Respondents are numbered by cell, with non-voters first. `class_ends` is the end of each such run.
    """
    respondent_count = class_ends[-1]
    for respondent in range(respondent_count + 1):
        draw_counts[respondent] = 0
    for draw in range(respondent_count):
        draw_counts[uint64(1 + draw_integer(respondent_count, seed, draw))] += 1
    cumulative_count = 0
    for respondent in range(respondent_count + 1):
        cumulative_count += draw_counts[respondent]
        draw_counts[respondent] = cumulative_count

    cell_count = sample_tally = previous_end = 0
    for cell in range(cells.shape[1]):
        non_voter_end = draw_counts[uint64(class_ends[2 * cell])]
        voter_end = draw_counts[uint64(class_ends[2 * cell + 1])]
        tally = (voter_end - non_voter_end) * TALLY_BASE + voter_end - previous_end
        for word in range(len(cells)):
            sample[word, uint64(cell_count)] = cells[word, cell]
        sample[-1, uint64(cell_count)] = tally
        cell_count += tally > 0
        sample_tally += tally
        previous_end = voter_end
    return cell_count, sample_tally


@compile_internal
def _find_threshold_level(split: Split, predictor: np.record, level_values: np.ndarray) -> int:
    """Return the highest level that goes left. Scored cells can have levels between the split's two."""
    offset = predictor.value_offset
    midpoint = level_values[offset + split.level_below] / 2 + level_values[offset + split.level_above] / 2
    level = split.level_below
    while level + 1 < split.level_above and level_values[offset + level + 1] <= midpoint:
        level += 1
    return level


@compile_internal
def _partition_cells(
    cells: np.ndarray, start: int, stop: int, predictor: np.record, left_mask: int, threshold: int
) -> int:
    """Move the cells that go left to the front of `start:stop`, and return the index of the first other."""
    word = uint64(predictor.word)
    shift = predictor.shift
    mask = predictor.mask
    is_factor = predictor.is_factor
    middle = uint64(start)
    for row_offset in range(1, len(cells) + 1):
        # The row that holds the predictor is permuted last, because every pass reads it.
        row = predictor.word + row_offset
        row = uint64(row - len(cells) if row >= len(cells) else row)
        middle = uint64(start)
        for cell in range(uint64(start), uint64(stop)):
            level = (cells[word, cell] >> shift) & mask
            goes_left = (left_mask >> level) & 1 if is_factor else level <= threshold
            # An unconditional swap is faster than an unpredictable branch.
            cells[row, cell], cells[row, middle] = cells[row, middle], cells[row, cell]
            middle += uint64(goes_left)
    right_start: int = int64(middle)
    return right_start


@compile_internal
def _add_leaf_votes(leaf: Node, scored_cells: np.ndarray, votes: np.ndarray) -> None:
    voter_majority = 2 * count_voters(leaf.tally) - count_respondents(leaf.tally)
    if voter_majority >= 0:
        for cell in range(uint64(leaf.scored_start), uint64(leaf.scored_stop)):
            votes[uint64(scored_cells[-1, cell])] += VOTES_PER_TREE if voter_majority else 1
