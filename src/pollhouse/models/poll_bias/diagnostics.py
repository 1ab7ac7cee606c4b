"""R-hat and effective sample size (ESS), as defined by Vehtari et al. (2021) and computed by Stan and ArviZ.

A fit checks thousands of quantities, so they are processed in batches.
"""

import numpy as np
from scipy import fft
from scipy.special import ndtri

# Small enough that a batch's working arrays fit in the CPU cache.
_BATCH_SIZE = 16


def compute_rhat_and_ess(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each quantity's rank-normalized split R-hat and bulk ESS.

    The axes of `draws` are quantity, chain and draw. R-hat is the larger of the draws' and that of their
    absolute deviations from the median.
    """
    quantity_count, chain_count, chain_length = draws.shape
    half_length = chain_length // 2
    draw_count = 2 * chain_count * half_length
    normal_scores = ndtri((np.arange(1, draw_count + 1) - 3 / 8) / (draw_count + 1 / 4)).astype(np.float32)
    middle_ranks = slice(draw_count // 2 - 1, draw_count // 2 + 1)

    rhat = np.empty(quantity_count)
    ess = np.empty(quantity_count)
    for start in range(0, quantity_count, _BATCH_SIZE):
        batch = slice(start, start + _BATCH_SIZE)
        halves = [draws[batch, :, :half_length], draws[batch, :, -half_length:]]
        split_chains = np.concatenate(halves, axis=1, dtype=np.float32)
        values = split_chains.reshape(-1, draw_count)
        order = _argsort_rows(values)
        medians = values.take(order[:, middle_ranks]).mean(axis=1, keepdims=True)
        bulk_scores = np.empty(split_chains.shape, np.float32)
        bulk_scores.reshape(-1)[order] = normal_scores
        tail_scores = np.empty(split_chains.shape, np.float32)
        tail_scores.reshape(-1)[_argsort_rows(np.abs(values - medians))] = normal_scores
        rhat[batch] = np.maximum(_compute_rhat(bulk_scores), _compute_rhat(tail_scores))
        ess[batch] = _compute_ess(bulk_scores)
    return rhat, ess


def _argsort_rows(values: np.ndarray) -> np.ndarray:
    """Return the sort order of each row of float32 `values`, as indices into the flattened array.

    Sorting integers that pack a value above its index is twice as fast as `argsort`.
    """
    bits = values.view(np.int32)
    # Floats sort like their bit patterns, except that negative floats sort in reverse.
    sortable_bits = bits ^ ((bits >> 31) & 0x7FFFFFFF)
    keys = (sortable_bits.astype(np.int64) << 32) | np.arange(values.size).reshape(values.shape)
    keys.sort(axis=1)
    return np.asarray(keys & 0xFFFFFFFF)


def _compute_variances(chains: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return W, the mean variance within chains of n draws, and V = W (n - 1) / n + var(chain means)."""
    chain_length = chains.shape[2]
    means = chains.mean(axis=2).astype(float)
    within_variance = (np.vecdot(chains, chains) - chain_length * means**2).mean(axis=1) / (chain_length - 1)
    pooled_variance = within_variance * (chain_length - 1) / chain_length + means.var(axis=1, ddof=1)
    return within_variance, pooled_variance


def _compute_rhat(chains: np.ndarray) -> np.ndarray:
    """Return sqrt(V / W)."""
    within_variance, pooled_variance = _compute_variances(chains)
    return np.asarray(np.sqrt(pooled_variance / within_variance))


def _compute_ess(chains: np.ndarray) -> np.ndarray:
    """Return draws / (1 + 2 sum of autocorrelations), where each is 1 - (W - autocovariance) / V."""
    quantity_count, chain_count, chain_length = chains.shape
    within_variance, pooled_variance = _compute_variances(chains)
    fft_length = fft.next_fast_len(2 * chain_length, real=True)
    spectrum = fft.rfft(chains - chains.mean(axis=2, keepdims=True), fft_length)
    power = (spectrum.real**2 + spectrum.imag**2).mean(axis=1)
    autocovariance = fft.irfft(power, fft_length)[:, :chain_length] / chain_length
    autocorrelation = 1 - (within_variance[:, None] - autocovariance) / pooled_variance[:, None]
    autocorrelation[:, 0] = 1

    # Geyer's initial monotone sequence: sum lags in pairs, each capped by the last, while they are positive.
    lag_count = 2 * ((chain_length - 1) // 2)
    even_lags = autocorrelation[:, 0:lag_count:2]
    odd_lags = autocorrelation[:, 1:lag_count:2]
    pair_sums = np.minimum.accumulate(even_lags + odd_lags, axis=1).clip(0)
    pair_sums[:, -1] = 0
    truncation_indices = (pair_sums == 0).argmax(axis=1)
    first_excluded_lag = even_lags[np.arange(quantity_count), truncation_indices].clip(0)
    autocorrelation_time = 2 * pair_sums.sum(axis=1) - 1 + first_excluded_lag
    draw_count = chain_count * chain_length
    return np.asarray(draw_count / autocorrelation_time.clip(1 / np.log10(draw_count)))
